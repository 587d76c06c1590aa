"""The door to everything that needs the `jobs` extra."""

import os
from importlib.util import find_spec
from typing import TYPE_CHECKING

from verbset.declarations import Application
from verbset.errors import OpFailed
from verbset.settings import folders

if TYPE_CHECKING:
    from verbset.jobs.store import Store

_MODULES = ("dbos", "sqlalchemy", "cronsim", "filelock")
_STORES: dict[tuple[str, str, str], "Store"] = {}


def open_store(app: Application) -> "Store":
    """The application's store, which this process shares. It connects when it is first used."""
    folder = folders.data(app.name)
    url = os.environ.get(app.variable("jobs_url"), "").strip()
    key = (app.name, str(folder), url)
    if key not in _STORES:
        require(app)

        from verbset.jobs.store import Store

        _STORES[key] = Store(app, folder, url)
    return _STORES[key]


def require(app: Application) -> None:
    if not all(find_spec(module) for module in _MODULES):
        raise OpFailed(
            f"{app.name} has jobs, exclusive ops or schedules, which need the `jobs` extra. "
            "Install it: pip install 'verbset[jobs]'"
        )
