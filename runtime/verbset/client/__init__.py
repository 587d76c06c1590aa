"""The library surface. All but `stream_bytes` stands behind each generated `Client`."""

from verbset.client.pieces import stream_bytes

__all__ = ["stream_bytes"]
