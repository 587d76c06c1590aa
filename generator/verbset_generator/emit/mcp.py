"""The MCP listing, in the form that the most hosts accept, and the catalog behind it."""

from collections.abc import Iterator
from typing import Any

from verbset.mcp.catalog import Catalog, Tool
from verbset_generator.emit import prose, schemas, source
from verbset_generator.emit.rendering import File, json_file, render
from verbset_generator.model import Field, Map, Named, Object, Op, Spec


def emit(spec: Spec) -> Iterator[File]:
    ops = {op.mcp.tool: op for op in spec.ops_on("mcp") if op.mcp and op.mcp.tool}
    tools = {
        name: source.declaration(Tool(op.name, is_wrapped(spec, op)), positional=1)
        for name, op in ops.items()
    }
    catalog = Catalog(instructions=spec.mcp.instructions, protocol_errors=spec.mcp.protocol_errors)
    declared = source.declaration(catalog, tools=source.mapping(tools))
    yield render(
        "mcp/__init__.py", "catalog", tools=tools, catalog=source.after("CATALOG = ", declared)
    )
    yield json_file("mcp/tools.json", {"tools": [tool(spec, op, name) for name, op in ops.items()]})


def is_wrapped(spec: Spec, op: Op) -> bool:
    """Whether the result may be something other than an object."""
    type = op.returns
    while isinstance(type, Named) and not type.nullable:
        type = spec.types[type.name]
    return type is not None and (type.nullable or not isinstance(type, Object | Map))


def tool(spec: Spec, op: Op, name: str) -> dict[str, Any]:
    listed: dict[str, Any] = {"name": name}
    if op.title:
        listed["title"] = op.title
    if description := prose.about(op):
        listed["description"] = description
    listed["inputSchema"] = {**schemas.input_schema(spec, op, portable=True)}
    listed["inputSchema"].setdefault("properties", {})

    if op.returns is not None:
        returns = Object((Field("result", op.returns),)) if is_wrapped(spec, op) else op.returns
        listed["outputSchema"] = schemas.schema_of(returns, spec.types, result=True)

    hints = {
        "readOnlyHint": op.effect == "read",
        "destructiveHint": op.effect == "destructive",
        "idempotentHint": op.idempotent,
        "openWorldHint": op.open_world,
    }
    return {**listed, "annotations": {key: own for key, own in hints.items() if own is not None}}
