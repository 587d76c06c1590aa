"""What is remembered about one client: a stdio stream, or a handshake-era HTTP session."""

from typing import TYPE_CHECKING, Any

from verbset.mcp.protocol import HANDSHAKE, Id, Message, is_id

if TYPE_CHECKING:
    import asyncio

CAPABILITIES = {
    "elicitation/create": "elicitation",
    "sampling/createMessage": "sampling",
    "roots/list": "roots",
}
"""What a client declares in order to be asked each kind of question."""


class Session:
    """Only the event loop touches `running`, `awaited` and the methods."""

    def __init__(self, version: str = HANDSHAKE[0], *, is_lasting: bool = True) -> None:
        self.version = version
        self.is_lasting = is_lasting
        """Whether it outlives one request, as a subscription needs."""
        self.answerable: frozenset[str] = frozenset()
        self.log_level = "info"
        self.subscribed: frozenset[str] = frozenset()
        self.running: dict[Id | None, asyncio.Task[Any]] = {}
        self.awaited: dict[Id | None, asyncio.Future[dict[str, Any]]] = {}
        self.questions = 0

    def forget(self, id: Id | None, task: "asyncio.Task[Any]") -> None:
        # A careless client may have used the id again.
        if self.running.get(id) is task:
            del self.running[id]

    def take(self, message: Message) -> "asyncio.Task[Any] | None":
        """Act on a message that gets no reply, and give the task that it asks to cancel, if any."""
        id = message.params.get("requestId")
        if message.method is None:
            self._resolve(message.id, message.params)
        elif message.method == "notifications/cancelled" and is_id(id):
            return self.running.get(id)
        return None

    def stop_asking(self) -> None:
        """No answer can arrive any more, so let no call wait for one."""
        self.answerable = frozenset()
        for id in list(self.awaited):
            self._resolve(id, {})

    def _resolve(self, id: Id | None, response: dict[str, Any]) -> None:
        waiting = self.awaited.pop(id, None)
        if waiting is not None and not waiting.done():
            waiting.set_result(response)


def answerable(capabilities: Any) -> frozenset[str]:
    """The methods of the questions that a client with these capabilities answers."""
    if not isinstance(capabilities, dict):
        return frozenset()

    declared = {name for name, own in capabilities.items() if isinstance(own, dict)}
    # Every question here is a form. A client that names no mode takes forms.
    modes = capabilities["elicitation"] if "elicitation" in declared else {}
    if "url" in modes and "form" not in modes:
        declared.remove("elicitation")
    return frozenset(method for method, name in CAPABILITIES.items() if name in declared)
