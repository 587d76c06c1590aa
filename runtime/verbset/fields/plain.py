"""Python values to the JSON values that they stand for, without judging them."""

from datetime import date, time, timedelta
from functools import cache
from typing import Any
from uuid import UUID

from pydantic import MISSING, BaseModel

from verbset.fields.formats import write_duration
from verbset.fields.scalars import write_bytes, write_moment


def to_plain(value: Any, *, keep_models: bool = False) -> Any:
    """What has no JSON form is left as it is, for validation to refuse in its place."""
    match value:
        case BaseModel() if keep_models:
            _wire_names(type(value))  # This builds it, so that it can write itself.
        case BaseModel():
            return to_plain(properties(value))
        case dict():
            return {
                name: to_plain(item, keep_models=keep_models)
                for name, item in value.items()
                if item is not MISSING
            }
        case list() | tuple():
            return [to_plain(item, keep_models=keep_models) for item in value]
        case date() | time():
            return write_moment(value)
        case timedelta():
            return write_duration(value)
        case UUID():
            return str(value)
        case bytes():
            return write_bytes(value)
    return value


def properties(model: BaseModel) -> dict[str, Any]:
    """A model's values, by their names on the wire."""
    names = _wire_names(type(model)).items()
    declared = {name: getattr(model, attribute, MISSING) for attribute, name in names}
    return declared | (model.model_extra or {})


@cache
def _wire_names(model: type[BaseModel]) -> dict[str, str]:
    # Until a recursive model is built by itself, its fields have lost their aliases.
    model.model_rebuild()
    aliases = {name: own.serialization_alias for name, own in model.model_fields.items()}
    return {name: name if alias is None else alias for name, alias in aliases.items()}
