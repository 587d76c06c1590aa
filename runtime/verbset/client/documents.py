"""A server's JSON as the Python values that the same call gives in process."""

from importlib import import_module
from typing import Any

from pydantic import TypeAdapter, ValidationError

from verbset.declarations import Application
from verbset.errors import BUILT_IN, OpError, OpFailed
from verbset.fields import Model, OpenModel, adapter, faults

_STANDARD = ("type", "code", "status", "title", "detail")


def typed(reader: TypeAdapter[Any], value: Any) -> Any:
    try:
        return reader.validate_python(value)
    except ValidationError:
        pass

    # A newer server may have added fields. The exact reading goes first, since with further fields
    # allowed an earlier branch of a union can take what was meant for a later one.
    try:
        read = reader.validate_python(value, extra="allow")
    except ValidationError as error:
        detail = faults.of_result(error)
        raise OpFailed(f"The server's answer does not match this client's spec: {detail}") from None

    _drop_added(read)
    return read


def _drop_added(value: Any) -> None:
    """pydantic's `extra="ignore"` would also empty the objects that the spec leaves open."""
    if isinstance(value, Model):
        if not isinstance(value, OpenModel):
            value.model_fields_set.intersection_update(type(value).model_fields)
            value.__pydantic_extra__ = None
        value = vars(value)

    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            _drop_added(item)


def error(app: Application, document: dict[str, Any]) -> OpError:
    kind = _kind(app, document)
    members = {name: value for name, value in document.items() if name not in _STANDARD}
    data = members.get("data")
    if kind.data_type is not None and "data" in members:
        data = typed(adapter(kind.data_type), data)
    return kind(document["detail"], data=data).having(**members)


def is_error(document: Any) -> bool:
    return isinstance(document, dict) and all(name in document for name in _STANDARD)


def _kind(app: Application, document: dict[str, Any]) -> type[OpError]:
    for own in (*vars(import_module(f"{app.package}.errors")).values(), *BUILT_IN.values()):
        is_kind = isinstance(own, type) and issubclass(own, OpError)
        if is_kind and getattr(own, "code", None) == document["code"]:
            return own

    # An error that the server's spec has gained since this client was generated.
    return type("OpError", (OpError,), {key: document[key] for key in ("code", "status", "title")})
