"""A source's Markdown as passages, which keep their lines and are titled by their headings."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt

_LONGEST = 1000
_LONGEST_HEADING = 200
# Made a paragraph, since its closing line would underline it as a heading.
_FRONT_MATTER = re.compile(r"\A---\n([\w-]+:.*?\n)---$", re.DOTALL | re.MULTILINE)
_BREAKS = ("\n\n", "\n", ". ", "。", " ")


class Passage(NamedTuple):
    title: str
    text: str


class _Block(NamedTuple):
    text: str
    level: int
    """That of a heading, or else 0."""


def split(title: str, text: str) -> Iterator[Passage]:
    headings: list[_Block] = []
    for block, following in pairwise([*_blocks(text), _Block("", level=1)]):
        if block.level:
            headings = [own for own in headings if own.level < block.level]

        # A heading with nothing beneath it would title no passage, so it is one.
        if block.level and not 0 < following.level <= block.level:
            headings.append(block)
        else:
            whole_title = ": ".join(dict.fromkeys([title, *(own.text for own in headings)]))
            yield from (Passage(whole_title, piece) for piece in _pieces(block.text))


def _blocks(text: str) -> list[_Block]:
    """Headings and paragraphs. A list, a quote or code stays with the paragraph before it."""
    text = _FRONT_MATTER.sub(r"\1\n", re.sub(r"\r\n?", "\n", text))
    lines = text.split("\n")
    tokens = MarkdownIt("commonmark", {"inline_definitions": True}).parse(text)

    blocks: list[_Block] = []
    lead = None
    for position, token in enumerate(tokens):
        if token.level or token.map is None or token.type == "hr":
            continue

        start, end = token.map
        if token.type == "heading_open" and len(tokens[position + 1].content) <= _LONGEST_HEADING:
            blocks.append(_Block(tokens[position + 1].content, int(token.tag[1])))
        elif token.type == "paragraph_open" or lead is None:
            blocks.append(_Block("\n".join(lines[start:end]), 0))
        else:
            blocks[-1] = _Block("\n".join(lines[lead:end]), 0)
        lead = start if token.type == "paragraph_open" else None
    return blocks


def _pieces(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = _cut(text, start)
        if piece := text[start:end].lstrip("\n").rstrip():
            yield piece
        start = end


def _cut(text: str, start: int) -> int:
    """The end of the piece at `start`: the strongest break that leaves it at least half full."""
    end = start + _LONGEST
    if end < len(text):
        for mark in _BREAKS:
            if (found := text.rfind(mark, start + _LONGEST // 2, end)) >= 0:
                return found + len(mark)
    return end
