"""A source as the stages see it: where it is, and which URLs belong to it."""

import json
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from sqlite3 import Connection
from typing import Literal
from urllib.parse import unquote, urlsplit

INGESTED = "ingested"


@dataclass(frozen=True)
class Source:
    name: str
    kind: Literal["folder", "website", "ingested"]
    location: str
    include: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)
    delay: float = 1
    refresh_hours: float = 12
    max_pages: int = 10_000

    def admits(self, url: str) -> bool:
        return self.reaches(url) and self._fits(url, self.include or ["*"]) and not self.bars(url)

    def bars(self, url: str) -> bool:
        return self._fits(url, self.exclude)

    def reaches(self, url: str) -> bool:
        """Whether a link, a sitemap or a redirect may lead there."""
        return self.kind != "website" or _site(url) == _site(self.location)

    def _fits(self, url: str, globs: list[str]) -> bool:
        """Globs see a path from the root of the website or the folder, with its first slash."""
        if self.kind == "folder":
            path = unquote(url.removeprefix(self.location.rstrip("/")))
        else:
            parts = urlsplit(url)
            path = unquote(parts.path + (f"?{parts.query}" if parts.query else ""))
        return any(_matches(path, glob) for glob in globs)


def every_source(sql: Connection) -> list[Source]:
    rows = sql.execute("SELECT name, kind, location, rules FROM sources ORDER BY name")
    return [Source(*row[:3], **json.loads(row["rules"])) for row in rows]


def _matches(path: str, glob: str) -> bool:
    """As in .gitignore, `drafts` is that name at any depth, and a folder has all beneath it."""
    if glob.startswith("./"):
        glob = glob[1:]
    elif not glob.startswith(("/", "*")):
        glob = f"*/{glob}"
    return fnmatchcase(path, glob) or fnmatchcase(path, f"{glob.rstrip('/')}/*")


def _site(url: str) -> str:
    """A site is the same over http and https, and with or without `www.`."""
    return urlsplit(url).netloc.removeprefix("www.")
