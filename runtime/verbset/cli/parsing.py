"""argv to a document of arguments.

Nothing is required or range-checked here, and a flag that the op lacks becomes an argument all
the same: dispatch judges the document, in the words that every surface uses.
"""

import argparse
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import MISSING
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from argparse_dataclass import ArgumentParser

from verbset import text, wire
from verbset.cli.flags import Flag, Flags, Parser
from verbset.declarations import Limits
from verbset.errors import Fault, InvalidArguments, TooLarge

_LONG_FLAG = re.compile(r"--[^\s=]+(?==|$)")
_NEGATIVE_NUMBER = re.compile(r"-\.?\d[\d.eE+-]*$")
_POSITIONALS = " positionals"

Steps = tuple[str, ...]


class Parsed(NamedTuple):
    flags: Flags
    positionals: list[str]
    undeclared: dict[str, str | bool]


class _Switch(argparse.Action):
    """`BooleanOptionalAction` would take an argument named `no_cache` for a negation."""

    def __call__(self, parser: Any, namespace: Any, values: Any, spelling: Any = None) -> None:
        setattr(namespace, self.dest, spelling != self.const)


class _FlagParser(ArgumentParser):  # type: ignore[misc]
    # argparse-dataclass's own override breaks argparse's mixing of flags and positionals.
    parse_known_args = argparse.ArgumentParser.parse_known_args

    def __init__(self, parser: Parser) -> None:
        self._declared = parser.declared
        super().__init__(parser.flags, add_help=False, allow_abbrev=False, usage="")
        self._negative_number_matcher = _NEGATIVE_NUMBER
        if "-h" not in self._option_string_actions:
            self.add_argument("-h", dest="_help", action="store_true", default=MISSING)

    def add_argument(self, *spellings: str, **options: Any) -> Any:
        own = self._declared.get(options.get("dest", ""))
        if own is not None:
            options["default"] = argparse.SUPPRESS
            if own.repeats:
                options["action"] = "append"
            elif own.negation:
                options |= {"action": _Switch, "nargs": 0, "const": own.negation}
                spellings = (*spellings, own.negation)
        return super().add_argument(*spellings, **options)

    def error(self, message: str) -> NoReturn:
        if found := re.match(r"argument (\S+): expected one argument", message):
            name = found[1].split("/")[0]
            message = f"{name} needs a value; if it starts with a dash, write {name}=-VALUE"
        # argparse quotes what it refuses, and that may be a secret.
        _refuse((), re.sub(r" '.*", "", message) if "explicit argument" in message else message)


def parse(parser: Parser, argv: Sequence[str]) -> Parsed:
    split = argv.index("--") if "--" in argv else len(argv)
    argv, literal = argv[:split], argv[split + 1 :]

    reader = _FlagParser(parser)
    reader.add_argument(_POSITIONALS, nargs="*")
    spellings = {found[0] for word in argv if (found := _LONG_FLAG.match(word))}
    for spelling in sorted(spellings - reader._option_string_actions.keys()):
        reader.add_argument(spelling, dest=spelling, nargs="?", const=True)

    try:
        namespace, stray = reader.parse_known_intermixed_args(argv)
    except InvalidArguments as error:
        raise _with_value_hint(error, parser, argv) from None
    if stray:
        _refuse((), f"{stray[0][:2]} is not a flag; put -- before a value that starts with a dash")

    given = {name: value for name, value in vars(namespace).items() if value is not MISSING}
    positionals = [*given.pop(_POSITIONALS), *literal]
    undeclared = {name[2:]: given.pop(name) for name in sorted(spellings) if name in given}
    return Parsed(parser.flags(**given), positionals, undeclared)


