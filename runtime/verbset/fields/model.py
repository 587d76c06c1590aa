"""The base of generated models."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from verbset.fields.scalars import Json

_STRICT = ConfigDict(strict=True, allow_inf_nan=False)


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
    if isinstance(annotation, type) and issubclass(annotation, Model):
        annotation.model_rebuild()
        built: TypeAdapter[Any] = TypeAdapter(annotation)
        built.rebuild()  # It takes `defer_build` from the model.
        return built
    return TypeAdapter(annotation, config=_STRICT)
