"""Keeps recursive alternatives from judging the same value again at every level.

Two alternatives that both descend into a value double the work with each level of nesting, so a
document of 40 levels would never be answered.
"""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, TypeVar

Verdict = TypeVar("Verdict")

_VERDICTS: ContextVar[dict[tuple[int, int], Any]] = ContextVar("verdicts")


def once(rule: object, value: Any, judge: Callable[[Any], Verdict]) -> Verdict:
    """`judge(value)`, remembered for `rule` until the outermost such call returns."""
    if not isinstance(value, dict | list):
        return judge(value)

    verdicts = _VERDICTS.get(None)
    if verdicts is None:
        token = _VERDICTS.set({})
        try:
            return judge(value)
        finally:
            _VERDICTS.reset(token)

    key = id(rule), id(value)
    if key not in verdicts:
        # Holding the value keeps its id from passing to another.
        verdicts[key] = judge(value), value
    verdict: Verdict = verdicts[key][0]
    return verdict
