"""Follows a value through its published schema, for suggestions and for `lenient`."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from verbset.wire import type_of

Schema = dict[str, Any]


def names_at(path: Sequence[str | int], root: Schema) -> list[str]:
    """The property names that the schema knows at `path`."""
    options = _options([root], root)
    for step in path:
        options = _options(_children(options, step), root)
    return [name for option in options for name in option.get("properties", ())]


def loosen(document: Any, root: Schema) -> Any:
    """Undo what hosts do to arguments: JSON inside a string, and null for absent."""
    return _loosen(document, _options([root], root), root)


def _loosen(value: Any, options: list[Schema], root: Schema) -> Any:
    if isinstance(value, str) and not _admits(options, "string"):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return value

    if not options:
        return value

    if isinstance(value, list):
        items = _options(_children(options, 0), root)
        return [_loosen(item, items, root) for item in value]

    if isinstance(value, dict):
        loosened = {}
        for name, item in value.items():
            own = _options(_children(options, name), root)
            item = _loosen(item, own, root)
            if item is not None or _admits(own, "null"):
                loosened[name] = item
        return loosened

    return value


def _options(schemas: Iterable[Any], root: Schema) -> list[Schema]:
    """Flatten references and unions into the plain schemas that a value may match."""
    options: dict[int, Schema] = {}
    seen = set()
    pending = list(schemas)
    while pending:
        schema = pending.pop()
        if not isinstance(schema, dict) or id(schema) in seen:
            continue

        seen.add(id(schema))
        defined = root.get("$defs", {}).get(schema.get("$ref", "").removeprefix("#/$defs/"))
        branches = [defined] if defined else schema.get("anyOf") or schema.get("oneOf")
        if branches and "properties" not in schema:
            pending += branches
        else:
            options[id(schema)] = schema
    return list(options.values())


def _children(options: list[Schema], step: str | int) -> Iterator[Any]:
    for option in options:
        if isinstance(step, int):
            yield option.get("items")
        else:
            yield option.get("properties", {}).get(step, option.get("additionalProperties"))


def _admits(options: list[Schema], kind: str) -> bool:
    # Where the schema says nothing, nothing is changed.
    return not options or any(kind in _types(option, kind) for option in options)


def _types(option: Schema, otherwise: str) -> list[str]:
    if "enum" in option:
        return [type_of(value) for value in option["enum"]]

    types = option.get("type", otherwise)
    return [types] if isinstance(types, str) else list(types)
