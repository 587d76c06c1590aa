"""The store of several machines: a schema for the application, and advisory locks."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from threading import Event, Thread
from typing import Any

import sqlalchemy as sa

from verbset.declarations import Application
from verbset.errors import OpFailed
from verbset.jobs.database import Database

_SECONDS_BETWEEN_SIGNS_OF_LIFE = 1.0
_SILENCE = "30s"
"""After this long the server ends a session that holds a lock, as when its machine has gone."""

_CONNECTING = {"connect_timeout": "10", "tcp_user_timeout": "30000", "keepalives_idle": "10"}


class Postgresql(Database):
    schema: str

    def __init__(self, app: Application, text: str) -> None:
        try:
            url = sa.make_url(text)
        except (sa.exc.ArgumentError, ValueError):
            url = sa.URL.create("unknown")

        if url.get_backend_name() not in ("postgres", "postgresql"):
            raise OpFailed(
                f"{app.variable('jobs_url')} must look like postgresql://USER@HOST/DATABASE. "
                "Unset it to use SQLite."
            )
        self.url = url.set(drivername="postgresql+psycopg", query={**_CONNECTING, **url.query})
        self.schema = f"{app.name}_jobs".lower().replace("-", "_")
        self.place = url.set(query={}).render_as_string(hide_password=True)

    def engine(self) -> sa.Engine:
        engine = sa.create_engine(self.url, pool_pre_ping=True, hide_parameters=True)
        sa.event.listen(engine, "connect", _limit_idle_transactions)
        return engine

    def create(self, engine: sa.Engine) -> None:
        with engine.begin() as connection:
            self.take_turn(connection)
            # `IF NOT EXISTS` would need the right to create schemas even when this one exists.
            if not sa.inspect(connection).has_schema(self.schema):
                connection.execute(sa.schema.CreateSchema(self.schema))

    def take_turn(self, connection: sa.Connection) -> None:
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_key(self.schema))))

    def enter(self, presence: str) -> Callable[[], None]:
        engine = sa.create_engine(self.url, poolclass=sa.NullPool, isolation_level="AUTOCOMMIT")
        left = Event()
        # A thread, so that a handler that blocks the event loop does not pass for a dead one.
        holding = (engine, _lock(engine, presence), presence, left)
        Thread(target=_hold, args=holding, daemon=True).start()
        return left.set

    def is_present(self, connection: sa.Connection, presence: str) -> bool:
        is_free = sa.func.pg_try_advisory_xact_lock_shared(_key(presence))
        return not connection.scalar(sa.select(is_free))


def _lock(engine: sa.Engine, presence: str) -> sa.Connection:
    connection = engine.connect()
    connection.exec_driver_sql(f"SET idle_session_timeout = '{_SILENCE}'")
    connection.execute(sa.select(sa.func.pg_advisory_lock(_key(presence))))
    return connection


def _hold(engine: sa.Engine, connection: sa.Connection, presence: str, left: Event) -> None:
    while not left.wait(_SECONDS_BETWEEN_SIGNS_OF_LIFE):
        try:
            connection.execute(sa.select(1))
        except sa.exc.SQLAlchemyError:
            connection.close()
            with suppress(sa.exc.SQLAlchemyError):  # The next round tries again.
                connection = _lock(engine, presence)
    connection.close()


def _limit_idle_transactions(connection: Any, _: object) -> None:
    connection.execute(f"SET idle_in_transaction_session_timeout = '{_SILENCE}'")
    connection.commit()


def _key(name: str) -> sa.ColumnElement[int]:
    number = int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True)
    return sa.cast(number, sa.BigInteger)
