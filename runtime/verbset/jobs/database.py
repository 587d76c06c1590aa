"""What differs between SQLite and PostgreSQL.

A presence is a lock that a process holds while it runs handlers. The operating system or the
database server frees it when the process dies, so others can tell at once and no clock decides.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable

import sqlalchemy as sa


class Database(ABC):
    url: sa.URL
    schema: str | None = None
    place: str
    """Where it is, for a message. It holds no password."""

    def exists(self) -> bool:
        return True

    @abstractmethod
    def engine(self) -> sa.Engine: ...

    @abstractmethod
    def create(self, engine: sa.Engine) -> None:
        """Make the place for the tables, if it is missing."""

    @abstractmethod
    def take_turn(self, connection: sa.Connection) -> None:
        """Make this transaction the only one that writes, until it ends."""

    @abstractmethod
    def enter(self, presence: str) -> Callable[[], None]:
        """Hold a presence until the function returned is called, from any thread."""

    @abstractmethod
    def is_present(self, connection: sa.Connection, presence: str) -> bool: ...
