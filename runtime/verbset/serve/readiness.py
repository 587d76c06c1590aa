"""Finds at start-up what would otherwise fail at some later call."""

from verbset.dispatch.dispatcher import Dispatcher
from verbset.errors import OpFailed
from verbset.package import resolve


def require_handlers(dispatcher: Dispatcher) -> None:
    app = dispatcher.app
    references = [dispatcher.load(name).declared.handler for name in app.ops]
    missing = [own for own in (*references, *app.interceptors) if not _exists(own)]
    if missing:
        raise OpFailed(f"Missing: {', '.join(missing)}. `verbset scaffold` adds handlers.")


def _exists(reference: str) -> bool:
    module, _, name = reference.partition(":")
    try:
        return callable(resolve(reference))
    except ModuleNotFoundError as error:
        if not f"{module}.".startswith(f"{error.name}."):
            raise
    except AttributeError as error:
        if error.name != name:
            raise
    return False
