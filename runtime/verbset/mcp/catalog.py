"""What a generated package declares about its MCP surface, beside the listings in JSON."""

from collections.abc import Mapping
from typing import NamedTuple


class Tool(NamedTuple):
    op: str
    wrapped: bool = False
    """Whether the result is no object, and so goes out as `{"result": ...}`."""


class Catalog(NamedTuple):
    tools: Mapping[str, Tool] = {}
    instructions: str | None = None
    protocol_errors: bool = False
    """Whether bad arguments are a JSON-RPC error rather than a failed result."""
