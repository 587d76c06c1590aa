"""The only module that knows DBOS.

One workflow serves every op, and carries only a job's id. It stays pending until the worker's
`deliver` returns, so a job whose worker died is delivered again.
"""

import asyncio
import atexit
import logging
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

import sqlalchemy as sa
from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer, EnqueueOptions
from dbos import error as dbos_error

from verbset.errors import OpFailed
from verbset.jobs.database import Database
from verbset.jobs.tables import FORMAT

_APPLICATION = "verbset"
_QUEUE = "jobs"
_WORKFLOW = "job"
# DBOS runs only workflows of its own version, which by default changes with the code.
_VERSION = f"format-{FORMAT}"
_POLL_SECONDS = 0.2
_PRUNED_AT_ONCE = 500

Deliver = Callable[[str], Future[Any]]

# DBOS is one per process, and so is the worker that it delivers to.
_deliver: Deliver | None = None


@DBOS.workflow(name=_WORKFLOW, max_recovery_attempts=None)
async def _job(id: str) -> None:
    assert _deliver is not None
    await asyncio.wrap_future(_deliver(id))


class Queue:
    """Every method blocks. None is called on an event loop, whose executor DBOS would replace."""

    def __init__(self, database: Database) -> None:
        logging.getLogger("dbos").setLevel(logging.WARNING)
        self._database = database
        self._schema = database.schema or "dbos"

        DBOS.migrate(database.url.render_as_string(hide_password=False), schema=self._schema)
        engine = database.engine()
        atexit.register(engine.dispose)
        self._client = DBOSClient(
            system_database_engine=engine,
            dbos_system_schema=self._schema,
            serializer=DBOSPortableJSONSerializer(),
            application_name=_APPLICATION,
            retry_connection_errors=False,
        )

    def put(self, connection: sa.Connection, id: str) -> None:
        """Queue a job in the transaction that records it, so that both happen or neither."""
        options: EnqueueOptions = {
            "queue_name": _QUEUE,
            "workflow_name": _WORKFLOW,
            "workflow_id": id,
            "app_version": _VERSION,
        }
        self._client.enqueue_in_transaction(connection, options, id)

    def wake(self) -> None:
        """Spare this process's worker, if it has one, the wait for its next look at the queue."""
        with suppress(dbos_error.DBOSException):  # It has none, or that is stopping.
            if _deliver is not None:
                DBOS.wake_queue(_QUEUE)

    def consume(self, worker: str, concurrency: int, deliver: Deliver) -> None:
        global _deliver
        if _deliver is not None:
            raise OpFailed("This process already runs jobs. Give each application its own.")

        self._client.register_queue(
            _QUEUE,
            worker_concurrency=concurrency,
            polling_interval_sec=_POLL_SECONDS,
            on_conflict="always_update",
        )
        _deliver = deliver
        self._engine = self._database.engine()
        try:
            self._launch(worker)
        except BaseException:
            self.stop()
            raise

    def _launch(self, worker: str) -> None:
        DBOS(
            config={
                "name": _APPLICATION,
                "application_version": _VERSION,
                "executor_id": worker,
                "system_database_url": self._database.url.render_as_string(hide_password=False),
                "system_database_engine": self._engine,
                "dbos_system_schema": self._schema,
                "serializer": DBOSPortableJSONSerializer(),
                "run_migrations": False,
                "log_level": "WARNING",
                # No workflow here waits for a message, and stopping waits out one interval.
                "use_listen_notify": False,
                "notification_listener_polling_interval_sec": _POLL_SECONDS,
            }
        )
        DBOS.launch()

    def stop(self) -> None:
        """Take no more jobs. Those delivered stay this worker's until `take_over`."""
        global _deliver
        # It warns of each delivery that it leaves pending, which here is the intent.
        logging.getLogger("dbos").setLevel(logging.ERROR)
        # Without a wait, it can close its loop under a poll in progress, and then hangs for 10 s.
        DBOS.destroy(workflow_completion_timeout_sec=1)
        self._engine.dispose()
        _deliver = None

    def holders(self) -> set[str]:
        """The workers, living or dead, to which jobs have been delivered."""
        pending = self._client.list_workflows(status="PENDING", load_input=False, load_output=False)
        return {workflow.executor_id for workflow in pending if workflow.executor_id}

    def take_over(self, dead: list[str]) -> None:
        DBOS.recover_workflows(dead)
        self.wake()

    def prune(self) -> None:
        """Forget the deliveries that are done. The ledger has all that is worth keeping."""
        while done := self._client.list_workflows(
            status="SUCCESS", limit=_PRUNED_AT_ONCE, load_input=False, load_output=False
        ):
            self._client.delete_workflows([workflow.workflow_id for workflow in done])
