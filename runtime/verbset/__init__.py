"""Declare an op once; call it as a library, a command, an HTTP route and an MCP tool.

The names here load on first use, so that `--help` and `tools/list` pay for none of them.
"""

from typing import TYPE_CHECKING

from verbset.package import lazy

if TYPE_CHECKING:
    from pydantic import MISSING

    from verbset.call import Call, Caller, Proceed
    from verbset.context import Context, SyncContext
    from verbset.errors import Forbidden, OpError, OpFailed, Unauthenticated
else:
    __getattr__ = lazy(
        __name__,
        {
            "MISSING": "fields",
            "Call": "call",
            "Caller": "call",
            "Context": "context",
            "Forbidden": "errors",
            "OpError": "errors",
            "OpFailed": "errors",
            "Proceed": "call",
            "SyncContext": "context",
            "Unauthenticated": "errors",
        },
    )

__all__ = [
    "MISSING",
    "Call",
    "Caller",
    "Context",
    "Forbidden",
    "OpError",
    "OpFailed",
    "Proceed",
    "SyncContext",
    "Unauthenticated",
]
