"""What is remembered about one client: a stdio stream, or a handshake-era HTTP session."""

from typing import TYPE_CHECKING, Any

from verbset.mcp.protocol import HANDSHAKE, Id

if TYPE_CHECKING:
    import asyncio


class Session:
    def __init__(self) -> None:
        self.version = HANDSHAKE[0]
        self.capabilities: dict[str, Any] = {}
        self.log_level = "info"
        self.running: dict[Id | None, asyncio.Task[Any]] = {}
