"""The table of commands, and an argparse-dataclass parser for each."""

import inspect
import shlex
from collections.abc import Iterator, Mapping
from typing import Any

from verbset import wire
from verbset.cli import flags as runtime
from verbset.cli.commands import Command
from verbset.cli.flags import Flag, Parser
from verbset.declarations import module_name
from verbset_generator.emit import names, prose, reading, source
from verbset_generator.emit.flags import flags_of
from verbset_generator.emit.rendering import File, render
from verbset_generator.emit.source import Code, after, call, literal
from verbset_generator.model import Cli, Op, Spec

_DEFAULTS = {name: own.default for name, own in inspect.signature(runtime.flag).parameters.items()}
_NAMES_IN_CLASS = ("str", "bool", "flag")


def emit(spec: Spec) -> Iterator[File]:
    commands = {}
    for op in spec.ops_on("cli"):
        assert op.cli is not None
        group = op.group or ("Built in" if op.built_in else "Commands")
        summary = prose.summary(op.description) + (" (deprecated)" if op.deprecated else "")
        command = Command(op.name, summary, group, op.cli.aliases)
        commands[op.cli.name] = source.declaration(command, positional=2)
        yield _parser(spec, op, op.cli)

    table = source.mapping(dict(sorted(commands.items())))
    yield render(
        "cli/__init__.py", "commands", table=after("COMMANDS: dict[str, Command] = ", table)
    )


def _parser(spec: Spec, op: Op, cli: Cli) -> File:
    flags = flags_of(spec, op)
    attributes = names.attributes([*_NAMES_IN_CLASS, *(own.spellings[0] for own in flags)])
    name = f"{names.pascal(op.name)}Flags"
    parser = Parser(
        op=op.name,
        flags=runtime.Flags,
        description=prose.about(op),
        examples=tuple(_example(flags, own.args) for own in op.examples),
        members=reading.other_members(spec, op.args),
        render=cli.render,
        pipes_text=cli.pipes_text,
        ok=cli.ok,
        confirms=op.confirm is not None,
        job=op.job,
    )
    return render(
        f"cli/{module_name(op.name)}.py",
        "parser",
        name=name,
        repeats=any(own.repeats for own in flags),
        fields=[_field(attributes[own.spellings[0]], own) for own in flags],
        parser=after("PARSER = ", source.declaration(parser, flags=name)),
    )


def _field(attribute: str, flag: Flag) -> Code:
    options = flag._asdict()
    spellings = map(literal, options.pop("spellings"))
    given = {name: literal(value) for name, value in options.items() if value != _DEFAULTS[name]}
    annotation = "Sequence[str]" if flag.repeats else "bool" if flag.negation else "str"
    return after(f"{attribute}: {annotation} = ", call("flag", *spellings, **given))


def _example(flags: list[Flag], args: Mapping[str, Any]) -> str:
    """An example's arguments as a person would type them."""
    by_name = {own.path[0]: own for own in flags if len(own.path) == 1}
    words: list[str] = []
    rest = {}
    position = 0
    for name in sorted(args, key=lambda name: _position(by_name.get(name))):
        flag, value = by_name.get(name), args[name]
        if flag is None or value is None or value == []:
            rest[name] = value
        elif flag.negation:
            words.append(flag.spellings[0] if value else flag.negation)
        else:
            texts = [_text(own) for own in (value if flag.repeats else [value])]
            if flag.position == position and not any(own.startswith("-") for own in texts):
                words += texts
                position += 1
            else:
                words += [word for own in texts for word in _given(flag.spellings[0], own)]

    return shlex.join([*words, "--args", wire.dumps(rest)] if rest else words)


def _position(flag: Flag | None) -> float:
    return float("inf") if flag is None or flag.position is None else flag.position


def _text(value: Any) -> str:
    return value if isinstance(value, str) else wire.dumps(value)


def _given(spelling: str, text: str) -> list[str]:
    return [f"{spelling}={text}"] if text.startswith("-") else [spelling, text]
