"""The door to everything that needs the `jobs` extra."""

import os
from importlib.util import find_spec
from typing import TYPE_CHECKING

from verbset.declarations import Application
from verbset.errors import OpFailed
from verbset.settings import folders

if TYPE_CHECKING:
    from verbset.jobs.store import Store

REMEDY = "Run `pip install 'verbset[jobs]'`, and have the project depend on `verbset[jobs]`."

_MODULES = ("dbos", "sqlalchemy")
_STORES: dict[tuple[str, str, str], "Store"] = {}


def open_store(app: Application) -> "Store":
    """The application's store, which this process shares. It connects when it is first used."""
    folder = folders.data(app.name)
    key = (app.name, str(folder), url(app))
    if key not in _STORES:
        _require(app)

        from verbset.jobs.store import Store

        _STORES[key] = Store(app, folder, url(app))
    return _STORES[key]


def url(app: Application) -> str:
    """PostgreSQL's, or nothing for SQLite."""
    return os.environ.get(app.variable("jobs_url"), "").strip()


def is_installed() -> bool:
    return all(find_spec(module) for module in _MODULES)


def _require(app: Application) -> None:
    if not is_installed():
        raise OpFailed(
            f"{app.name} has jobs, exclusive ops or schedules, which need the `jobs` extra. "
            + REMEDY
        )
