from tests.runtime.http.servers import carrier, depot

__all__ = ["carrier", "depot"]
