"""Where an application keeps its files. Asking creates nothing; whoever writes makes the folder."""

import os
from collections.abc import Callable
from pathlib import Path

import platformdirs

from verbset.declarations import variable

__all__ = ["cache", "config", "data", "live"]


def config(name: str) -> Path:
    """`<NAME>_CONFIG_DIR`, or the user's config folder for the application called `name`."""
    return _folder(name, "config", platformdirs.user_config_path)


def data(name: str) -> Path:
    """`<NAME>_DATA_DIR`, or the user's data folder for the application called `name`."""
    return _folder(name, "data", platformdirs.user_data_path)


def cache(name: str) -> Path:
    """`<NAME>_CACHE_DIR`, or the user's cache folder for the application called `name`."""
    return _folder(name, "cache", platformdirs.user_cache_path)


def live(name: str) -> Path:
    """`<NAME>_LIVE_DIR`, or `.<name>/live` in the working directory: where attach looks."""
    return _folder(name, "live", lambda *_: Path(f".{name}", "live"))


def _folder(name: str, kind: str, usual: Callable[..., Path]) -> Path:
    given = os.environ.get(variable(name, f"{kind}_dir"))
    # False keeps Windows from nesting the folder inside another of the same name.
    return (Path(given).expanduser() if given else usual(name, False)).absolute()
