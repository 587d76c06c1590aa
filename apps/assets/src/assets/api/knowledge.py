"""The knowledge that a viewer may see: a piece needs every source behind it."""

import re
from collections.abc import Iterable
from typing import Any

from assets.api.ranking import rank
from assets.api.viewers import GRANTED, Viewer

Evidence = dict[str, Any]

_SOURCES = f"SELECT id FROM sources WHERE {GRANTED}"
_MOST_LINKED = 10


def _is_backed(piece: str) -> str:
    denied = f"SELECT 1 FROM backing WHERE piece = {piece} AND source NOT IN ({_SOURCES})"
    return f"NOT EXISTS ({denied})"


# A relation also needs the entities at both its ends.
_VISIBLE = f"""
    SELECT * FROM pieces WHERE organization = :organization AND {_is_backed("pieces.id")}
    AND {_is_backed("pieces.subject")} AND {_is_backed("pieces.object")}"""


def retrieve(viewer: Viewer, query: str, limit: int) -> list[Evidence]:
    """The best passages, then the entities that they name, then those entities' relations."""
    matching = f"""
        SELECT rowid FROM passage_words(:word)
        WHERE EXISTS ({_VISIBLE} AND position = passage_words.rowid)"""
    passages = [
        passage
        for position in rank(viewer, query, matching)[:limit]
        for passage in _select(viewer, "position = :key", position)
    ]

    from_source = """kind = 'entity' AND id IN (
        SELECT piece FROM backing WHERE organization = :organization AND source = :key)"""
    entities = _first(
        entity
        for passage in passages
        for entity in _select(viewer, from_source, passage["sources"][0]["id"])
        if re.search(rf"(?<!\w){re.escape(entity['title'])}(?!\w)", passage["text"], re.IGNORECASE)
    )
    relations = _first(
        relation
        for entity in entities
        for relation in _select(viewer, "(subject = :key OR object = :key)", entity["citationId"])
    )
    return [*passages, *entities, *relations]


def find(viewer: Viewer, id: str) -> Evidence | None:
    return next(iter(_select(viewer, "id = :key", id)), None)


def behind(viewer: Viewer, id: str) -> set[str]:
    """Every source that a piece needs."""
    rows = viewer.rows(
        """SELECT source FROM pieces JOIN backing ON piece IN (id, subject, object)
        WHERE id = :id""",
        id=id,
    )
    return {row["source"] for row in rows}


def sees(viewer: Viewer, sources: set[str]) -> bool:
    return all(viewer.rows(f"{_SOURCES} AND id = :id", id=source) for source in sources)


def _select(viewer: Viewer, condition: str, key: object) -> list[Evidence]:
    return [
        {
            "citationId": row["id"],
            "kind": row["kind"],
            "title": row["title"],
            "text": row["text"],
            "sources": _sources(viewer, row["id"]),
        }
        for row in viewer.rows(f"{_VISIBLE} AND {condition} ORDER BY position", key=key)
    ]


def _sources(viewer: Viewer, piece: str) -> list[dict[str, str]]:
    rows = viewer.rows(
        """SELECT id, title FROM sources WHERE organization = :organization
        AND id IN (SELECT source FROM backing WHERE piece = :piece) ORDER BY id""",
        piece=piece,
    )
    return [dict(row) for row in rows]


def _first(pieces: Iterable[Evidence]) -> list[Evidence]:
    return list({piece["citationId"]: piece for piece in pieces}.values())[:_MOST_LINKED]
