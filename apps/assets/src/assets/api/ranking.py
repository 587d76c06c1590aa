"""Ranks by rare words. FTS5's own ranking would let text that is denied shift the order."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from math import log2

from assets.api.viewers import Viewer

_MOST_WORDS = 64
# Kana, Han and Hangul. FTS5 would take a whole clause of them for one word, so each character is
# indexed as a word, and a query asks for neighbouring pairs.
_UNSPACED = re.compile("([\u3005\u3041-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff]+)")
_COMMON = re.compile(
    "a|about|an|and|are|as|at|be|by|can|could|did|do|does|for|from|has|have|how|i|if|in|is|it|me|my"
    "|of|on|or|our|s|should|t|that|the|their|there|this|to|us|was|we|were|what|when|where|which"
    "|who|why|will|with|would|you|your"
)


def rank(viewer: Viewer, query: str, matching: str) -> list[int]:
    """`matching` selects the position of each row that has `:word`, and that may be seen."""
    telling = [word for word in dict.fromkeys(_words(query)) if not _COMMON.fullmatch(word)]

    scores: defaultdict[int, float] = defaultdict(float)
    for word in telling[:_MOST_WORDS]:
        rows = viewer.rows(matching, word=f'"{word}"')
        for (position,) in rows:
            scores[position] += 1 / log2(1 + len(rows))
    return sorted(scores, key=lambda position: (-scores[position], position))


def spaced(text: str) -> str:
    """A text as it is indexed."""
    return " ".join(_UNSPACED.sub(lambda run: f" {' '.join(run[0])} ", _normal(text)).split())


def _normal(text: str) -> str:
    """NFKC would spell a trade mark's sign as letters of its word."""
    return unicodedata.normalize("NFKC", re.sub("[™℠]", " ", text))


def _words(query: str) -> Iterator[str]:
    letters = "".join(map(_letter_or_space, _normal(query).lower()))
    for piece in _UNSPACED.split(letters):
        if len(piece) > 1 and _UNSPACED.fullmatch(piece):
            yield from map(" ".join, pairwise(piece))
        else:
            yield from piece.split()


def _letter_or_space(character: str) -> str:
    """A mark is part of its word: an accent as macOS writes it, or a vowel in Hindi."""
    return character if unicodedata.category(character)[0] in "LMN" else " "
