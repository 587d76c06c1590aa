"""One line a call, through `logging`."""

import json
import logging
import re
from typing import Any

from verbset.call import Call
from verbset.dispatch.loaded import LoadedOp

LOGGER = logging.getLogger("verbset.audit")

_BARE = re.compile(r"[\w.:@/-]{1,200}", re.ASCII)
_LONGEST = 200


def record(call: Call, op: LoadedOp | None, outcome: str, seconds: float) -> None:
    """Log a call. The record's `audit` attribute has the same fields as data."""
    fields: dict[str, Any] = {
        "op": call.op[:_LONGEST],
        "surface": call.surface,
        "caller": call.caller and call.caller.id,
        "outcome": outcome,
        "duration_ms": round(seconds * 1000, 2),
    }
    if op is not None and op.declared.audited and isinstance(call.arguments, dict):
        names = [name for name in op.declared.audited if name in call.arguments]
        fields["arguments"] = {name: call.arguments[name] for name in names}
    fields |= {name: value for name, value in call.audit.items() if name not in fields}

    line = " ".join(f"{_quote(name)}={_quote(value)}" for name, value in fields.items())
    LOGGER.info("%s", line, extra={"audit": fields})


def _quote(value: Any) -> str:
    # ASCII JSON has no line break or control character, so a caller cannot forge a line.
    if isinstance(value, str) and _BARE.fullmatch(value):
        return value
    return json.dumps(value, separators=(",", ":"), default=str)
