"""An HTTP server's life: check, open, listen, drain, close."""

import asyncio
import logging

from aiohttp import web

from verbset import process
from verbset.declarations import Application
from verbset.dispatch.dispatcher import Dispatcher
from verbset.errors import OpFailed
from verbset.http.origins import is_loopback
from verbset.http.surface import HttpSurface
from verbset.mcp.http import McpEndpoint
from verbset.mcp.server import Server
from verbset.serve import aiohttp_adapter
from verbset.serve.http import Options
from verbset.serve.readiness import require_handlers

LOGGER = logging.getLogger("verbset")


async def serve(app: Application, options: Options) -> None:
    host, port = _address(options.bind)
    async with Dispatcher(app) as dispatcher:
        require_handlers(dispatcher)
        await dispatcher.lifespan.open()

        mcp = McpEndpoint(Server(app, dispatcher=dispatcher), stateless=options.stateless)
        mounts = {(method, "/mcp"): mcp.handle for method in mcp.methods}
        surface = HttpSurface(dispatcher, mounts, is_loopback(host))

        # aiohttp waits this long for a handler, and as long again before it cancels it.
        runner = web.ServerRunner(
            aiohttp_adapter.server(surface.handle), shutdown_timeout=process.DRAIN_SECONDS / 2
        )
        await runner.setup()
        stopping = asyncio.Event()
        process.on_signal(stopping.set)
        try:
            await _listen(runner, app, host, port)
            await stopping.wait()
        finally:
            mcp.close()
            await runner.cleanup()


async def _listen(runner: web.ServerRunner, app: Application, host: str, port: int) -> None:
    try:
        await web.TCPSite(runner, host, port, backlog=1024).start()
    except OSError as error:
        raise OpFailed(f"Cannot listen on {host}:{port}: {error.strerror}. Try --bind.") from None

    if not is_loopback(host):
        LOGGER.warning("%s is reachable from other machines, with no authentication", host)
    shown = f"[{host}]" if ":" in host else host
    LOGGER.info("%s is listening on http://%s:%d", app.name, shown, runner.addresses[0][1])


def _address(bind: str) -> tuple[str, int]:
    host, _, port = bind.rpartition(":")
    if not port.isdecimal() or int(port) > 65535:
        raise OpFailed(f"--bind takes HOST:PORT, such as 127.0.0.1:8787, not {bind}.")
    return host.strip("[]") or "127.0.0.1", int(port)
