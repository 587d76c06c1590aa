"""A type's rules in words, for help and for hosts that drop keywords before a model sees them."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from verbset import wire
from verbset.fields.faults import count
from verbset_generator.model import ABSENT, Array, Field, Map, Op, Scalar, Type

_BOUNDS = {
    "minimum": "at least",
    "exclusiveMinimum": "more than",
    "maximum": "at most",
    "exclusiveMaximum": "less than",
    "multipleOf": "a multiple of",
    "pattern": "must match",
    "format": "format",
}
_COUNTED = {"Length": "character", "Items": "item", "Properties": "property"}


def summary(description: str) -> str:
    """The first sentence, on one line."""
    paragraph = " ".join(description.strip().split("\n\n")[0].split())
    return re.split(r"(?<=[a-z)\]`]{2}[.!?]) (?=[A-Z])", paragraph, maxsplit=1)[0]


def rules(type: Type) -> list[str]:
    if not isinstance(type, Scalar | Array | Map):
        return []

    constraints: Mapping[str, Any] = type.constraints
    said = [f"{words} {constraints[key]}" for key, words in _BOUNDS.items() if key in constraints]
    for suffix, noun in _COUNTED.items():
        for prefix, words in (("min", "at least"), ("max", "at most")):
            if prefix + suffix in constraints:
                said.append(f"{words} {count(constraints[prefix + suffix], noun)}")
    return [*said, "no repeats"] if constraints.get("uniqueItems") else said


def fallback(field: Field) -> list[str]:
    """What holds when an argument is not given."""
    said = [f"else the setting {field.setting}"] if field.setting else []
    if field.default is not ABSENT and field.default is not None and not field.secret:
        said.append(f"default {wire.dumps(field.default)}")
    return said


def with_facts(description: str, facts: Iterable[str]) -> str:
    listed = "; ".join(facts)
    return f"{description.strip()} ({listed})".lstrip() if listed else description


def about(op: Op) -> str:
    """An op's description, with what no schema of its arguments says."""
    paragraphs = [op.description.strip()]
    paragraphs += [f"Give exactly one of: {', '.join(names)}." for names in op.exactly_one_of]
    if op.deprecated is not None:
        paragraphs.append(f"Deprecated: {op.deprecated}")
    return "\n\n".join(filter(None, paragraphs))
