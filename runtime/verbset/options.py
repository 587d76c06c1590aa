"""The options of commands that are not ops, such as `serve`."""

from collections.abc import Sequence
from typing import TypeVar

from argparse_dataclass import ArgumentParser

Options = TypeVar("Options")


def parse_options(options: type[Options], command: str, argv: Sequence[str]) -> Options:
    """Parse `argv` into a dataclass, whose docstring heads the help."""
    parser = ArgumentParser(options, prog=command, description=options.__doc__, allow_abbrev=False)
    parsed: Options = parser.parse_args(argv)
    return parsed
