"""The knowledge that a viewer may see: a piece needs every source behind it."""

import json
import re
from collections.abc import Iterable
from hashlib import sha256
from typing import Any

from assets.api.ranking import rank, spaced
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
        if _names(passage, entity["title"])
    )
    relations = _first(
        relation
        for entity in entities
        for relation in _select(viewer, "(subject = :key OR object = :key)", entity["citationId"])
    )
    return [*passages, *entities, *relations]


def find(viewer: Viewer, id: str) -> Evidence | None:
    return next(iter(_select(viewer, "id = :key", id)), None)


def digests(viewer: Viewer, ids: Iterable[str]) -> dict[str, str]:
    """A digest of what each piece says now, for those that the viewer may see."""
    statement = f"{_VISIBLE} AND id IN (SELECT value FROM json_each(:ids))"
    return {
        row["id"]: sha256(json.dumps([row["title"], row["text"]]).encode()).hexdigest()[:16]
        for row in viewer.rows(statement, ids=json.dumps(list(ids)))
    }


def sees(viewer: Viewer, earlier: dict[str, str]) -> bool:
    """Whether the viewer may see each of these pieces, and it still says the same."""
    return digests(viewer, earlier) == earlier


def _names(passage: Evidence, name: str) -> bool:
    text = spaced(f"{passage['title']} {passage['text']}")
    return bool(re.search(rf"(?<!\w){re.escape(spaced(name))}(?!\w)", text, re.IGNORECASE))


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
