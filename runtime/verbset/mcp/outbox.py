"""Writes a stream's lines. What could block goes out in a thread, so that it stops no loop."""

import asyncio
from collections.abc import Callable

from verbset.dispatch.threads import Threads
from verbset.mcp.sink import Sink


class Outbox:
    def __init__(self, sink: Sink, on_broken: Callable[[], None]) -> None:
        self._sink = sink
        self._on_broken = on_broken
        self._loop = asyncio.get_running_loop()
        self._lines: list[bytes] = []
        self._written: asyncio.Future[None] | None = None
        self._writer: asyncio.Task[None] | None = None
        self._threads = Threads()

    def post(self, line: bytes) -> asyncio.Future[None]:
        self._lines.append(line + b"\n")
        if self._written is None:
            self._written = self._loop.create_future()
        if self._writer is None or self._writer.done():
            self._writer = self._loop.create_task(self._write_batches())
        return self._written

    async def send(self, line: bytes) -> None:
        """Write a line, waiting while the reader is behind."""
        is_idle = self._writer is None or self._writer.done()
        if is_idle and self._sink.write_if_room(line + b"\n"):
            self._check()
        else:
            await asyncio.shield(self.post(line))

    async def close(self, seconds: float) -> None:
        """Write what is left, unless the reader takes longer than this."""
        if self._writer is not None:
            await asyncio.wait([self._writer], timeout=seconds)
            self._writer.cancel()
        await self._threads.settle()

    async def _write_batches(self) -> None:
        while self._written is not None:
            data, written = b"".join(self._lines), self._written
            self._lines, self._written = [], None
            await self._threads.run(self._sink.write, data)
            written.set_result(None)
            self._check()

    def _check(self) -> None:
        if self._sink.is_broken:
            self._on_broken()
