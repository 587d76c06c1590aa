"""Values from an argument's own `complete` function, which MCP's completion also calls."""

import asyncio
from contextlib import suppress
from typing import Any

from verbset import process, streams
from verbset.call import Call
from verbset.cli import parsing
from verbset.cli.document import document
from verbset.cli.flags import Parser
from verbset.declarations import Application
from verbset.dispatch import completing
from verbset.dispatch.dispatcher import Dispatcher
from verbset.errors import OpError

_SECONDS = 5.0


def suggest(
    app: Application, parser: Parser, reference: str, given: list[str], typed: str
) -> list[str]:
    """A person is waiting at the prompt, so what fails or takes long suggests nothing."""
    streams.claim_stdin()  # `--args -` on the line must not read the terminal.
    arguments: Any = {}
    with suppress(OpError):
        arguments = document(parser, parsing.parse(parser, given), app.limits)

    with suppress(OpError, TimeoutError):
        return process.run(_suggest(app, Call(parser.op, arguments, "cli"), reference, typed))
    return []


async def _suggest(app: Application, call: Call, reference: str, typed: str) -> list[str]:
    async with Dispatcher(app) as dispatcher, asyncio.timeout(_SECONDS):
        return await completing.complete(dispatcher, call, reference, typed)
