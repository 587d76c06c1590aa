"""The handlers of `jobs list`, `jobs show`, `jobs wait` and `jobs cancel`."""

from typing import Any

from verbset.context import Context
from verbset.declarations import Application
from verbset.jobs import api
from verbset.jobs.extra import open_store
from verbset.jobs.job import Job


async def jobs_list(args: Any, ctx: Context) -> dict[str, Any]:
    return {"jobs": [job.document for job in await latest(args, ctx)]}


async def jobs_show(args: Any, ctx: Context) -> dict[str, Any]:
    return (await api.get(ctx._dispatcher, args.id, ctx.surface, ctx.caller)).document


async def jobs_cancel(args: Any, ctx: Context) -> dict[str, Any]:
    return (await api.cancel(ctx._dispatcher, args.id, ctx.surface, ctx.caller)).document


async def jobs_wait(args: Any, ctx: Context) -> dict[str, Any]:
    before: Job | None = None
    async for job in api.follow(ctx._dispatcher, args.id, ctx.surface, ctx.caller):
        is_newly_queued = job.state == "queued" and (before is None or before.state != "queued")
        if is_newly_queued and (warning := await api.worker_warning(ctx._dispatcher.app)):
            ctx.note(warning)
        if not job.ended or before is not None:
            _relay(before, job, ctx)
        before = job
    return job.document | {"ok": job.state == "succeeded"}


def _relay(before: Job | None, job: Job, ctx: Context) -> None:
    if before is not None and job.attempt > max(before.attempt, 1):
        ctx.note(f"Its worker stopped. Attempt {job.attempt} starts from the top.")

    unseen = job.note_count - (before.note_count if before else 0)
    for note in job.notes[-unseen:] if unseen > 0 else ():
        ctx.note(note)
    if job.progress is not None and job.progress != (before and before.progress):
        ctx.progress(*job.progress)


async def latest(args: Any, ctx: Context, **further: Any) -> list[Job]:
    """The jobs that the filters in `args` select."""
    app = ctx._dispatcher.app
    store = open_store(app)
    if not store.database.exists():
        return []

    await api.release_abandoned(store)
    filters = args.model_dump(mode="json", by_alias=True)
    if "op" in filters:
        filters["op"] = op_named(app, filters["op"])
    return await store.read(lambda ledger: ledger.latest(**filters, **further))


def op_named(app: Application, name: str) -> str:
    """An op by its own name, or by its command's, which is the one that an operator knows."""
    command = app.declared("cli:COMMANDS").get(name)
    return name if name in app.ops or command is None else str(command.op)
