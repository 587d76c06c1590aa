"""What the file system refuses, as a failure that the user can act on."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from verbset import OpFailed


@contextmanager
def writing(target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OpFailed(f"Cannot write {target}: {error.strerror}.") from None
