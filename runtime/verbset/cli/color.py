"""Whether to use colour, and the little that help and errors need, without loading rich."""

import os
import re

from verbset.cli.safe import printable

BOLD = "1"
CYAN = "36"
RED = "1;31"


def wanted(when: str, descriptor: int) -> bool:
    """`when` is the value of `--color`."""
    if when != "auto":
        return when == "always"

    refused = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return os.isatty(descriptor) and not refused


def paint(text: str, style: str, colored: bool) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if colored else text


def only_styles(rendering: str, colored: bool) -> str:
    """Keep or drop a renderer's own colours, and escape any other control character."""
    parts = re.split(r"(\x1b\[[\d;]*m)", rendering)
    parts[::2] = map(printable, parts[::2])
    return "".join(parts if colored else parts[::2])
