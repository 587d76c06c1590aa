"""The `worker` command."""

import sys
from dataclasses import dataclass, field

from verbset.declarations import Application
from verbset.errors import OpError
from verbset.options import parse_options


@dataclass
class Options:
    """Run queued jobs and fire schedules, without serving HTTP."""

    no_schedule: bool = field(default=False, metadata={"help": "Fire no schedules."})
    quiet: bool = field(default=False, metadata={"help": "Log no line for each job."})


def main(app: Application, argv: list[str]) -> int:
    options = parse_options(Options, f"{app.name} worker", argv)

    from verbset import logs, process

    logs.configure(quiet=options.quiet)
    try:
        process.run(_work(app, options))
    except OpError as error:
        print(f"error: {error.detail}", file=sys.stderr)
        return error.exit
    return 0


async def _work(app: Application, options: Options) -> None:
    import asyncio
    import logging

    from verbset import process
    from verbset.dispatch.dispatcher import Dispatcher
    from verbset.jobs.serving import running
    from verbset.serve.readiness import require_handlers

    async with Dispatcher(app) as dispatcher:
        require_handlers(app)
        await dispatcher.open()

        stopping = asyncio.Event()
        process.on_signal(stopping.set)
        async with running(dispatcher, schedule=not options.no_schedule):
            logging.getLogger("verbset").info("%s is waiting for jobs", app.name)
            await stopping.wait()
