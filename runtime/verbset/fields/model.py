"""The base of generated models."""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from threading import RLock
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from verbset.fields.scalars import Json

Built = TypeVar("Built")

_STRICT = ConfigDict(strict=True, allow_inf_nan=False)
_MOST_FRAMES = 15_000
_RAISING = RLock()


class Model(BaseModel):
    """A closed object. Python code builds it by attribute names; the wire uses the spec's."""

    model_config = ConfigDict(
        strict=True,
        allow_inf_nan=False,
        extra="forbid",
        validate_by_name=True,
        serialize_by_alias=True,
        # A result is checked when it is returned, whatever was done to it since it was built.
        revalidate_instances="always",
        hide_input_in_errors=True,
        protected_namespaces=(),
        # A module of handlers imports every model; only those of called ops are built.
        defer_build=True,
    )

    def __init_subclass__(cls, **options: Any) -> None:
        # An open model assigns this for type checkers. Left here, it would hide pydantic's slot,
        # and a model that a handler returns would have its further properties as one more.
        with suppress(AttributeError):
            del cls.__pydantic_extra__
        super().__init_subclass__(**options)

    @classmethod
    def model_rebuild(cls, **options: Any) -> bool | None:
        return _with_stack(partial(super().model_rebuild, **options))


class OpenModel(Model):
    """An object that keeps further properties, in `model_extra`."""

    model_config = ConfigDict(extra="allow")

    __pydantic_extra__: dict[str, Json] = Field(init=False)


def wire(name: str) -> Any:
    """Give a field a name on the wire that differs from its attribute."""
    return Field(validation_alias=name, serialization_alias=name)


def default(value: Any) -> Any:
    """A default as the spec writes it, which becomes a fresh Python value for each call."""
    return Field(default=value, validate_default=True)


def adapter(annotation: Any) -> TypeAdapter[Any]:
    return _with_stack(partial(_adapter, annotation))


def _adapter(annotation: Any) -> TypeAdapter[Any]:
    if isinstance(annotation, type) and issubclass(annotation, Model):
        annotation.model_rebuild()
        built: TypeAdapter[Any] = TypeAdapter(annotation)
        built.rebuild()  # It takes `defer_build` from the model.
        return built
    return TypeAdapter(annotation, config=_STRICT)


def _with_stack(build: Callable[[], Built]) -> Built:
    """pydantic takes some 30 frames for each model on a way, and a large API has long ways."""
    try:
        return build()
    except RecursionError:
        pass

    with _RAISING:
        usual = sys.getrecursionlimit()
        sys.setrecursionlimit(max(usual, _MOST_FRAMES))
        try:
            return build()
        finally:
            sys.setrecursionlimit(usual)
