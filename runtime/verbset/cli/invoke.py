"""Runs one op from the command line."""

from collections.abc import Sequence

from verbset import streams
from verbset.cli import parsing
from verbset.cli.commands import show
from verbset.cli.flags import Parser
from verbset.cli.help import command_help
from verbset.declarations import Application
from verbset.errors import OpError, UnknownOp


def invoke(app: Application, name: str, parser: Parser, argv: list[str]) -> int:
    try:
        parsed = parsing.parse(parser, argv)
    except OpError as error:
        if "--help" in argv:
            return show(command_help(app, name, parser))
        return _refuse(error, argv, f"`{app.name} {name} --help` lists its flags.", parser)

    if parsed.flags._help:
        return show(command_help(app, name, parser))

    from verbset.cli.calling import call

    return call(app, name, parser, parsed)


def refuse_unknown(app: Application, words: list[str], known: list[str], argv: list[str]) -> int:
    from difflib import get_close_matches

    typed = [" ".join(words[:2]), words[0]]
    near = [name for own in typed for name in get_close_matches(own[:80], known, n=1)]
    guess = f"Did you mean `{app.name} {near[0]}`? " if near else ""
    return _refuse(UnknownOp(), argv, f"{guess}`{app.name} --help` lists the commands.", None)


def _refuse(error: OpError, argv: Sequence[str], hint: str, parser: Parser | None) -> int:
    from verbset.cli.output import Output

    output = Output(
        streams.claim_stdout(), parser, json="--json" in argv, pretty="--pretty" in argv
    )
    output.error(error, hint)
    return error.exit
