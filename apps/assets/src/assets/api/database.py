"""One SQLite file, shared by the server's threads and the operator's commands."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path
from secrets import token_hex

from verbset import OpFailed

FORMAT = 1

_SECONDS_FOR_LOCK = 30


class Database:
    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._prepare()
        except (OSError, sqlite3.Error) as error:
            raise OpFailed(f"Cannot open {path}: {error}. ASSETS_API_DATA_DIR moves it.") from None

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        """See one state of the data, and change it wholly or not at all."""
        with self._connect() as sql, sql:
            # Immediate, since a reader that turns writer would fail rather than wait its turn.
            sql.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield sql

    def _connect(self) -> closing[sqlite3.Connection]:
        sql = sqlite3.connect(self._path, timeout=_SECONDS_FOR_LOCK, isolation_level=None)
        sql.row_factory = sqlite3.Row
        sql.execute("PRAGMA foreign_keys = ON")
        return closing(sql)

    def _prepare(self) -> None:
        if not self._path.exists():
            self._path.touch(0o600)

        with self._connect() as sql:
            (written,) = sql.execute("PRAGMA user_version").fetchone()
            if written == 0:
                sql.executescript(files("assets.api").joinpath("tables.sql").read_text("utf-8"))
            elif written != FORMAT:
                raise OpFailed(f"{self._path} has format {written}, not {FORMAT}. Upgrade assets.")


def new_id() -> str:
    """Random, since a count would tell one organization how busy the others are."""
    return token_hex(8)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")
