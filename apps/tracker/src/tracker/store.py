"""Issues in SQLite, with a full-text index of their titles."""

import json
import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Lock
from typing import Any
from unicodedata import category, normalize

from platformdirs import user_data_path
from tracker_api.models import Issue

from verbset import OpFailed

FORMAT = 1

_TABLES = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS issues (
    id INTEGER PRIMARY KEY AUTOINCREMENT, -- The number of a deleted issue is never given again.
    fields TEXT NOT NULL,
    title TEXT AS (json_extract(fields, '$.title'))
);
CREATE VIRTUAL TABLE IF NOT EXISTS titles USING fts5(title, content=issues, content_rowid=id);
CREATE TRIGGER IF NOT EXISTS added AFTER INSERT ON issues BEGIN
    INSERT INTO titles (rowid, title) VALUES (new.id, new.title);
END;
CREATE TRIGGER IF NOT EXISTS changed AFTER UPDATE ON issues BEGIN
    INSERT INTO titles (titles, rowid, title) VALUES ('delete', old.id, old.title);
    INSERT INTO titles (rowid, title) VALUES (new.id, new.title);
END;
CREATE TRIGGER IF NOT EXISTS removed AFTER DELETE ON issues BEGIN
    INSERT INTO titles (titles, rowid, title) VALUES ('delete', old.id, old.title);
END;
PRAGMA user_version = {FORMAT};
COMMIT;
"""

_FILTERS = {
    "after": "id > ?",
    "state": "json_extract(fields, '$.state') = ?",
    "label": "? IN (SELECT value FROM json_each(fields, '$.labels'))",
    "search": "id IN (SELECT rowid FROM titles WHERE titles MATCH ?)",
}


class Store:
    """Each method is one statement, so threads and processes can share the database."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._lock = Lock()

    def add(self, fields: Mapping[str, Any]) -> Issue:
        stored = json.dumps({"state": "open", **fields})
        return self._issues("INSERT INTO issues (fields) VALUES (?) RETURNING *", [stored])[0]

    def get(self, number: int) -> Issue | None:
        return self._issue("SELECT * FROM issues WHERE id = ?", [number])

    def find(self, *, limit: int, **filters: Any) -> list[Issue]:
        if "search" in filters:
            filters["search"] = _words(filters["search"])
        wanted = " AND ".join(["true", *(_FILTERS[name] for name in filters)])
        query = f"SELECT * FROM issues WHERE {wanted} ORDER BY id LIMIT ?"
        return self._issues(query, [*filters.values(), limit])

    def change(self, number: int, changes: Mapping[str, Any]) -> Issue | None:
        """Replace the given fields; `None` removes one."""
        # Cleared first, or a new assignee would be merged with the old one and keep their email.
        patches = [json.dumps(dict.fromkeys(changes)), json.dumps(changes)]
        fields = "json_patch(json_patch(fields, ?), ?)"
        query = f"UPDATE issues SET fields = {fields} WHERE id = ? RETURNING *"
        return self._issue(query, [*patches, number])

    def remove(self, number: int) -> Issue | None:
        return self._issue("DELETE FROM issues WHERE id = ? RETURNING *", [number])

    def count(self) -> int:
        return int(self._run("SELECT count(*) FROM issues")[0][0])

    def reindex(self) -> None:
        self._run("INSERT INTO titles (titles) VALUES ('rebuild')")

    def _issue(self, query: str, values: Sequence[Any]) -> Issue | None:
        return next(iter(self._issues(query, values)), None)

    def _issues(self, query: str, values: Sequence[Any]) -> list[Issue]:
        rows = self._run(query, values)
        return [Issue(id=number, **json.loads(fields)) for number, fields, _ in rows]

    def _run(self, query: str, values: Sequence[Any] = ()) -> list[Any]:
        with self._lock:
            return self._database.execute(query, values).fetchall()


@contextmanager
def open_store() -> Iterator[Store]:
    folder = Path(os.environ.get("TRACKER_DATA_DIR") or user_data_path("tracker")).expanduser()
    path = folder / "issues.sqlite"
    try:
        database = _connect(path)
    except (OSError, sqlite3.Error) as error:
        raise OpFailed(f"Cannot open {path}: {error}. TRACKER_DATA_DIR sets the folder.") from None

    with closing(database):
        yield Store(database)


def _connect(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
    (found,) = database.execute("PRAGMA user_version").fetchone()
    if found == 0:
        database.executescript(_TABLES)
    elif found != FORMAT:
        database.close()
        raise OpFailed(f"{path} has format {found}, and this tracker reads {FORMAT}. Upgrade it.")
    return database


def _words(search: str) -> str:
    """A query for titles with all these words, in which FTS5 takes nothing for an operator."""
    # An accent may be a character of its own, in the search or in the title.
    runs = "".join(own if category(own)[0] in "LMN" else " " for own in search).split()
    words = [run for run in runs if any(map(str.isalnum, run))]  # An emoji may leave a lone mark.
    either = (f'("{normalize("NFC", word)}"* OR "{normalize("NFD", word)}"*)' for word in words)
    return " AND ".join(either) or '""'
