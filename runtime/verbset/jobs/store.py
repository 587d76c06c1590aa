"""An application's database, used from the event loop without blocking it."""

import asyncio
import atexit
import logging
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

import sqlalchemy as sa

from verbset.declarations import Application
from verbset.errors import OpFailed
from verbset.jobs import tables
from verbset.jobs.database import Database
from verbset.jobs.ledger import Ledger
from verbset.jobs.postgresql import Postgresql
from verbset.jobs.sqlite import Sqlite

if TYPE_CHECKING:
    from verbset.jobs.queue import Queue

Given = ParamSpec("Given")
Value = TypeVar("Value")

LOGGER = logging.getLogger("verbset")


class StoreFailed(OpFailed):
    """The database is out of reach, for now or until someone mends it."""


class Store:
    def __init__(self, app: Application, folder: Path, url: str) -> None:
        self.app = app
        self.database: Database = Postgresql(app, url) if url else Sqlite(folder)
        self._engine = self.database.engine()
        self._is_ready = False
        self._queue: Queue | None = None
        self._preparing = Lock()
        # Its own threads, since handlers can fill the event loop's.
        self._threads = ThreadPoolExecutor(4, thread_name_prefix="verbset-jobs")
        atexit.register(self._engine.dispose)

    async def read(
        self,
        work: Callable[Concatenate[Ledger, Given], Value],
        *given: Given.args,
        **named: Given.kwargs,
    ) -> Value:
        return await self.run(self._transact, lambda own: work(own, *given, **named), False)

    async def write(
        self,
        work: Callable[Concatenate[Ledger, Given], Value],
        *given: Given.args,
        **named: Given.kwargs,
    ) -> Value:
        """Do `work` in one transaction, while no other process writes."""
        return await self.run(self._transact, lambda own: work(own, *given, **named), True)

    async def enter(self, presence: str) -> Callable[[], None]:
        """Hold a presence until the function returned is called."""
        entering = self._threads.submit(self._prepared, partial(self.database.enter, presence))
        try:
            return await asyncio.wrap_future(entering)
        except asyncio.CancelledError:
            # Its thread goes on, and on PostgreSQL would keep a connection for good.
            entering.add_done_callback(_leave_unwanted)
            raise

    async def queue(self) -> "Queue":
        """The queue, which costs the import of DBOS. Reading and manual runs do without it."""
        return self._queue or await self.run(self._open_queue)

    async def run(
        self, work: Callable[Given, Value], *given: Given.args, **named: Given.kwargs
    ) -> Value:
        """Do blocking work on the database, once its tables exist."""
        prepared = partial(self._prepared, partial(work, *given, **named))
        return await asyncio.wrap_future(self._threads.submit(prepared))

    def _prepared(self, work: Callable[[], Value]) -> Value:
        try:
            if not self._is_ready:
                self._prepare()
            return work()
        except sa.exc.DataError:
            raise  # The value is at fault, so trying again would not help.
        except (sa.exc.DBAPIError, sa.exc.TimeoutError, OSError) as error:
            # A remote caller may get this error, so only the log says where the database is.
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            LOGGER.error("Cannot use the job store at %s: %s", self.database.place, cause)
            variables = f"{self.app.variable('data_dir')} and {self.app.variable('jobs_url')}"
            raise StoreFailed(
                f"The job store cannot be used; the log has the cause. Check {variables}."
            ) from error

    def _prepare(self) -> None:
        with self._preparing:
            if not self._is_ready:
                self.database.create(self._engine)
                self._transact(self._create_tables, True)
                self._is_ready = True

    def _create_tables(self, ledger: Ledger) -> None:
        connection = ledger.connection
        if not sa.inspect(connection).has_table(tables.formats.name, self.database.schema):
            tables.METADATA.create_all(connection)
            connection.execute(tables.formats.insert().values(format=tables.FORMAT))

        found = connection.scalar(tables.formats.select())
        if found != tables.FORMAT:
            raise OpFailed(
                f"The job store has format {found}, and this verbset reads format "
                f"{tables.FORMAT}. Upgrade verbset."
            )

    def _transact(self, work: Callable[[Ledger], Value], writes: bool) -> Value:
        with self._engine.begin() as connection:
            connection.execution_options(schema_translate_map={None: self.database.schema})
            if writes:
                self.database.take_turn(connection)
            return work(Ledger(connection, self.database))

    def _open_queue(self) -> "Queue":
        from verbset.jobs.queue import Queue

        with self._preparing:
            self._queue = self._queue or Queue(self.database)
            return self._queue


def _leave_unwanted(entering: Future[Callable[[], None]]) -> None:
    if not entering.cancelled() and entering.exception() is None:
        leave = entering.result()
        leave()
