"""What an application's `doctor` checks return."""

import os
from pathlib import Path
from typing import Literal, NamedTuple

__all__ = ["Finding", "fail", "ok", "warn", "writable"]


class Finding(NamedTuple):
    status: Literal["ok", "warn", "fail"]
    detail: str
    remedy: str | None = None


def ok(detail: str) -> Finding:
    return Finding("ok", detail)


def warn(detail: str, remedy: str) -> Finding:
    """Something worth mending that does not stop the application."""
    return Finding("warn", detail, remedy)


def fail(detail: str, remedy: str) -> Finding:
    return Finding("fail", detail, remedy)


def writable(folder: Path) -> bool:
    """Whether files can be written in a folder, once it is made. It makes nothing."""
    nearest = next(own for own in (folder, *folder.absolute().parents) if os.path.exists(own))
    return nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)
