"""MCP's Streamable HTTP transport."""

import asyncio
import re
from base64 import b64decode

from verbset.errors import TooLarge
from verbset.exchange import EVENTS, JSON, Exchange
from verbset.mcp import protocol
from verbset.mcp.protocol import HANDSHAKE, Message, RpcError, Unreadable
from verbset.mcp.server import Request, Server
from verbset.mcp.session import Session


class McpEndpoint:
    methods = ("POST",)

    def __init__(self, server: Server, *, stateless: bool) -> None:
        self._server = server
        self._stateless = stateless
        self._detached: set[asyncio.Task[None]] = set()

    def close(self) -> None:
        """End the streams that would otherwise hold a draining server open."""

    async def handle(self, exchange: Exchange) -> None:
        try:
            message = protocol.parse(await exchange.read(self._server.app.limits.request_bytes))
        except TooLarge as error:
            return await exchange.refuse(error)
        except Unreadable as error:
            return await exchange.respond(400, JSON, error.reply)

        if not message.is_request:
            return await exchange.respond(202, {})

        version = exchange.headers.get("mcp-protocol-version")
        is_modern = message.is_modern or version not in (None, *HANDSHAKE)
        request = Request(message, Session(), exchange.caller, exchange.address)
        if is_modern:
            return await self._answer(exchange, request, is_modern)

        # In the handshake era a disconnect is no cancellation.
        task = asyncio.create_task(self._answer(exchange, request, is_modern))
        self._detached.add(task)
        task.add_done_callback(self._detached.discard)
        return await asyncio.shield(task)

    async def _answer(self, exchange: Exchange, request: Request, is_modern: bool) -> None:
        async def send(line: bytes) -> None:
            try:
                if not exchange.begun:
                    await exchange.begin(200, EVENTS)
                await exchange.event("message", line)
            except OSError:
                if is_modern:
                    raise

        status = 200
        try:
            if is_modern:
                _check_headers(exchange, request.message)
            server = self._server
            reply = server.answer_at_once(request) or await server.answer(request, send)
        except RpcError as error:
            # Handshake-era clients take any other status for a fault of the transport.
            status = error.status if is_modern else 200
            reply = error.reply(request.message.id)

        if exchange.begun:
            await send(reply)
        else:
            await exchange.respond(status, JSON, reply)


def _check_headers(exchange: Exchange, message: Message) -> None:
    protocol.require_envelope(message)
    expected = {
        "mcp-protocol-version": message.meta[f"{protocol.PREFIX}protocolVersion"],
        "mcp-method": message.method,
    }
    if message.method == "tools/call":
        expected["mcp-name"] = message.params.get("name")

    for name, value in expected.items():
        if _decode(exchange.headers.get(name)) != value:
            text = f"The {name} header is missing, or differs from the body."
            raise RpcError(protocol.HEADER_MISMATCH, text, status=400)


def _decode(header: str | None) -> str | None:
    found = re.fullmatch(r"=\?base64\?(.*)\?=", header or "")
    try:
        return b64decode(found[1], validate=True).decode() if found else header
    except ValueError:
        return None
