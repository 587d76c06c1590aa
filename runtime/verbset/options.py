"""The options of commands that are not ops, such as `serve`."""

from argparse import Action
from collections.abc import Sequence
from typing import Any, TypeVar

from argparse_dataclass import ArgumentParser

Options = TypeVar("Options")


class _Parser(ArgumentParser):  # type: ignore[misc]
    def add_argument(self, *flags: str, **settings: Any) -> Action:
        # Left alone, a flag that takes a list keeps only its last use.
        if settings.get("nargs") == 1:
            settings["action"] = _Repeat
        action: Action = super().add_argument(*flags, **settings)
        return action


class _Repeat(Action):
    def __call__(self, _: Any, parsed: Any, values: Any, flag: str | None = None) -> None:
        earlier = getattr(parsed, self.dest)
        setattr(parsed, self.dest, [*earlier, *values] if isinstance(earlier, list) else values)


def parse_options(options: type[Options], command: str, argv: Sequence[str]) -> Options:
    """Parse `argv` into a dataclass, whose docstring heads the help.

    A list with `"nargs": 1` in its metadata is a flag that may be repeated.
    """
    parser = _Parser(options, prog=command, description=options.__doc__, allow_abbrev=False)
    parsed: Options = parser.parse_args(argv)
    return parsed
