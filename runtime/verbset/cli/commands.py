"""Picks the command that argv names. Nothing that a call needs is imported until there is one."""

import sys
from collections.abc import Mapping
from typing import NamedTuple

from verbset import streams
from verbset.declarations import Application, module_name
from verbset.package import resolve


class Command(NamedTuple):
    op: str
    summary: str = ""
    group: str = "Commands"
    aliases: tuple[str, ...] = ()


class BuiltIn(NamedTuple):
    """A command that is not an op."""

    summary: str
    main: str

    def run(self, app: Application, argv: list[str]) -> int:
        status: int = resolve(self.main)(app, argv)
        return status


def run_command(app: Application, argv: list[str], built_in: Mapping[str, BuiltIn]) -> int:
    try:
        return _run(app, argv, built_in)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # As in `app list | head -1`: the reader has what it wanted.
        streams.discard(streams.claim_stdout())
        return 0


def _run(app: Application, argv: list[str], built_in: Mapping[str, BuiltIn]) -> int:
    commands: Mapping[str, Command] = app.declared("cli:COMMANDS")
    names = {alias: name for name, own in commands.items() for alias in (name, *own.aliases)}
    taken = {name.split()[0] for name in names}
    built_in = {name: own for name, own in built_in.items() if name not in taken}

    leading, rest = _leading_flags(argv)
    if rest[:1] == ["help"] and "help" not in taken:
        rest = [*rest[1:], "--help"]
    if rest and rest[0] in built_in:
        return built_in[rest[0]].run(app, rest[1:])

    for length in range(len(rest), 0, -1):
        if name := names.get(" ".join(rest[:length])):
            from verbset.cli.invoke import invoke

            parser = app.declared(f"cli.{module_name(commands[name].op)}:PARSER")
            return invoke(app, name, parser, [*leading, *rest[length:]])

    words = [word for word in rest if not word.startswith("-")]
    if not words and "--version" in rest:
        return show(f"{app.name} {app.version}\n")

    prefix = "".join(f"{word} " for word in words)
    within = {name: own for name, own in commands.items() if name.startswith(prefix)}
    if not words or within:
        from verbset.cli.help import overview

        others = {} if words else {name: own.summary for name, own in built_in.items()}
        return show(overview(app, prefix, within, others))

    from verbset.cli.invoke import refuse_unknown

    return refuse_unknown(app, words, [*names, *built_in], argv)


def show(text: str) -> int:
    sys.stdout.write(text)
    sys.stdout.flush()
    return 0


def _leading_flags(argv: list[str]) -> tuple[list[str], list[str]]:
    """Split off the flags of every op that stand before the command."""
    count = 0
    while count < len(argv):
        if argv[count] == "--color":
            count += 2
        elif argv[count] in ("--json", "--pretty", "--yes") or argv[count].startswith("--color="):
            count += 1
        else:
            break
    return argv[:count], argv[count:]
