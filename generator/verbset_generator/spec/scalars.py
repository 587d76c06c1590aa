"""What an unquoted scalar means in YAML 1.2, where `no`, `12:30` and `2031-03-04` are text."""

import math
import re
from typing import Any

_WORDS = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_NUMBER = re.compile(
    r"(?P<decimal>[-+]?[0-9]+)"
    r"|(?P<prefixed>0o[0-7]+|0x[0-9a-fA-F]+)"
    r"|(?P<float>[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?)"
    r"|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)"
)


def resolve(text: str) -> Any:
    """Raises `ValueError` or `OverflowError` for a number that JSON cannot carry."""
    if text in _WORDS:
        return _WORDS[text]

    found = _NUMBER.fullmatch(text)
    if found is None:
        return text

    if found["decimal"] or found["prefixed"]:
        number: float = int(text, 10 if found["decimal"] else 0)
    else:
        number = float(text)

    if not math.isfinite(number):
        raise ValueError(text)
    return number
