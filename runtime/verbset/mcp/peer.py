"""An MCP client, as the peer of one call."""

from verbset.call import Chunk, Event, Peer, Progress
from verbset.mcp import protocol
from verbset.mcp.server import Request, Send


class McpPeer(Peer):
    def __init__(self, request: Request, send: Send) -> None:
        message = request.message
        level = message.meta.get(f"{protocol.PREFIX}logLevel")
        if not message.is_modern:
            level = request.session.log_level

        token = message.meta.get("progressToken")
        self._send = send
        self._token = token if protocol.is_id(token) else None
        self._logs = level is not None and protocol.require_log_level(level) in ("debug", "info")
        self._done = float("-inf")
        self.listens = self._logs or self._token is not None

    async def send(self, event: Event) -> None:
        if isinstance(event, Progress):
            await self._progress(event)
        elif self._logs:
            logger = {"logger": "output"} if isinstance(event, Chunk) else {}
            params = {"level": "info", **logger, "data": event.text}
            await self._send(protocol.notification("notifications/message", params))

    async def _progress(self, event: Progress) -> None:
        # The protocol demands that progress rises.
        if self._token is None or event.done <= self._done:
            return

        self._done = event.done
        params = {
            "progressToken": self._token,
            "progress": event.done,
            "total": event.total,
            "message": event.message,
        }
        given = {name: value for name, value in params.items() if value is not None}
        await self._send(protocol.notification("notifications/progress", given))
