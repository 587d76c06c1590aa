"""Opens a running op's process to `mcp --attach`."""

from typing import TYPE_CHECKING

from verbset.package import lazy

if TYPE_CHECKING:
    from verbset.attach.live import Live
else:
    # Lazy, so that the attaching side imports neither asyncio nor pydantic.
    __getattr__ = lazy(__name__, {"Live": "live"})

__all__ = ["Live"]
