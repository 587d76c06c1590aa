"""Help, laid out from the declarations. No spec text passes through a format string."""

import os
import re
import textwrap
from collections.abc import Mapping
from typing import TYPE_CHECKING

from verbset.cli import color
from verbset.cli.commands import Command
from verbset.cli.safe import printable
from verbset.declarations import Application

if TYPE_CHECKING:
    from verbset.cli.flags import Flag, Parser

Rows = list[tuple[str, str]]

_WIDEST_NAME = 32
_HEADING = r"\AUsage:|(?<=\n\n).+:(?=\n  )"


def overview(
    app: Application,
    prefix: str,
    commands: Mapping[str, Command],
    built_in: Mapping[str, str],
    when: str,
) -> str:
    groups: dict[str, Rows] = {"Commands": []}
    for name, command in commands.items():
        groups.setdefault(command.group, []).append(
            (", ".join([name, *command.aliases]), command.summary)
        )
    groups["Built in"] = [*groups.pop("Built in", []), *built_in.items()]

    return _page(
        when,
        f"Usage: {app.name} {prefix}COMMAND [options]",
        "" if prefix else _prose(app.description),
        *(_section(title, rows) for title, rows in groups.items()),
        f"`{app.name} {prefix}COMMAND --help` describes a command.",
    )


def command_help(app: Application, name: str, parser: "Parser", when: str) -> str:
    flags = list(parser.declared.values())
    positionals = [own for own in flags if own.position is not None]
    options = [own for own in flags if own.position is None]
    usage = [
        f"Usage: {app.name} {name}",
        *(_placeholder(own) if own.required else f"[{_placeholder(own)}]" for own in positionals),
        *(_needed(own) for own in options if own.required),
        "[options]",
    ]

    general = [
        ("--args JSON|@FILE|-", "All arguments as one JSON object; flags override it."),
        ("--json, --pretty", "Print JSON, or print for a person. A pipe gets JSON."),
        ("--color WHEN", "auto, always or never."),
    ]
    if parser.confirms:
        general.insert(0, ("--yes", "Confirm without being asked."))
    if parser.job:
        general.insert(0, ("--background", "Run as a durable job, and print its id."))

    examples = [f"  {app.name} {name} {example}".rstrip() for example in parser.examples]
    return _page(
        when,
        " ".join(usage),
        _prose(parser.description),
        _section("Arguments", [(_placeholder(own), _positional_help(own)) for own in positionals]),
        _section("Options", [(_spelling(own), own.help) for own in options]),
        _section("General options", general),
        "\n".join(["Examples:", *examples]) if examples else "",
    )


def _placeholder(own: "Flag") -> str:
    return own.spellings[0][2:].upper() + ("..." if own.repeats else "")


def _needed(own: "Flag") -> str:
    return own.spellings[0] + (f"|{own.negation}" if own.negation else f" {own.shows}")


def _positional_help(own: "Flag") -> str:
    return f"{own.help} Or give {_spelling(own)}.".lstrip()


def _spelling(own: "Flag") -> str:
    spellings = ", ".join(reversed(own.spellings))
    if own.negation:
        return f"{spellings}, {own.negation}"
    return ", ".join(filter(None, [f"{spellings} {own.shows}", own.null or own.empty]))


def _page(when: str, *parts: str) -> str:
    page = printable("\n\n".join(part for part in parts if part)) + "\n"
    if color.wanted(when, 1):
        return re.sub(_HEADING, color.paint(r"\g<0>", color.BOLD, True), page)
    return page


def _prose(text: str) -> str:
    return "\n".join(line for own in text.strip().splitlines() for line in _wrap(own, _width()))


def _section(title: str, rows: Rows) -> str:
    if not rows:
        return ""

    indent = max((len(name) for name, _ in rows if len(name) <= _WIDEST_NAME), default=0) + 4
    room = max(_width() - indent, 20)
    lines = [f"{title}:"]
    for name, text in rows:
        first, *others = _wrap(" ".join(text.split()), room)
        if len(name) > _WIDEST_NAME and first:
            first, others = "", [first, *others]
        lines.append(f"  {name:<{indent - 2}}{first}".rstrip())
        lines += [" " * indent + line for line in others]
    return "\n".join(lines)


def _wrap(text: str, width: int) -> list[str]:
    if len(text) <= width:
        return [text]
    return textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False) or [""]


def _width() -> int:
    return min(os.get_terminal_size(1).columns or 100, 100) if os.isatty(1) else 100
