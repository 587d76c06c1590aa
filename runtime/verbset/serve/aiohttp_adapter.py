"""`Exchange` on aiohttp."""

from collections.abc import AsyncIterator, Awaitable, Callable

from aiohttp import web

from verbset.errors import Fault, InvalidArguments
from verbset.exchange import Exchange, Headers


class _AiohttpExchange(Exchange):
    def __init__(self, request: web.BaseRequest) -> None:
        self._request = request
        self.response: web.StreamResponse | None = None
        self.method = request.method
        self.path = request.rel_url.raw_path
        self.query = request.rel_url.raw_query_string
        self.headers = request.headers
        self.address = request.remote

    async def body(self) -> AsyncIterator[bytes]:
        if self.headers.get("expect", "").lower() == "100-continue":
            await self._request.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
            self._request.writer.output_size = 0

        try:
            while piece := await self._request.content.readany():
                yield piece
        except web.RequestPayloadError:
            raise InvalidArguments.of([Fault((), "must be a well-formed HTTP body")]) from None

    async def respond(self, status: int, headers: Headers, body: bytes = b"") -> None:
        self.response = web.Response(status=status, headers=headers, body=body)

    async def begin(self, status: int, headers: Headers) -> None:
        self.begun = True
        self.response = web.StreamResponse(status=status, headers=headers)
        await self.response.prepare(self._request)

    async def write(self, data: bytes) -> None:
        if self.response is not None and self.method != "HEAD":
            await self.response.write(data)

    def abort(self) -> None:
        if self._request.transport is not None:
            self._request.transport.abort()


def server(handle: Callable[[Exchange], Awaitable[None]]) -> web.Server:
    async def answer(request: web.BaseRequest) -> web.StreamResponse:
        exchange = _AiohttpExchange(request)
        await handle(exchange)
        return web.Response(status=499) if exchange.response is None else exchange.response

    # Without `handler_cancellation`, aiohttp lets a call run on after its client has gone.
    return web.Server(answer, handler_cancellation=True, access_log=None)
