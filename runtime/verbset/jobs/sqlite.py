"""The store of one machine: a file in the data folder, and a lock file for each presence."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock, Timeout

from verbset.jobs.database import Database

_BUSY_SECONDS = 30


class Sqlite(Database):
    def __init__(self, folder: Path) -> None:
        self._file = folder / "jobs.sqlite"
        self._locks = folder / "jobs.locks"
        self.url = sa.URL.create("sqlite", database=str(self._file))
        self.place = str(self._file)

    def exists(self) -> bool:
        return self._file.exists()

    def engine(self) -> sa.Engine:
        options = {"timeout": _BUSY_SECONDS, "isolation_level": "IMMEDIATE"}
        engine = sa.create_engine(self.url, connect_args=options, hide_parameters=True)
        # DBOS deletes what belongs to a workflow by cascade.
        sa.event.listen(engine, "connect", lambda own, _: own.execute("PRAGMA foreign_keys = ON"))
        return engine

    def create(self, engine: sa.Engine) -> None:
        self._locks.mkdir(parents=True, exist_ok=True)
        # SQLite does not wait for its own lock when it changes the journal mode.
        with FileLock(self._locks / "create"):
            if not self.exists():
                self._file.touch(mode=0o600)
            with engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")

    def take_turn(self, connection: sa.Connection) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE")

    def enter(self, presence: str) -> Callable[[], None]:
        lock = FileLock(self._locks / presence, thread_local=False)
        lock.acquire()

        def leave() -> None:
            lock.release()
            self._forget(presence)

        return leave

    def is_present(self, connection: sa.Connection, presence: str) -> bool:
        try:
            with FileLock(self._locks / presence, timeout=0):
                pass
        except Timeout:
            return True

        self._forget(presence)
        return False

    def _forget(self, presence: str) -> None:
        with suppress(OSError):  # Another process is looking at it, or has removed it.
            (self._locks / presence).unlink()
