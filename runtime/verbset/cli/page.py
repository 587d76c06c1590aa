"""The layout of a page of help. No spec text passes through a format string."""

import os
from collections.abc import Mapping

from verbset.cli import color
from verbset.cli.safe import printable

Rows = list[tuple[str, str]]

_WIDEST_NAME = 32
_WIDEST_PAGE = 100
_NARROWEST_TEXT = 20


def page(usage: str, about: str, sections: Mapping[str, Rows], closing: str, when: str) -> str:
    """A row with no text is a line of its own, however long. `when` is the value of `--color`."""
    colored = color.wanted(when, 1)
    columns = os.get_terminal_size(1).columns if os.isatty(1) else 0
    width = min(columns or _WIDEST_PAGE, _WIDEST_PAGE)

    names = [name for rows in sections.values() for name, text in rows if text]
    indent = max((len(name) for name in names if len(name) <= _WIDEST_NAME), default=0) + 4

    parts = [f"{color.paint('Usage:', color.BOLD, colored)} {usage}", _prose(about, width)]
    for title, rows in sections.items():
        heading = color.paint(printable(f"{title}:"), color.BOLD, colored)
        lines = [_row(name, text, indent, width, colored) for name, text in rows]
        parts += ["\n".join([heading, *lines])] if rows else []
    parts.append(_prose(closing, width))
    return "\n\n".join(filter(None, parts)) + "\n"


def _prose(text: str, width: int) -> str:
    lines = printable(text).strip().splitlines()
    return "\n".join(line for own in lines for line in _wrap(own, width))


def _row(name: str, text: str, indent: int, width: int, colored: bool) -> str:
    name = printable(name)
    start = f"  {color.paint(name, color.CYAN, colored)}"
    if not text.strip():
        return start

    margin = "\n" + " " * indent
    gap = margin if len(name) > _WIDEST_NAME else " " * (indent - len(name) - 2)
    lines = _wrap(printable(" ".join(text.split())), max(width - indent, _NARROWEST_TEXT))
    return start + gap + margin.join(lines)


def _wrap(text: str, width: int) -> list[str]:
    if len(text) <= width:
        return [text]

    import textwrap

    return textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False) or [""]
