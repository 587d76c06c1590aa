"""The HTTP response to one request: a JSON object, or events once anything has to go before it."""

import asyncio
from contextlib import suppress
from typing import Self

from verbset.errors import OpError
from verbset.exchange import EVENTS, JSON, KEEP_ALIVE_SECONDS, Exchange


class Reply:
    """Once it is left, or the client has gone, whatever is sent is dropped."""

    def __init__(self, exchange: Exchange) -> None:
        accepted = exchange.headers.get("accept", "*/*").lower()
        self.can_stream = any(kind in accepted for kind in ("text/event-stream", "text/*", "*/*"))
        self._is_open = True
        self._exchange = exchange
        self._writing = asyncio.Lock()
        self._timer: asyncio.TimerHandle | None = None
        self._nudge: asyncio.Task[None] | None = None

    def __enter__(self) -> Self:
        if self.can_stream:
            self._keep_alive_later()
        return self

    def __exit__(self, *_: object) -> None:
        self._is_open = False
        for pending in (self._timer, self._nudge):
            if pending is not None:
                pending.cancel()

    @property
    def has_begun(self) -> bool:
        return self._exchange.begun

    async def send(self, line: bytes) -> None:
        await self._write(b"event: message\ndata: %b\n\n" % line)

    async def keep_alive(self) -> None:
        await self._write(b":\n\n")

    async def finish(self, status: int, line: bytes) -> None:
        if self._exchange.begun:
            await self.send(line)
        elif self._claim():
            await self._exchange.respond(status, JSON, line)

    async def refuse(self, error: OpError) -> None:
        if self._claim():
            await self._exchange.refuse(error)

    def _claim(self) -> bool:
        """Take the exchange for a whole response, which no keep-alive may then enter."""
        was_open, self._is_open = self._is_open, False
        return was_open

    def _keep_alive_later(self) -> None:
        self._timer = asyncio.get_running_loop().call_later(KEEP_ALIVE_SECONDS, self._on_time)

    def _on_time(self) -> None:
        # This begins the stream if need be: hosts give up when the first byte takes a minute.
        if self._nudge is None or self._nudge.done():
            self._nudge = asyncio.create_task(self.keep_alive())
        self._keep_alive_later()

    async def _write(self, data: bytes) -> None:
        async with self._writing:
            if not self._is_open:
                return

            with suppress(OSError):
                if not self._exchange.begun:
                    await self._exchange.begin(200, EVENTS)
                return await self._exchange.write(data)
            self._is_open = False
