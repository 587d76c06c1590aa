"""ECMAScript patterns respelt for pydantic's engine, whose time is linear in the text.

A backtracking engine can take hours over 100 characters, and the caller chooses the characters.
"""

import re
from collections.abc import Callable

from pydantic_core import SchemaError, SchemaValidator, core_schema

_ATOM = r"\\u[0-9A-Fa-f]{4}|\\x[0-9A-Fa-f]{2}|\\.|."
_TOKEN = re.compile(
    r"(?P<syntax>\(\?:|\((?!\?)|[)|^$*+?]|\{[0-9]+(?:,[0-9]*)?\})"
    r"|(?P<group>\(\?<\w+>)"
    r"|\[(?P<negation>\^?+)(?P<members>(?:\\.|[^\]\\])+)\]"
    rf"|{_ATOM}",
    re.DOTALL,
)
_MEMBER = re.compile(rf"({_ATOM})(?:-({_ATOM}))?", re.DOTALL)

_SPACE = r"\t-\r \xA0\u1680\u2000-\u200A\u2028\u2029\u202F\u205F\u3000\uFEFF"
_SETS = {r"\d": "0-9", r"\w": "0-9A-Za-z_", r"\s": _SPACE}
_OUTSIDE = {".": r"[^\n\r\u2028\u2029]", r"\b": r"(?-u:\b)"}
_CONTROLS = {r"\t": "\t", r"\n": "\n", r"\v": "\v", r"\f": "\f", r"\r": "\r"}


class _NeedsBacktracking(Exception):
    """Lookaround, a back reference, or a spelling too rare to be worth a rule here."""


def matcher(pattern: str) -> Callable[[str], bool] | None:
    try:
        schema = core_schema.str_schema(pattern=_TOKEN.sub(_token, pattern), strict=True)
        return SchemaValidator(schema).isinstance_python
    except (_NeedsBacktracking, SchemaError):
        return None


def _token(found: re.Match[str]) -> str:
    if found["syntax"]:
        return found[0]
    if found["group"]:
        return "(?:"
    if found["members"]:
        return f"[{found['negation']}{_MEMBER.sub(_member, found['members'])}]"
    if found[0] in ("(", "["):
        raise _NeedsBacktracking
    return _OUTSIDE.get(found[0]) or _atom(found[0])


def _member(found: re.Match[str]) -> str:
    ends = [_atom(own) for own in found.groups() if own]
    is_range = not any(own.startswith("[") for own in ends)
    return ("-" if is_range else _atom("-")).join(ends)


def _atom(text: str) -> str:
    if text.lower() in _SETS:
        return f"[{'^' if text.isupper() else ''}{_SETS[text.lower()]}]"
    if len(text) > 2:
        return text

    character = _CONTROLS.get(text, text[-1])
    if len(text) == 2 and character.isalnum():
        raise _NeedsBacktracking
    return rf"\x{{{ord(character):X}}}"
