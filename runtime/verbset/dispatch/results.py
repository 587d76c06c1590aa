"""Holds a handler's result to the op's `returns`."""

from typing import Any

import pydantic_core
from pydantic import TypeAdapter, ValidationError

from verbset.call import Result
from verbset.dispatch.loaded import LoadedOp
from verbset.fields import faults


class BrokenResult(Exception):
    """A handler gave something that the spec does not describe."""


def check(op: LoadedOp, value: Any) -> Result:
    declared = op.declared
    match declared.result:
        case "json" | "content":
            value = to_json(op.returns, value)
            # A lone surrogate fails here, as in text, and not in a strict client's parser.
            return Result(value, declared.result, declared.media_type, pydantic_core.to_json(value))
        case "nothing" if value is None or value == {}:
            value = {}
        case "text" if isinstance(value, str):
            value.encode()  # A lone surrogate fails here, not half-way through a reply.
        case "bytes" if isinstance(value, bytes):
            pass
        case kind:
            raise BrokenResult(f"the op returns {kind}; its handler gave {type(value).__name__}")
    return Result(value, declared.result, declared.media_type)


def to_json(adapter: TypeAdapter[Any], value: Any) -> Any:
    try:
        checked = adapter.validator.validate_python(value)
    except ValidationError as error:
        # pydantic's own message would copy the values into the log.
        detail = faults.of_result(error)
        raise BrokenResult(f"the handler's value does not match the spec: {detail}") from None
    return adapter.serializer.to_python(checked, mode="json", by_alias=True, warnings=False)
