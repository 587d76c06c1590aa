"""One HTTP request and its response, apart from the server that carries them."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Mapping
from typing import TYPE_CHECKING

from verbset import wire
from verbset.errors import OpError, TooLarge

if TYPE_CHECKING:
    from verbset.call import Caller

Headers = Mapping[str, str]

JSON: Headers = {"Content-Type": "application/json"}
PROBLEM: Headers = {"Content-Type": "application/problem+json"}
EVENTS: Headers = {
    "Content-Type": "text/event-stream",
    "Cache-Control": "no-cache",
    "X-Accel-Buffering": "no",
}


class Exchange(ABC):
    """A write to a client that has gone cancels the task or raises `OSError`."""

    method: str
    path: str
    """Still percent-encoded, so that `%2F` in a value is not a separator."""
    query: str
    headers: Headers
    """Looked up in lower case."""
    address: str | None = None
    caller: "Caller | None" = None
    begun = False

    @abstractmethod
    def body(self) -> AsyncIterator[bytes]: ...

    @abstractmethod
    async def respond(self, status: int, headers: Headers, body: bytes = b"") -> None:
        """Send a whole response."""

    @abstractmethod
    async def begin(self, status: int, headers: Headers) -> None:
        """Start a response that `write` continues, and set `begun`."""

    @abstractmethod
    async def write(self, data: bytes) -> None: ...

    @abstractmethod
    def abort(self) -> None:
        """Break off a response that has begun, so that no client takes it for a whole one."""

    async def read(self, limit: int) -> bytes:
        declared = self.headers.get("content-length", "")
        if declared.isdecimal() and int(declared) > limit:
            raise TooLarge.request(limit)

        body = bytearray()
        async for piece in self.body():
            body += piece
            if len(body) > limit:
                raise TooLarge.request(limit)
        return bytes(body)

    async def event(self, name: str, data: bytes) -> None:
        """Send a server-sent event, whose data is one line of JSON."""
        await self.write(b"event: %b\ndata: %b\n\n" % (name.encode(), data))

    async def refuse(self, error: OpError, headers: Headers | None = None) -> None:
        await self.respond(
            error.status, {**PROBLEM, **(headers or {})}, wire.encode(error.document)
        )
