"""The record of every run, and the rules by which its state changes.

    queued ⇄ running → succeeded | failed          (back to queued when its holder dies)
    queued | running → cancelled

A method that changes anything is called through `Store.write`, so what it reads stays true.
"""

import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from verbset.errors import Busy, OpFailed
from verbset.jobs import rows, tables
from verbset.jobs.database import Database
from verbset.jobs.job import UNFINISHED, Job, State
from verbset.jobs.tables import jobs, schedules, workers

MOST_ATTEMPTS = 50
"""A job that kills each worker that takes it must stop at some point."""

_WITHOUT_RESULT = [column for column in jobs.c if column.name != "result"]


class Ledger:
    def __init__(self, connection: sa.Connection, database: Database) -> None:
        self.connection = connection
        self._database = database

    def get(self, id: str) -> Job | None:
        row = self.connection.execute(jobs.select().where(jobs.c.id == id)).first()
        return None if row is None else rows.decode(row._mapping)

    def latest(
        self,
        limit: int,
        *,
        history: bool = False,
        ops: list[str] | None = None,
        **equal: str | None,
    ) -> list[Job]:
        """The newest jobs, without their results. History is exclusive and scheduled runs."""
        conditions = [jobs.c[name] == value for name, value in equal.items() if value is not None]
        if history:
            conditions.append(jobs.c.exclusive | jobs.c.schedule.is_not(None))
        if ops is not None:
            conditions.append(jobs.c.op.in_(ops))

        query = sa.select(*_WITHOUT_RESULT).where(*conditions).order_by(jobs.c.created_at.desc())
        return [rows.decode(row) for row in self.connection.execute(query.limit(limit)).mappings()]

    def arguments(self, id: str) -> Any:
        stored = tables.arguments
        return self.connection.scalar(sa.select(stored.c.arguments).where(stored.c.id == id))

    def count_queued(self) -> int:
        return (
            self.connection.scalar(sa.select(sa.func.count()).where(jobs.c.state == "queued")) or 0
        )

    def add(self, job: Job, arguments: Any = None) -> None:
        self.connection.execute(jobs.insert(), rows.encode(vars(job)))
        if arguments is not None:
            self.connection.execute(
                tables.arguments.insert(), {"id": job.id, "arguments": arguments}
            )

    def change(self, job: Job, **fields: Any) -> Job:
        fields["updated_at"] = time.time()
        self.connection.execute(jobs.update().where(jobs.c.id == job.id), rows.encode(fields))
        return replace(job, **fields)

    def remove(self, job: Job) -> None:
        self.connection.execute(jobs.delete().where(jobs.c.id == job.id))

    def overlap(self, job: Job, *, queued: bool) -> Busy | None:
        """Why a run may not start now. With `queued`, a run that waits stands in its way too."""
        same = jobs.c.op == job.op if job.exclusive else jobs.c.schedule == job.schedule
        if not job.exclusive and job.schedule is None:
            return None

        self.release_abandoned()
        if self._any(same, jobs.c.holder.is_not(None)):
            return Busy(f"Another run of {job.op} is under way. Try again when it has ended.")
        if queued and self._any(same, jobs.c.state == "queued"):
            return Busy(f"Another run of {job.op} is queued. Try again when it has ended.")
        return None

    def start(self, id: str, holder: str) -> Job | None:
        """Begin an attempt if the job is free to run. Give the job only if one began."""
        job = self.get(id)
        if job is None or job.state != "queued":
            return None
        if job.exclusive and self.overlap(job, queued=False):
            return None

        if job.attempt >= MOST_ATTEMPTS:
            error = OpFailed(f"Its worker stopped during each of {MOST_ATTEMPTS} attempts.")
            self.end(job, "failed", error=error.document)
            return None

        fresh: dict[str, Any] = {"progress": None, "questions": {}, "started_at": time.time()}
        return self.change(job, state="running", holder=holder, attempt=job.attempt + 1, **fresh)

    def end(self, job: Job, state: State, **outcome: Any) -> Job:
        self.connection.execute(tables.arguments.delete().where(tables.arguments.c.id == job.id))
        if job.schedule is not None and state in ("succeeded", "failed"):
            failures = schedules.c.failures + 1 if state == "failed" else 0
            own = schedules.c.name == job.schedule
            self.connection.execute(schedules.update().where(own).values(failures=failures))
        return self.change(job, state=state, ended_at=time.time(), questions={}, **outcome)

    def cancel(self, id: str) -> Job | None:
        job = self.get(id)
        return job if job is None or job.ended else self.end(job, "cancelled")

    def answer(self, id: str, answers: Mapping[str, Any]) -> Job | None:
        job = self.get(id)
        if job is None or job.ended:
            return job

        wanted = {key: answer for key, answer in answers.items() if key in job.questions}
        left = {key: own for key, own in job.questions.items() if key not in wanted}
        return self.change(job, questions=left, answers={**job.answers, **wanted})

    def is_present(self, presence: str) -> bool:
        return self._database.is_present(self.connection, presence)

    def absent_holders(self) -> list[str]:
        holders = sa.select(jobs.c.holder).where(jobs.c.holder.is_not(None)).distinct()
        return [own for own in self.connection.scalars(holders).all() if not self.is_present(own)]

    def release_abandoned(self) -> None:
        """Settle the runs whose process has gone: a job runs again, and a manual run has failed."""
        if not (absent := self.absent_holders()):
            return

        abandoned = sa.select(*_WITHOUT_RESULT).where(jobs.c.holder.in_(absent))
        for job in map(rows.decode, self.connection.execute(abandoned).mappings().all()):
            if job.ended:
                self.change(job, holder=None)
            elif job.trigger == "manual":
                error = OpFailed("The process that ran it ended before it did.")
                self.end(job, "failed", holder=None, error=error.document)
            else:
                self.change(job, state="queued", holder=None, questions={})

    def workers(self) -> list[str]:
        return list(self.connection.scalars(workers.select()))

    def has_worker(self) -> bool:
        return any(map(self.is_present, self.workers()))

    def set_workers(self, *, joined: str, gone: list[str]) -> None:
        self.connection.execute(workers.delete().where(workers.c.id.in_([joined, *gone])))
        self.connection.execute(workers.insert().values(id=joined))

    def prune(self, ended_before: float) -> None:
        """Delete old records, but for each schedule's last, which its listing shows."""
        last = sa.select(schedules.c.last_job).where(schedules.c.last_job.is_not(None))
        old = (jobs.c.ended_at < ended_before, jobs.c.state.not_in(UNFINISHED))
        unused = (jobs.c.holder.is_(None), jobs.c.id.not_in(last))
        self.connection.execute(jobs.delete().where(*old, *unused))

    def _any(self, *conditions: sa.ColumnElement[bool]) -> bool:
        return bool(self.connection.scalar(sa.select(sa.exists().where(*conditions))))
