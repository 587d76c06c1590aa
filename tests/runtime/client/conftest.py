from tests.runtime.http.servers import depot

__all__ = ["depot"]
