"""`ctx.ask`: a form for the user, and a checked answer for the handler."""

from collections.abc import Mapping
from typing import Any

from pydantic import TypeAdapter, ValidationError

from verbset.call import Call, Question
from verbset.errors import Declined, InvalidArguments
from verbset.fields import faults


async def ask(call: Call, key: str, message: str, form: Any) -> Any:
    if isinstance(form, Mapping):
        return await _elicit(call, key, message, form)

    adapter = TypeAdapter(form)
    schema = adapter.json_schema()
    is_single = schema.get("type") != "object"
    if is_single:
        schema = {"type": "object", "properties": {"value": schema}, "required": ["value"]}

    content = await _elicit(call, key, message, schema)
    try:
        return adapter.validate_python(content.get("value") if is_single else content)
    except ValidationError as error:
        raise InvalidArguments.of(faults.of(error)) from None


async def _elicit(call: Call, key: str, message: str, schema: Mapping[str, Any]) -> dict[str, Any]:
    params = {"mode": "form", "message": message, "requestedSchema": schema}
    answer = (await call.peer.ask({key: Question("elicitation/create", params)}))[key]
    if answer.get("action") != "accept":
        raise Declined("The user did not answer.")
    return dict(answer.get("content") or {})
