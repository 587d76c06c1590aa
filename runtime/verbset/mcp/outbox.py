"""Writes a stream's lines in a thread and in batches, so that a slow reader stops no loop."""

import asyncio
from collections.abc import Callable

from verbset.dispatch.threads import Threads


class Outbox:
    def __init__(self, write: Callable[[bytes], None], after_writing: Callable[[], None]) -> None:
        self._write = write
        self._after_writing = after_writing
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
            await self._threads.run(self._write, data)
            written.set_result(None)
            self._after_writing()
