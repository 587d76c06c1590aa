"""Python values to the JSON values that they stand for, without judging them."""

from datetime import date, time, timedelta
from typing import Any
from uuid import UUID

from pydantic import MISSING, BaseModel

from verbset.fields.formats import write_duration
from verbset.fields.scalars import write_bytes, write_moment


def to_plain(value: Any) -> Any:
    """What has no JSON form is left as it is, for validation to refuse in its place."""
    match value:
        case BaseModel():
            fields = type(value).model_fields
            declared = {
                field.serialization_alias or name: getattr(value, name, MISSING)
                for name, field in fields.items()
            }
            return to_plain(declared | (value.model_extra or {}))
        case dict():
            return {name: to_plain(item) for name, item in value.items() if item is not MISSING}
        case list() | tuple():
            return [to_plain(item) for item in value]
        case date() | time():
            return write_moment(value)
        case timedelta():
            return write_duration(value)
        case UUID():
            return str(value)
        case bytes():
            return write_bytes(value)
    return value
