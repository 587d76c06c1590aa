"""Rules for the keywords that constrain a string, a number, an array or a map."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from verbset.fields.constraints import is_multiple
from verbset.fields.formats import FORMATS
from verbset_generator.diff.changes import Change, shown

Constraints = Mapping[str, Any]

# Each bound's keywords, and the sign that makes a greater value a tighter one.
_BOUNDS = (
    (("minimum", "exclusiveMinimum"), 1),
    (("maximum", "exclusiveMaximum"), -1),
    *(((f"min{size}",), 1) for size in ("Length", "Items", "Properties")),
    *(((f"max{size}",), -1) for size in ("Length", "Items", "Properties")),
)


def compare(old: Constraints, new: Constraints, *, whole: bool = False) -> Iterator[Change]:
    """With `whole`, the values are integers, so more than 0 is the same as at least 1."""
    yield from _bounds(old, new, whole)
    yield from _step(old, new, whole)
    yield from _pattern(old, new)
    yield from _format(old, new)
    yield from _uniqueness(old, new)


def _bounds(old: Constraints, new: Constraints, whole: bool) -> Iterator[Change]:
    for keywords, sign in _BOUNDS:
        before, after = (_tightness(own, keywords, sign, whole) for own in (old, new))
        if after > before:
            yield Change("bound_tightened", _said(old, new, *keywords), narrows=True)
        elif after < before:
            yield Change("bound_loosened", _said(old, new, *keywords), widens=True)


def _tightness(
    constraints: Constraints, keywords: tuple[str, ...], sign: int, whole: bool
) -> tuple[float, bool]:
    is_least_size = len(keywords) == 1 and sign > 0
    bounds = [(0 if is_least_size else -math.inf, False)]
    for keyword in constraints.keys() & keywords:
        value, is_exclusive = sign * constraints[keyword], keyword.startswith("exclusive")
        if whole:
            bounds.append((math.floor(value) + 1 if is_exclusive else math.ceil(value), False))
        else:
            bounds.append((value, is_exclusive))
    return max(bounds)


def _step(old: Constraints, new: Constraints, whole: bool) -> Iterator[Change]:
    before, after = (own.get("multipleOf", 1 if whole else None) for own in (old, new))
    narrows, widens = not _keeps_step(before, after), not _keeps_step(after, before)
    if narrows or widens:
        yield Change("step_changed", _said(old, new, "multipleOf"), narrows, widens)


def _keeps_step(own: float | None, other: float | None) -> bool:
    return other is None or (own is not None and is_multiple(own, other))


def _pattern(old: Constraints, new: Constraints) -> Iterator[Change]:
    if old.get("pattern") != new.get("pattern"):
        message = _said(old, new, "pattern")
        yield Change("pattern_changed", message, "pattern" in new, "pattern" in old)


def _format(old: Constraints, new: Constraints) -> Iterator[Change]:
    before, after = (own["format"] if own.get("format") in FORMATS else None for own in (old, new))
    if before != after:
        yield Change("format_changed", _said(old, new, "format"), bool(after), bool(before))


def _uniqueness(old: Constraints, new: Constraints) -> Iterator[Change]:
    before, after = (bool(own.get("uniqueItems")) for own in (old, new))
    if before != after:
        yield Change("uniqueness_changed", _said(old, new, "uniqueItems"), after, before)


def _said(old: Constraints, new: Constraints, *keywords: str) -> str:
    before, after = (
        ", ".join(f"`{keyword}: {shown(own[keyword])}`" for keyword in keywords if keyword in own)
        for own in (old, new)
    )
    if before and after:
        return f"has {after} in place of {before}"
    return f"now has {after}" if after else f"no longer has {before}"
