"""Ranks by rare words. FTS5's own ranking would let text that is denied shift the order."""

import re
import unicodedata
from collections import defaultdict
from math import log2

from assets.api.viewers import Viewer

_MOST_WORDS = 32
_COMMON = re.compile(
    "a|about|an|and|are|as|at|be|by|can|could|did|do|does|for|from|has|have|how|i|if|in|is|it|me|my"
    "|of|on|or|our|s|should|t|that|the|their|there|this|to|us|was|we|were|what|when|where|which"
    "|who|why|will|with|would|you|your"
)


def rank(viewer: Viewer, query: str, matching: str) -> list[int]:
    """`matching` selects the position of each row that has `:word`, and that may be seen."""
    words = dict.fromkeys("".join(map(_letter_or_space, query.lower())).split())
    telling = [word for word in words if not _COMMON.fullmatch(word)]

    scores: defaultdict[int, float] = defaultdict(float)
    for word in telling[:_MOST_WORDS]:
        rows = viewer.rows(matching, word=f'"{word}"')
        for (position,) in rows:
            scores[position] += 1 / log2(1 + len(rows))
    return sorted(scores, key=lambda position: (-scores[position], position))


def _letter_or_space(character: str) -> str:
    """A mark is part of its word: an accent as macOS writes it, or a vowel in Hindi."""
    return character if unicodedata.category(character)[0] in "LMN" else " "
