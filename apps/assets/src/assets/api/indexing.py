"""Writes a bundle's knowledge as pieces, each with the sources behind it."""

import json
import re
import sqlite3
import textwrap
from collections.abc import Sequence
from hashlib import sha256

from assets_api.errors import InvalidBundle
from assets_api.models import Bundle

from assets.api.viewers import space_of

_LONGEST_PASSAGE = 1000
_BACKED = "SELECT piece FROM backing WHERE organization = ? AND source = ?"


class Index:
    """One organization's knowledge. What is added takes the place of its namesake."""

    def __init__(self, sql: sqlite3.Connection, organization: str) -> None:
        self._sql = sql
        self._organization = organization

    def add(self, bundle: Bundle) -> int:
        """Give the number of passages."""
        count = sum(self._add_source(own.id, own.title, own.text) for own in bundle.sources)

        for entity in bundle.entities:
            id = self._id("entity", entity.name)
            self._put(id, "entity", entity.name, entity.description, entity.sources)

        for own in bundle.relations:
            ends = [self._entity(own.subject), self._entity(own.object)]
            title = f"{own.subject} {own.predicate} {own.object}"
            self._put(self._id(own.predicate, *ends), "relation", title, title, own.sources, ends)
        return count

    def remove(self, source: str) -> bool:
        key = [self._organization, source]
        self._sql.execute(f"DELETE FROM pieces WHERE id IN ({_BACKED})", key)
        removed = self._sql.execute("DELETE FROM sources WHERE organization = ? AND id = ?", key)
        return removed.rowcount > 0

    def _add_source(self, id: str, title: str, text: str) -> int:
        key = [self._organization, id]
        self._sql.execute(f"DELETE FROM pieces WHERE kind = 'passage' AND id IN ({_BACKED})", key)
        self._sql.execute(
            """INSERT INTO sources VALUES (?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET title = excluded.title""",
            [*key, space_of(id), title],
        )

        passages = dict.fromkeys(
            passage
            for paragraph in re.split(r"\n\s*\n", text)
            for passage in textwrap.wrap(paragraph.strip(), _LONGEST_PASSAGE)
        )
        for passage in passages:
            # Its id comes from its text, so that an old citation never opens other words.
            self._put(self._id("passage", id, passage), "passage", title, passage, [id])
        return len(passages)

    def _put(
        self,
        id: str,
        kind: str,
        title: str,
        text: str,
        sources: Sequence[str],
        ends: Sequence[str | None] = (None, None),
    ) -> None:
        self._sql.execute(
            """INSERT INTO pieces VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET text = excluded.text""",
            [id, self._organization, kind, title, text, *ends],
        )
        self._sql.execute("DELETE FROM backing WHERE piece = ?", [id])
        for source in set(sources):
            try:
                row = [id, self._organization, source]
                self._sql.execute("INSERT INTO backing VALUES (?, ?, ?)", row)
            except sqlite3.IntegrityError:
                raise InvalidBundle(f"{title!r} rests on {source}, which is no source.") from None

    def _entity(self, name: str) -> str:
        id = self._id("entity", name)
        if self._sql.execute("SELECT 1 FROM pieces WHERE id = ?", [id]).fetchone() is None:
            raise InvalidBundle(f"A relation names {name!r}, which is no entity.")
        return id

    def _id(self, *key: str) -> str:
        return sha256(json.dumps([self._organization, *key]).encode()).hexdigest()[:16]
