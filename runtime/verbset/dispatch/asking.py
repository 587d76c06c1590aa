"""`ctx.ask`: a form for the user, and a checked answer for the handler."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from pydantic import TypeAdapter, ValidationError

from verbset import wire
from verbset.call import Call, Question
from verbset.errors import Declined, Fault, InvalidArguments
from verbset.fields import Schema, faults

ELICIT = "elicitation/create"

_FIELD_TYPES = ("string", "integer", "number", "boolean", "array")
_FORMATS = ("email", "uri", "date", "date-time")
# All that MCP lets a form's field say. Whatever else its type demands is checked in the answer.
_KEYWORDS = {"type", "title", "description", "default", "enum", "format", "items"}
_KEYWORDS |= {"minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"}


async def ask(call: Call, key: str, message: str, form: Any) -> Any:
    if isinstance(form, Mapping):
        as_written: TypeAdapter[Any] = TypeAdapter(Annotated[Any, Schema(dict(form))])
        return _checked(as_written, await elicit(call, key, message, dict(form)))

    adapter = TypeAdapter(form)
    schema = adapter.json_schema()
    is_single = "properties" not in schema
    if is_single:
        schema = {**schema, "properties": {"value": schema}, "required": ["value"]}

    content = await elicit(call, key, message, flatten(schema, schema["properties"]))
    return _checked(adapter, content.get("value") if is_single else content)


async def elicit(call: Call, key: str, message: str, form: Mapping[str, Any]) -> dict[str, Any]:
    """Put a form to the user, and give what they filled in. Raises `Declined`."""
    question = Question(ELICIT, {"message": message, "requestedSchema": form})
    answer = (await call.peer.ask({key: question}))[key]
    if answer.get("action") != "accept":
        raise Declined("The user declined.")

    content = answer.get("content")
    return content if isinstance(content, dict) else {}


def flatten(schema: Mapping[str, Any], names: Iterable[str]) -> dict[str, Any]:
    """Some of an object's properties as a form, which is flat and has no references."""
    fields = {name: _field(schema["properties"][name], schema) for name in names}
    required = [name for name in schema.get("required", ()) if name in fields]
    return {"type": "object", "properties": fields} | ({"required": required} if required else {})


def _field(schema: Mapping[str, Any], root: Mapping[str, Any]) -> dict[str, Any]:
    field = dict(schema)
    branches = [own for own in field.pop("anyOf", ()) if own.get("type") != "null"]
    if len(branches) == 1:
        field = branches[0] | field
    if "$ref" in field:
        field = root["$defs"][field["$ref"].rpartition("/")[2]] | field
    if "const" in field:
        field["enum"] = [field["const"]]
    if field.get("format") not in _FORMATS:
        field.pop("format", None)

    is_list = field.get("type") == "array"
    if is_list:
        field["items"] = _field(field.get("items", {}), root)
    if field.get("type") not in _FIELD_TYPES or (is_list and "enum" not in field["items"]):
        raise TypeError(
            "a form holds only strings, numbers, booleans, choices and lists of choices"
        )
    return {name: own for name, own in field.items() if name in _KEYWORDS and own is not None}


def _checked(adapter: TypeAdapter[Any], answer: Any) -> Any:
    # A list of choices is as deep as a form goes.
    found = wire.faults(answer, 2)
    if not found:
        try:
            return adapter.validate_python(answer)
        except ValidationError as error:
            found = faults.of(error)
    raise InvalidArguments.of(Fault(("answer", *path), detail) for path, detail in found)
