"""The OpenAPI 3.1 document."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from verbset_generator.emit import prose, schemas
from verbset_generator.emit.rendering import File, json_file
from verbset_generator.emit.schemas import Schema, Writer
from verbset_generator.model import Object, Op, Route, Spec

_SCHEMAS = "#/components/schemas/"
_PROBLEM = "verbset.Problem"

_TEXT = {"type": "string"}
_FAULT = {"type": "object", "properties": {"pointer": _TEXT, "detail": _TEXT}}
_PROBLEM_SCHEMA = {
    "type": "object",
    "description": "An RFC 9457 problem document.",
    "properties": {
        "type": _TEXT,
        "code": _TEXT,
        "status": {"type": "integer"},
        "title": _TEXT,
        "detail": _TEXT,
        "instance": _TEXT,
        "errors": {"type": "array", "items": _FAULT},
    },
    "required": ["type", "code", "status", "title", "detail"],
}


def emit(spec: Spec) -> Iterator[File]:
    yield json_file("openapi.json", _Document(spec).whole())


class _Document:
    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        # Arguments are closed and results open, so a type that is both is published twice.
        self._inputs = Writer(spec.types, lambda name: f"{_SCHEMAS}{name}-Input")
        self._results = Writer(spec.types, lambda name: _SCHEMAS + name, result=True)

    def whole(self) -> dict[str, Any]:
        spec = self._spec
        paths: dict[str, dict[str, Any]] = {}
        for op in spec.ops_on("http"):
            if op.route is not None:
                operation = self._operation(op, op.route, f"{op.name}-route")
                paths.setdefault(op.route.path, {})[op.route.method.lower()] = operation

            named = Route("POST", f"/ops/{op.name}")
            paths[named.path] = {"post": self._operation(op, named, op.name)}

        components = {f"{name}-Input": own for name, own in self._inputs.definitions().items()}
        components |= {**self._results.definitions(), _PROBLEM: _PROBLEM_SCHEMA}
        return {
            "openapi": "3.1.0",
            "info": {"title": spec.name, "version": spec.version, "description": spec.description},
            "paths": paths,
            "components": {"schemas": dict(sorted(components.items()))},
        }

    def _operation(self, op: Op, route: Route, id: str) -> dict[str, Any]:
        optional = {
            "summary": op.title or prose.summary(op.description),
            "description": prose.about(op),
            "tags": op.group and [op.group],
            "deprecated": op.deprecated is not None,
        }
        return {
            "operationId": id,
            **{key: value for key, value in optional.items() if value},
            **self._request(op, route),
            "responses": {str(route.status): self._success(op, route), **self._failures(op)},
        }

    def _request(self, op: Op, route: Route) -> dict[str, Any]:
        args = schemas.published_args(self._spec, op)
        target = self._spec.resolve(args)
        has_json = route.method not in ("GET", "DELETE") and route.body is None
        request: dict[str, Any] = {}

        if isinstance(target, Object) and (route.variables or not has_json):
            located = [
                own
                for own in target.fields
                if own.name in route.variables or (not has_json and own.name != route.body)
            ]
            request["parameters"] = [
                {
                    "name": own.name,
                    "in": "path" if own.name in route.variables else "query",
                    "required": own.name in route.variables or (own.required and not own.setting),
                    "schema": self._inputs.property(own),
                }
                for own in located
            ]
            args = replace(target, fields=tuple(own for own in target.fields if own not in located))

        if route.body is not None:
            request["requestBody"] = {"content": {"application/octet-stream": {}}}
        elif has_json:
            content = {"application/json": {"schema": self._inputs.schema(args)}}
            request["requestBody"] = {"required": True, "content": content}
        return request

    def _success(self, op: Op, route: Route) -> dict[str, Any]:
        if route.status == 204:
            return {"description": "Done."}

        if op.returns is not None:
            body = {"schema": self._results.schema(op.returns)}
        else:
            body = {} if op.result == "bytes" else {"schema": schemas.output_schema(self._spec, op)}
        return {"description": "The result.", "content": {op.media_type: body}}

    def _failures(self, op: Op) -> dict[str, Any]:
        lines: dict[int, list[str]] = {400: ["`invalid_arguments` or `op_failed`."]}
        for error in (self._spec.errors[code] for code in op.errors):
            lines.setdefault(error.status, []).append(
                f"`{error.code}`: {error.description or error.title}"
            )
        if op.confirm is not None:
            lines.setdefault(428, []).append("`confirmation_required`.")

        responses = {str(status): _problem("\n\n".join(lines[status])) for status in sorted(lines)}
        return {**responses, "default": _problem("Any other error.")}


def _problem(description: str) -> dict[str, Any]:
    schema: Schema = {"$ref": _SCHEMAS + _PROBLEM}
    return {"description": description, "content": {"application/problem+json": {"schema": schema}}}
