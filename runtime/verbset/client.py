"""The library surface: the base of each generated `Client`."""

from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from verbset.call import Call, Chunk, Event, Note, Peer, Progress
from verbset.declarations import Application
from verbset.dispatch.dispatcher import Dispatcher
from verbset.errors import TooLarge
from verbset.fields.plain import to_plain


@dataclass(frozen=True)
class Options(Peer):
    confirm: bool = False
    on_progress: Callable[[float, float | None, str | None], object] | None = None
    on_note: Callable[[str], object] | None = None
    on_chunk: Callable[[str], object] | None = None

    @property
    def listens(self) -> bool:  # type: ignore[override]
        return any((self.on_progress, self.on_note, self.on_chunk))

    async def send(self, event: Event) -> None:
        callbacks = {Progress: self.on_progress, Note: self.on_note, Chunk: self.on_chunk}
        callback: Callable[..., object] | None = callbacks[type(event)]
        if callback is not None:
            callback(*event)


class BaseClient:
    """Its only public method is `with_options`, so that every other name is free for an op."""

    _app: ClassVar[Application]

    def __init__(self) -> None:
        self._dispatcher = Dispatcher(self._app)
        self._options = Options()

    async def __aenter__(self) -> Self:
        await self._dispatcher.lifespan.open()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._dispatcher.__aexit__()

    def with_options(
        self,
        *,
        confirm: bool | None = None,
        on_progress: Callable[[float, float | None, str | None], object] | None = None,
        on_note: Callable[[str], object] | None = None,
        on_chunk: Callable[[str], object] | None = None,
    ) -> Self:
        """A client that shares this one's state, and differs in the options given."""
        given: dict[str, Any] = {
            "confirm": confirm,
            "on_progress": on_progress,
            "on_note": on_note,
            "on_chunk": on_chunk,
        }
        changes = {name: value for name, value in given.items() if value is not None}
        client = copy(self)
        client._options = replace(self._options, **changes)
        return client

    async def __call__(self, op: str, arguments: Any = None) -> Any:
        """Call an op by name, with the JSON arguments and the JSON result of any other surface."""
        result = await self._dispatcher.dispatch(self._make_call(op, arguments))
        return result.json

    async def _call(self, op: str, arguments: Mapping[str, Any]) -> Any:
        result = await self._dispatcher.dispatch(self._make_call(op, arguments))
        if result.kind in ("json", "content"):
            return self._dispatcher.load(op).returns.validate_python(result.value)
        return None if result.kind == "nothing" else result.value

    def _make_call(self, op: str, arguments: Any) -> Call:
        call = Call(op, {}, "library", peer=self._options, confirmed=self._options.confirm)
        try:
            call.arguments = {} if arguments is None else to_plain(arguments)
        except RecursionError:
            call.unreadable = TooLarge.nesting(self._app.limits.nesting)
        return call
