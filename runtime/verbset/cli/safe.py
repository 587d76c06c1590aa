"""Keeps control characters in data from reaching a terminal, which would obey them."""

import re
from typing import Any

_CONTROL = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"


def printable(text: str) -> str:
    """Write each control character as its JSON escape, so that JSON text also stays valid."""
    if text.isprintable():  # Help seldom gets past this, and is spared compiling the pattern.
        return text
    return re.sub(_CONTROL, lambda found: f"\\u{ord(found[0]):04x}", text.replace("\r\n", "\n"))


def printable_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {printable(name): printable_json(item) for name, item in value.items()}
    if isinstance(value, list):
        return [printable_json(item) for item in value]
    return printable(value) if isinstance(value, str) else value
