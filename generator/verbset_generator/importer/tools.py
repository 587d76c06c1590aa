"""Makes an op of each tool, and a spec of the ops."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from verbset_generator.emit import names
from verbset_generator.importer import logic, naming, references
from verbset_generator.importer.folding import Folder, Type
from verbset_generator.subschemas import Steps

_RESERVED_COMMANDS = ("serve", "mcp")
_KEPT = {"name", "title", "description", "inputSchema", "outputSchema", "annotations"}
_BODIES = ("properties", "anyOf", "oneOf", "jsonSchema")
_HINTS = {"idempotentHint": "idempotent", "openWorldHint": "open_world"}


class Change(NamedTuple):
    tool: str
    pointer: str
    """Where in the tool, as a JSON Pointer."""
    change: str


class Imported(NamedTuple):
    spec: dict[str, Any]
    changes: list[Change]
    untyped: list[str]
    """The tools whose arguments need `jsonSchema`."""


def convert(tools: list[dict[str, Any]], name: str) -> Imported:
    op_names = naming.op_names(tool["name"] for tool in tools)
    types = naming.TypeTable(op_names.values())
    changes: list[Change] = []
    ops = {
        op_names[tool["name"]]: _Tool(tool, op_names[tool["name"]], types, changes).op()
        for tool in tools
    }

    spec = {
        "verbset": 1,
        "name": name,
        "version": "0.1.0",
        "handlers": f"{re.sub(r'[^a-z0-9]+', '_', name.lower())}.handlers",
        "types": {own: _short(type) for own, type in sorted(types.definitions.items())},
        "ops": ops,
    }
    untyped = [tool for tool, own in op_names.items() if _needs_raw(ops[own], spec["types"])]
    return Imported(spec, list(dict.fromkeys(changes)), untyped)


class _Tool:
    def __init__(
        self, tool: dict[str, Any], name: str, types: naming.TypeTable, changes: list[Change]
    ) -> None:
        self._tool = tool
        self._name = name
        self._types = types
        self._changes = changes
        annotations = tool.get("annotations")
        self._hints = annotations if isinstance(annotations, dict) else {}

    def op(self) -> dict[str, Any]:
        tool = self._tool
        texts = {
            "title": tool.get("title") or self._hints.get("title"),
            "description": tool.get("description"),
        }
        op: dict[str, Any] = {
            key: own for key, own in texts.items() if own and isinstance(own, str)
        }
        op |= {"reach": "public", "effect": self._effect()}
        op |= {
            key: self._hints[hint]
            for hint, key in _HINTS.items()
            if isinstance(self._hints.get(hint), bool)
        }
        op |= self._arguments() | {"returns": self._returns()} | self._bindings()
        self._report_dropped()
        return op

    def _effect(self) -> str:
        if self._hints.get("readOnlyHint") is True:
            if self._hints.get("destructiveHint") is True:
                self._report(("annotations",), (), "dropped destructiveHint from a read-only tool")
            return "read"
        if self._hints.get("destructiveHint") is False:
            return "write"
        if self._hints.get("destructiveHint") is not True:
            self._report((), (), "wrote effect: destructive, which MCP assumes without a hint")
        return "destructive"

    def _arguments(self) -> dict[str, Any]:
        schema, rule = _without_alternatives(self._tool["inputSchema"])
        if rule:
            self._report(("inputSchema",), (), "wrote oneOf as exactly_one_of")

        folded = self._fold("inputSchema", schema)
        if rule and "properties" not in folded:
            folded, rule = self._fold("inputSchema", self._tool["inputSchema"]), []

        given = {"exactly_one_of": [rule]} if rule else {}
        if folded.keys() != {"properties"}:
            return {"input": _short(folded)} | given
        return {"args": _short(folded)["properties"]} | given if folded["properties"] else {}

    def _returns(self) -> Any:
        schema = self._tool.get("outputSchema")
        return _short(self._fold("outputSchema", schema)) if isinstance(schema, dict) else "content"

    def _fold(self, side: str, schema: dict[str, Any]) -> Type:
        report = partial(self._report, (side,))
        try:
            document = references.flatten(schema, report)
        except references.Tangled as reason:
            report((), f"kept whole as jsonSchema, since {reason}")
            return {"jsonSchema": schema}

        folder = Folder(document, self._types, self._name, report)
        if side == "inputSchema":
            return folder.fold_arguments(document.root)
        return folder.fold(document.root, ())

    def _bindings(self) -> dict[str, Any]:
        bindings = {}
        if (command := names.kebab(self._name)) in _RESERVED_COMMANDS:
            bindings["cli"] = {"name": f"{command}-tool"}
            self._report((), (), f"named its command {command}-tool, since {command} is reserved")
        if self._name != self._tool["name"]:
            bindings["mcp"] = {"name": self._tool["name"]}
            self._report((), (), "gave the op a Python name, and kept the tool's in mcp.name")
        return bindings

    def _report_dropped(self) -> None:
        known = {"title", "readOnlyHint", "destructiveHint", *_HINTS}
        for at, given, kept in ((), self._tool, _KEPT), (("annotations",), self._hints, known):
            for key, value in given.items():
                if key not in kept and value is not None:
                    self._report(at, (), f"dropped {key}, which a spec has no place for")

        if self._tool.get("title") and self._hints.get("title") not in (None, self._tool["title"]):
            self._report(("annotations",), (), "dropped title, since the tool has its own")

    def _report(self, start: Steps, at: Steps, change: str) -> None:
        steps = (str(step).replace("~", "~0").replace("/", "~1") for step in start + at)
        self._changes.append(Change(self._tool["name"], "/".join(["", *steps]), change))


def _without_alternatives(schema: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """Take out a `oneOf` whose branches each require one of the optional properties."""
    branches, properties = schema.get("oneOf"), schema.get("properties")
    if not isinstance(branches, list) or not isinstance(properties, dict):
        return schema, []

    rule = []
    for branch in branches:
        match logic.assertions(branch) if isinstance(branch, dict) else None:
            case {"required": [str(name)], **others} if not others and name in properties:
                rule.append(name)

    def is_optional(name: str) -> bool:
        own, required = properties[name], schema.get("required")
        has_default = isinstance(own, dict) and ("default" in own or "$ref" in own)
        return not has_default and not (isinstance(required, list) and name in required)

    if not 1 < len(branches) == len(set(rule)) or not all(map(is_optional, rule)):
        return schema, []
    return {key: value for key, value in schema.items() if key != "oneOf"}, rule


def _short(type: Type) -> Any:
    """A type with the spec's shortcuts: a bare name stands for `{type: name}`."""
    if type.keys() == {"type"}:
        return type["type"]

    short = dict(type)
    for key, value in type.items():
        if key == "properties":
            short[key] = {name: _short(own) for name, own in value.items()}
        elif key in ("anyOf", "oneOf"):
            short[key] = [_short(own) for own in value]
        elif key in ("items", "additionalProperties") and isinstance(value, dict):
            short[key] = _short(value)

    # What is said of the whole reads best before a long body.
    return dict(sorted(short.items(), key=lambda item: item[0] in _BODIES))


def _needs_raw(op: dict[str, Any], types: Any) -> bool:
    pending, seen = [op.get("input"), *op.get("args", {}).values()], set()
    while pending:
        type = pending.pop()
        if isinstance(type, str) and type in types and type not in seen:
            seen.add(type)
            pending.append(types[type])
        elif isinstance(type, dict):
            if "jsonSchema" in type:
                return True
            pending += _inside(type)
    return False


def _inside(type: Type) -> Iterator[Any]:
    yield from (type.get(key) for key in ("type", "items", "additionalProperties"))
    yield from type.get("properties", {}).values()
    yield from type.get("anyOf") or type.get("oneOf") or ()
