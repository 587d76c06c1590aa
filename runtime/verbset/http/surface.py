"""Routes a request to a listing, an op or a mounted surface."""

import json
from collections.abc import Awaitable, Callable, Mapping
from functools import partial

from verbset import reach, wire
from verbset.dispatch import failures
from verbset.dispatch.dispatcher import Dispatcher
from verbset.errors import MethodNotAllowed, OpError, UnknownOp
from verbset.exchange import JSON, Exchange
from verbset.http import origins
from verbset.http.requests import read_call
from verbset.http.responses import Streamed, Whole
from verbset.http.routes import Route, Router, segments

Endpoint = Callable[[Exchange], Awaitable[None]]


class HttpSurface:
    def __init__(
        self, dispatcher: Dispatcher, mounts: Mapping[tuple[str, str], Endpoint], on_loopback: bool
    ) -> None:
        """`mounts` has other surfaces' endpoints, by method and path."""
        self._dispatcher = dispatcher
        self._app = dispatcher.app
        self._on_loopback = on_loopback
        self._endpoints: dict[tuple[str, str], Endpoint] = {
            ("GET", "/health"): self._health,
            ("GET", "/ops"): self._list,
            ("GET", "/openapi.json"): self._openapi,
            ("POST", "/ops/{name}"): partial(self._call_by_name, Whole),
            ("POST", "/ops/{name}/stream"): partial(self._call_by_name, Streamed),
            **mounts,
        }
        own = [Route(method, path, "") for method, path in self._endpoints]
        self._router = Router([*self._app.declared("routes:ROUTES"), *own])

    async def handle(self, exchange: Exchange) -> None:
        try:
            origins.check(exchange.headers, on_loopback=self._on_loopback)
            await self._route(exchange)
        except OpError as error:
            await Whole(exchange).error(error)
        except ConnectionError:
            exchange.abort()
        except Exception as cause:  # noqa: BLE001
            await Whole(exchange).error(failures.internal(cause))

    async def _route(self, exchange: Exchange) -> None:
        routes = self._router.match(exchange.path)
        route = routes.get("GET" if exchange.method == "HEAD" else exchange.method)
        if route is not None and route.op:
            await self._call(exchange, route.op, Whole(exchange, route.status), route)
        elif route is not None:
            await self._endpoints[route.method, route.path](exchange)
        elif routes:
            allowed = ", ".join(sorted(routes))
            await exchange.refuse(MethodNotAllowed(f"Use {allowed}."), {"Allow": allowed})
        else:
            raise UnknownOp

    async def _call_by_name(self, reply: type[Whole | Streamed], exchange: Exchange) -> None:
        await self._call(exchange, segments(exchange.path)[1], reply(exchange))

    async def _call(
        self, exchange: Exchange, op: str, reply: Whole | Streamed, route: Route | None = None
    ) -> None:
        call = await read_call(self._dispatcher, exchange, op, reply, route)
        try:
            result = await self._dispatcher.dispatch(call)
        except OpError as error:
            await reply.error(error)
        else:
            await reply.result(result)

    async def _health(self, exchange: Exchange) -> None:
        await exchange.respond(200, JSON, b'{"status":"ok"}')

    async def _list(self, exchange: Exchange) -> None:
        scopes = exchange.caller.scopes if exchange.caller else None
        listed = json.loads(self._app.read("ops.json"))["ops"]
        ops = [op for op in listed if reach.offers(self._app.ops[op["name"]], "http", scopes)]
        await exchange.respond(200, JSON, wire.encode({"ops": ops}))

    async def _openapi(self, exchange: Exchange) -> None:
        await exchange.respond(200, JSON, wire.compact(self._app.read("openapi.json")))
