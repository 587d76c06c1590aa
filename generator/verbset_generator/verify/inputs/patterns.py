"""Text that an ECMAScript pattern is likely to match. The caller checks that it does."""

import re
import string
from collections.abc import Iterator
from functools import cache
from random import Random
from typing import NamedTuple

from verbset.fields.constraints import matches

_TOKEN = re.compile(
    r"""(?P<open>\((?:\?(?:<?[=!]|<[^>]*>|[a-z-]*:))?)
      | (?P<repeat>(?:[*+?]|\{\d+(?:,\d*)?\})\??)
      | (?P<nothing>[\^$]|\\[bB1-9]|\\k<[^>]*>)
      | (?P<mark>[|)])
      | \[(?:\\.|[^\]\\])*\] | \\[pPu]\{[^}]*\} | \\u\w{4} | \\x\w\w | \\c\w | \\. | .""",
    re.VERBOSE | re.DOTALL,
)
_LOOKAROUNDS = ("(?=", "(?!", "(?<=", "(?<!")
_ALPHABET = string.ascii_letters + string.digits + string.punctuation + " \t\n\réÉπЖ語😀"
_REPEATS = {"*": (0, None), "+": (1, None), "?": (0, 1)}
_LONGEST = 10_000


class _Piece(NamedTuple):
    body: "str | list[list[_Piece]]"
    """The characters that may stand here, or a group's alternatives."""
    least: int = 1
    most: int | None = 1


def matching(pattern: str, random: Random, stretch: int) -> str:
    """Each repetition runs up to `stretch` times more than it must."""
    return _write(_parsed(pattern), random, stretch)


@cache
def _parsed(pattern: str) -> list[list[_Piece]]:
    return _alternatives(_TOKEN.finditer(pattern))


def _alternatives(tokens: Iterator[re.Match[str]]) -> list[list[_Piece]]:
    alternatives: list[list[_Piece]] = [[]]
    for token in tokens:
        text, pieces = token[0], alternatives[-1]
        if text == ")":
            break

        if text == "|":
            alternatives.append([])
        elif token["open"]:
            group = _alternatives(tokens)
            pieces.append(_Piece("" if text in _LOOKAROUNDS else group))
        elif token["repeat"] and pieces:
            pieces[-1] = _Piece(pieces[-1].body, *_counts(text))
        else:
            pieces.append(_Piece("" if token["nothing"] else _characters(text)))
    return alternatives


def _counts(repeat: str) -> tuple[int, int | None]:
    if repeat[0] in _REPEATS:
        return _REPEATS[repeat[0]]

    numbers = repeat.strip("{}?").split(",")
    return int(numbers[0]), int(numbers[-1]) if numbers[-1] else None


@cache
def _characters(atom: str) -> str:
    """Asking the engine spares a second reading of classes and escapes."""
    if len(atom) == 1 and atom != ".":
        return atom

    escaped = [int(code, 16) for code in re.findall(r"\\(?:u\{?|x)([0-9A-Fa-f]{2,5})", atom)]
    named = "".join(chr(code) for code in escaped if not 0xD800 <= code <= 0xDFFF)
    return "".join(own for own in dict.fromkeys(_ALPHABET + atom + named) if matches(atom, own))


def _write(alternatives: list[list[_Piece]], random: Random, stretch: int) -> str:
    text = ""
    for body, least, most in random.choice(alternatives):
        # A backtracking engine can take for ever to refuse many repetitions of a group.
        count = least + random.randint(0, min(stretch, 3) if isinstance(body, list) else stretch)
        for _ in range(min(count, _LONGEST if most is None else most)):
            if len(text) > _LONGEST:
                break
            if isinstance(body, list):
                text += _write(body, random, stretch)
            elif body:
                text += random.choice(body)
    return text
