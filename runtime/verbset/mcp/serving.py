"""The asynchronous half of a stream: runs its calls, and writes their replies."""

import asyncio
from contextlib import suppress

from verbset import logs, process, reach
from verbset.dispatch import failures
from verbset.dispatch.threads import Threads
from verbset.errors import Cancelled, OpError
from verbset.mcp import protocol
from verbset.mcp.protocol import Message, RpcError
from verbset.mcp.server import Request
from verbset.mcp.stdio import Stream


class Serving:
    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._server = stream.server
        self._loop = asyncio.get_running_loop()
        self._calls: set[asyncio.Task[None]] = set()
        self._ended = asyncio.Event()
        self._overdue = False
        self._outbox: list[bytes] = []
        self._written: asyncio.Future[None] | None = None
        self._writer: asyncio.Task[None] | None = None
        self._threads = Threads()

    async def run(self) -> None:
        """Serve until the input ends or `stop` is called, and the calls in flight have replied."""
        self._stream.on_message(lambda: self._loop.call_soon_threadsafe(self._receive))
        try:
            self._receive()
            await self._ended.wait()
            while self._calls:
                await asyncio.wait(self._calls)
        finally:
            self._stream.on_message(None)
            self._abandon()

    def stop(self) -> None:
        self._ended.set()
        self._loop.call_later(process.DRAIN_SECONDS, self._abandon)

    def _abandon(self) -> None:
        self._overdue = True
        for task in self._calls:
            task.cancel()

    def _receive(self) -> None:
        for message in self._stream.take():
            if message is None:
                self._ended.set()
            elif message.is_request:
                self._start(message)
            else:
                self._server.notify(message, self._stream.session)

    def _start(self, message: Message) -> None:
        running = self._stream.session.running
        task = running[message.id] = self._loop.create_task(self._answer(message))
        self._calls.add(task)

        def finish(_: object) -> None:
            self._calls.discard(task)
            self._stream.slots.release()
            if running.get(message.id) is task:
                del running[message.id]

        task.add_done_callback(finish)

    async def _answer(self, message: Message) -> None:
        try:
            reply = await self._server.answer(Request(message, self._stream.session), self._send)
        except RpcError as error:
            reply = error.reply(message.id)
        except asyncio.CancelledError:
            # A client that cancels expects silence; one whose call we gave up on does not.
            if self._overdue:
                self._post(_failure(message, Cancelled()))
                await asyncio.wait([self._writer or self._loop.create_future()], timeout=1)
            raise
        except Exception as cause:  # noqa: BLE001
            reply = _failure(message, failures.internal(cause))
        await self._send(reply)

    async def _send(self, line: bytes) -> None:
        await asyncio.shield(self._post(line))

    def _post(self, line: bytes) -> asyncio.Future[None]:
        self._outbox.append(line + b"\n")
        if self._written is None:
            self._written = self._loop.create_future()
        if self._writer is None or self._writer.done():
            self._writer = self._loop.create_task(self._write())
        return self._written

    async def _write(self) -> None:
        # In a thread and in batches: a client that is slow to read must not stop the loop.
        while self._written is not None:
            lines, written = b"".join(self._outbox), self._written
            self._outbox, self._written = [], None
            await self._threads.run(self._stream.write, lines)
            written.set_result(None)


def serve_process(stream: Stream, *, quiet: bool) -> None:
    logs.configure(quiet=quiet)
    _warm_up(stream)
    process.run(_serve(stream))


async def _serve(stream: Stream) -> None:
    async with stream.server.dispatcher:
        serving = Serving(stream)
        process.on_signal(serving.stop)
        await serving.run()


def _warm_up(stream: Stream) -> None:
    """Pay for the imports of the first call while the client reads the listing."""
    import verbset.mcp.tools  # noqa: F401

    server = stream.server
    offered = (name for name, own in server.app.ops.items() if reach.reaches(own, server.surface))
    dispatcher = server.dispatcher
    if not stream.wanted.is_set() and (name := next(offered, None)):
        # What fails here fails again at the call, where it is reported.
        with suppress(Exception, SystemExit):
            op = dispatcher.load(name)
            _ = op.args, op.handler


def _failure(message: Message, error: OpError) -> bytes:
    return RpcError(protocol.INTERNAL_ERROR, error.detail, error.document).reply(message.id)
