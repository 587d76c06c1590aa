"""MCP on standard input and output.

A reader thread answers what needs no op, from the first moment. The main thread sleeps until a
call comes or a listing suggests that one will, and only then imports asyncio and pydantic.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from threading import Event, Lock, Semaphore, Thread
from typing import BinaryIO

from verbset import streams
from verbset.declarations import Application
from verbset.errors import TooLarge
from verbset.mcp import protocol
from verbset.mcp.lines import read_lines
from verbset.mcp.protocol import Message, RpcError, Unreadable
from verbset.mcp.server import Request, Server
from verbset.mcp.session import Session

# A client that only wanted the listing closes the stream within this time, and pays for no import.
_SECONDS_BEFORE_WARMING = 0.05


class Stream:
    """The blocking half of one client's stream. `None` in the inbox is the end of input."""

    def __init__(self, server: Server, source: int, sink: BinaryIO) -> None:
        self.server = server
        self.session = Session()
        self.slots = Semaphore(server.app.limits.in_flight)
        self.listed = Event()
        self.wanted = Event()
        self._source = source
        self._sink = sink
        self._writing = Lock()
        self._handing = Lock()
        self._inbox: list[Message | None] = []
        self._wake: Callable[[], object] | None = None

    def start(self) -> None:
        Thread(target=self._read, daemon=True).start()

    def write(self, lines: bytes) -> None:
        with self._writing:
            try:
                self._sink.write(lines)
                self._sink.flush()
            except OSError:
                streams.discard(self._sink)

    def on_message(self, wake: Callable[[], object] | None) -> None:
        """Have `wake` called, from the reader, whenever the inbox stops being empty."""
        with self._handing:
            self._wake = wake

    def take(self) -> list[Message | None]:
        with self._handing:
            taken, self._inbox = self._inbox, []
        return taken

    @property
    def ended_idle(self) -> bool:
        return self._inbox == [None]

    def _read(self) -> None:
        limit = self.server.app.limits.request_bytes
        try:
            for line, is_whole in read_lines(self._source, limit):
                reply = self._receive(line) if is_whole else _too_large(line, limit)
                if reply is not None:
                    self.write(reply + b"\n")
        finally:
            self._hand_over(None)

    def _receive(self, line: bytes) -> bytes | None:
        try:
            message = protocol.parse(line)
        except Unreadable as error:
            return error.reply

        if not message.is_request:
            if self.wanted.is_set():
                self._hand_over(message)
            return None

        try:
            reply = self.server.answer_at_once(Request(message, self.session))
        except RpcError as error:
            return error.reply(message.id)

        if reply is None:
            self.slots.acquire()  # A full house pauses reading.
            self._hand_over(message)
        elif message.method == "tools/list":
            self.listed.set()
        return reply

    def _hand_over(self, message: Message | None) -> None:
        with self._handing:
            self._inbox.append(message)
            if self._wake is not None and len(self._inbox) == 1:
                self._wake()

        if not self.wanted.is_set():
            self.wanted.set()
            self.listed.set()


def serve(app: Application, *, quiet: bool = False) -> int:
    stream = Stream(Server(app), streams.claim_stdin(), streams.claim_stdout())
    stream.start()

    with suppress(KeyboardInterrupt):
        stream.listed.wait()
        stream.wanted.wait(_SECONDS_BEFORE_WARMING)
        if not stream.ended_idle:
            from verbset.mcp.serving import serve_process

            serve_process(stream, quiet=quiet)
    return 0


def _too_large(start: bytes, limit: int) -> bytes:
    # Clients put the id before the params, so the sender can usually be told which call it was.
    found = re.match(
        rb'\s*\{[^{\[]*?"id"\s*:\s*(?:(\d{1,18})\s*,|"([\w.:-]{1,200})")', start[:1024]
    )
    id = found and (int(found[1]) if found[1] else found[2].decode())
    error = TooLarge.request(limit)
    return RpcError(protocol.INVALID_REQUEST, error.detail, error.document).reply(id)
