"""The blocks of a `returns: content` result, which are MCP's own."""

from typing import Annotated, Literal

from verbset.fields import MISSING, AnyOf, Bytes, Json, Model, Number, Tagged, wire

__all__ = ["Audio", "BlobResource", "Block", "Image", "Link", "Resource", "Text", "TextResource"]


class _Part(Model):
    meta: Annotated[dict[str, Json] | MISSING, wire("_meta")] = MISSING


class _Block(_Part):
    annotations: dict[str, Json] | MISSING = MISSING


class Text(_Block):
    type: Literal["text"] = "text"
    text: str


class Image(_Block):
    type: Literal["image"] = "image"
    data: Bytes
    mime_type: Annotated[str, wire("mimeType")]


class Audio(_Block):
    type: Literal["audio"] = "audio"
    data: Bytes
    mime_type: Annotated[str, wire("mimeType")]


class Link(_Block):
    type: Literal["resource_link"] = "resource_link"
    uri: str
    name: str
    title: str | MISSING = MISSING
    description: str | MISSING = MISSING
    mime_type: Annotated[str | MISSING, wire("mimeType")] = MISSING
    size: Number | MISSING = MISSING
    icons: list[dict[str, Json]] | MISSING = MISSING


class TextResource(_Part):
    uri: str
    text: str
    mime_type: Annotated[str | MISSING, wire("mimeType")] = MISSING


class BlobResource(_Part):
    uri: str
    blob: Bytes
    mime_type: Annotated[str | MISSING, wire("mimeType")] = MISSING


class Resource(_Block):
    type: Literal["resource"] = "resource"
    resource: Annotated[TextResource | BlobResource, AnyOf()]


Block = Annotated[
    Text | Image | Audio | Link | Resource,
    Tagged("type", ("text",), ("image",), ("audio",), ("resource_link",), ("resource",)),
]
