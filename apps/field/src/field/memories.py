"""Facts that never fade, shared by every episode and every process."""

import json
from unicodedata import normalize

from field_api.errors import MemoryNotFound
from field_api.models import Memory

from field.database import Database

_MATCHING = """FROM memories
    WHERE key = coalesce(:key, key)
    AND (:tag IS NULL OR :tag IN (SELECT value FROM json_each(document, '$.tags')))
    AND NOT EXISTS (SELECT 1 FROM json_each(:words) WHERE instr(words, value) = 0)"""


class Memories:
    def __init__(self, database: Database) -> None:
        self._database = database

    def keep(self, memory: Memory) -> None:
        memory.tags = [_joined(tag) for tag in memory.tags]
        words = _folded(" ".join([memory.key, memory.text, *memory.tags]))
        with self._database.transaction() as sql:
            sql.execute(
                "REPLACE INTO memories (key, words, document) VALUES (?, ?, ?)",
                [_joined(memory.key), words, memory.model_dump_json()],
            )

    def find(
        self, query: str = "", key: str | None = None, tag: str | None = None, *, limit: int
    ) -> tuple[int, list[Memory]]:
        """How many match, and the newest of them."""
        words = json.dumps(_folded(query).split())
        key, tag = key and _joined(key), tag and _joined(tag)
        given = {"key": key, "tag": tag, "words": words, "limit": limit}
        with self._database.transaction() as sql:
            (total,) = sql.execute(f"SELECT count(*) {_MATCHING}", given).fetchone()
            rows = sql.execute(
                f"SELECT document {_MATCHING} ORDER BY position DESC LIMIT :limit", given
            )
            return total, [Memory.model_validate_json(document) for (document,) in rows]

    def remove(self, key: str) -> Memory:
        with self._database.transaction() as sql:
            _, found = self.find(key=key, limit=1)
            if not found:
                raise MemoryNotFound("No memory has that key. Recall lists the keys.")

            sql.execute("DELETE FROM memories WHERE key = ?", [_joined(key)])
            return found[0]


def _joined(text: str) -> str:
    """One spelling for an accent, which may come as a character of its own."""
    return normalize("NFC", text)


def _folded(text: str) -> str:
    return _joined(_joined(text).casefold())
