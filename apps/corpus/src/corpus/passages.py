"""A text as passages, each short enough for a small model to read whole."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from sqlite3 import Connection
from typing import Self

_LONGEST = 900
_BREAKS = ("\n\n", ". ", "。", "\n", " ")

# Where each section starts, and its heading.
Outline = list[tuple[int, str]]


@dataclass(frozen=True)
class Passage:
    hash: str
    offset: int
    title: str
    section: str
    text: str

    @classmethod
    def fetch(cls, sql: Connection, id: int) -> Self:
        query = "SELECT hash, offset, title, section, text FROM passages WHERE id = ?"
        return cls(*sql.execute(query, [id]).fetchone())

    @property
    def heading(self) -> str:
        return self.title if self.section in self.title else f"{self.title}: {self.section}"

    @property
    def in_context(self) -> str:
        """What the models read. A passage alone seldom names its subject."""
        return f"{self.heading}\n{self.text}"

    @property
    def digest(self) -> bytes:
        return hashlib.blake2b(self.in_context.encode(), digest_size=16).digest()


def split(hash: str, title: str, text: str, outline: Outline) -> Iterator[Passage]:
    """No passage crosses a heading, and each is the text at its offset exactly."""
    ends = [start for start, _ in outline[1:]] + [len(text)]
    for (start, section), end in zip(outline, ends, strict=True):
        while start < end:
            piece = text[start : _cut(text, start, end)]
            if piece.strip():
                blank = len(piece) - len(piece.lstrip())
                yield Passage(hash, start + blank, title, section, piece.strip())
            start += len(piece)


def _cut(text: str, start: int, end: int) -> int:
    """The end of the passage at `start`: the strongest break that leaves it at least half full."""
    if end - start <= _LONGEST:
        return end

    for mark in _BREAKS:
        found = text.rfind(mark, start + _LONGEST // 2, start + _LONGEST)
        if found >= 0:
            return found + len(mark)
    return start + _LONGEST
