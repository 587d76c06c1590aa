"""The library surface: the base of each generated `Client`, and `stream_bytes`."""

from verbset.client.base import BaseClient
from verbset.client.pieces import stream_bytes

__all__ = ["BaseClient", "stream_bytes"]
