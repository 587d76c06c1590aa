"""The MCP core: a message in, messages out, and no I/O.

`answer_at_once` serves all that needs no op, and imports neither asyncio nor pydantic.
"""

import json
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from verbset import reach, wire
from verbset.declarations import Application
from verbset.mcp import protocol
from verbset.mcp.catalog import Catalog
from verbset.mcp.protocol import HANDSHAKE, PREFIX, Message, RpcError
from verbset.mcp.session import Session
from verbset.package import resolve

if TYPE_CHECKING:
    from verbset.call import Caller
    from verbset.dispatch.dispatcher import Dispatcher

Send = Callable[[bytes], Awaitable[None]]

_CALLING = {"tools/call": "verbset.mcp.tools:call_tool"}
_UNCACHED = b'{"ttlMs":0,"cacheScope":"private"}'


class Request(NamedTuple):
    message: Message
    session: Session
    caller: "Caller | None" = None
    address: str | None = None


class Server:
    def __init__(
        self,
        app: Application,
        surface: reach.Surface = "mcp",
        dispatcher: "Dispatcher | None" = None,
    ) -> None:
        self.app = app
        self.surface = surface
        self.catalog: Catalog = app.declared("mcp:CATALOG")
        self._dispatcher = dispatcher
        self._identity = {"name": app.name, "version": app.version}
        self._complete = wire.encode(
            {"resultType": "complete", "_meta": {f"{PREFIX}serverInfo": self._identity}}
        )

    @property
    def dispatcher(self) -> "Dispatcher":
        if self._dispatcher is None:
            from verbset.dispatch.dispatcher import Dispatcher

            self._dispatcher = Dispatcher(self.app)
        return self._dispatcher

    def answer_at_once(self, request: Request) -> bytes | None:
        """The reply to a request, or `None` if it takes `answer`. Raises `RpcError`."""
        message = request.message
        if message.is_modern:
            protocol.require_envelope(message)
            protocol.require_version(message.meta[f"{PREFIX}protocolVersion"])

        if message.method in _CALLING:
            return None
        return self._reply(message, self._result(request))

    async def answer(self, request: Request, send: Send) -> bytes:
        """Run a request's op, and give the reply. Notifications go to `send` meanwhile."""
        result = await resolve(_CALLING[request.message.method or ""])(self, request, send)
        return self._reply(request.message, wire.encode(result))

    def notify(self, message: Message, session: Session) -> None:
        """Take a message that gets no reply. Call it in the event loop."""
        id = message.params.get("requestId")
        is_cancel = message.method == "notifications/cancelled" and protocol.is_id(id)
        if is_cancel and id in session.running:
            session.running[id].cancel()

    def _reply(self, message: Message, result: bytes) -> bytes:
        if message.is_modern:
            result = protocol.merge(result, self._complete)
        return protocol.reply(message.id, result)

    def _result(self, request: Request) -> bytes:
        message = request.message
        match message.method, message.is_modern:
            case "tools/list", modern:
                listing = self._list_tools(request)
                return protocol.merge(listing, _UNCACHED) if modern else listing
            case "server/discover", True:
                about = {"supportedVersions": protocol.VERSIONS, **self._about()}
                return protocol.merge(wire.encode(about), _UNCACHED)
            case "initialize", False:
                return wire.encode(self._initialize(message.params, request.session))
            case "ping", False:
                return b"{}"
            case "logging/setLevel", False:
                request.session.log_level = protocol.require_log_level(message.params.get("level"))
                return b"{}"
        raise RpcError(protocol.METHOD_NOT_FOUND, "Method not found.", status=404)

    def _about(self) -> dict[str, Any]:
        about: dict[str, Any] = {"capabilities": {"tools": {}, "logging": {}}}
        if self.catalog.instructions:
            about["instructions"] = self.catalog.instructions
        return about

    def _initialize(self, params: dict[str, Any], session: Session) -> dict[str, Any]:
        offered, capabilities = params.get("protocolVersion"), params.get("capabilities")
        session.version = offered if offered in HANDSHAKE else HANDSHAKE[0]
        session.capabilities = capabilities if isinstance(capabilities, dict) else {}
        return {"protocolVersion": session.version, "serverInfo": self._identity, **self._about()}

    def _list_tools(self, request: Request) -> bytes:
        if request.message.params.get("cursor") is not None:
            raise RpcError(protocol.INVALID_PARAMS, "This listing is one page; it has no cursor.")

        # The file already holds just what `reach.offers` gives the local user on this surface.
        listing = self.app.read("mcp/tools.json")
        if request.caller is None and self.surface == "mcp":
            return wire.compact(listing)

        scopes = request.caller.scopes if request.caller else None
        tools = [
            tool
            for tool in json.loads(listing)["tools"]
            if reach.offers(self.app.ops[self.catalog.tools[tool["name"]].op], self.surface, scopes)
        ]
        return wire.encode({"tools": tools})