def _with_value_hint(error: InvalidArguments, parser: Parser, argv: Sequence[str]) -> Exception:
    """Put the word that was taken for a flag into the hint, unless it may be a secret."""
    for own in parser.declared.values():
        name = own.spellings[0]
        if f"{name}=-VALUE" in error.detail and own.shows != "SECRET":
            values = [after for word, after in pairwise(argv) if word in own.spellings]
            if values and re.fullmatch(r"-[^-].{0,40}", values[-1]):
                detail = error.members["errors"][0]["detail"].replace("-VALUE", values[-1])
                return InvalidArguments.of([Fault((), detail)])
    return error


def document(parser: Parser, parsed: Parsed, limits: Limits) -> Any:
    arguments: Any = {}
    if source := parsed.flags._args:
        data = _contents(source, (), limits) if source == "-" or source[0] == "@" else source
        arguments = wire.decode_arguments(data, limits.nesting)

    # Shorter paths first, so that `--owner.name` refines `--owner` in either order.
    for path, value in sorted(_values(parser, parsed, limits), key=lambda pair: len(pair[0])):
        holder = arguments
        for step in path[:-1]:
            if isinstance(holder, dict) and holder.get(step) is None:
                holder[step] = {}
            holder = holder[step] if isinstance(holder, dict) else None
        if isinstance(holder, dict):
            holder[path[-1]] = value
    return arguments


def _values(parser: Parser, parsed: Parsed, limits: Limits) -> Iterator[tuple[Steps, Any]]:
    declared = parser.declared
    given = {name: getattr(parsed.flags, name) for name in declared}

    remaining = list(parsed.positionals)
    positions = {own.position: name for name, own in declared.items() if own.position is not None}
    for _, name in sorted(positions.items()):
        if remaining and declared[name].repeats:
            given[name], remaining = [*remaining, *(given[name] or ())], []
        elif remaining and given[name] is None:
            given[name] = remaining.pop(0)
    if remaining:
        _refuse((), f"has {len(remaining)} more than this command takes; quote a value with spaces")

    for name, value in given.items():
        if value is not None:
            yield declared[name].path, _read(declared[name], value, limits)

    for spelling, value in parsed.undeclared.items():
        path, reads = _place(spelling, parser)
        yield path, value if value is True else text.read(str(value), reads)


def _read(own: Flag, value: Any, limits: Limits) -> Any:
    if own.reads == "bytes":
        if own.repeats:
            return [_read_bytes(item, own.path, limits) for item in value]
        return _read_bytes(value, own.path, limits)

    if own.repeats:
        return text.read_each(value, own.reads)
    return value if isinstance(value, bool) else text.read(value, own.reads)


def _read_bytes(value: str, path: Steps, limits: Limits) -> str:
    from base64 import b64encode

    if not value.startswith("@"):
        return value
    return b64encode(_contents("-" if value == "@-" else value, path, limits)).decode()


def _place(spelling: str, parser: Parser) -> tuple[Steps, str]:
    """Where an undeclared flag points: under the longest declared flag that it extends."""
    owners = [
        own for own in parser.declared.values() if spelling.startswith(f"{own.spellings[0][2:]}.")
    ]
    if not owners:
        return tuple(spelling.split(".")), parser.members

    owner = max(owners, key=lambda own: len(own.path))
    rest = spelling[len(owner.spellings[0]) - 1 :]
    steps = rest.split(".") if "object" in owner.members else [rest]
    return (*owner.path, *steps), owner.members if len(steps) == 1 else text.ANY


def _contents(source: str, path: Steps, limits: Limits) -> bytes:
    try:
        with (
            sys.stdin.buffer if source == "-" else Path(source[1:]).expanduser().open("rb") as file
        ):
            data = file.read(limits.request_bytes + 1)
    except OSError as error:
        _refuse(path, f"cannot read {source[1:]}: {error.strerror}")

    if len(data) > limits.request_bytes:
        raise TooLarge.request(limits.request_bytes)
    return data


def _refuse(path: Steps, detail: str) -> NoReturn:
    raise InvalidArguments.of([Fault(path, detail)])
