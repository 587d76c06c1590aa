"""What generated models are built from.

Each piece closes a gap between pydantic and JSON Schema, so that a model accepts exactly what its
published schema accepts.
"""

from pydantic import MISSING

from verbset.fields.constraints import Choice, Format, MultipleOf, Pattern, Schema, Unique
from verbset.fields.model import Model, OpenModel, adapter, default, wire
from verbset.fields.scalars import (
    Bytes,
    Date,
    DateTime,
    Duration,
    Integer,
    Json,
    Number,
    Time,
    Uuid,
)
from verbset.fields.unions import AnyOf, Tagged

__all__ = [
    "MISSING",
    "AnyOf",
    "Bytes",
    "Choice",
    "Date",
    "DateTime",
    "Duration",
    "Format",
    "Integer",
    "Json",
    "Model",
    "MultipleOf",
    "Number",
    "OpenModel",
    "Pattern",
    "Schema",
    "Tagged",
    "Time",
    "Unique",
    "Uuid",
    "adapter",
    "default",
    "wire",
]
