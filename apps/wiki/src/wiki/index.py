"""Every page of a project, without its text."""

from typing import Annotated, Any

from pydantic import AwareDatetime, BaseModel, BeforeValidator, Field, ValidationError
from wiki_api.errors import CosenseFailed

from wiki.cache import Cache
from wiki.cosense import Cosense

KEY = "index"
SECONDS_FRESH = 15 * 60
_PAGES_A_REQUEST = 1000


def _without_age(value: Any) -> Any:
    """`cosense` prints `2031-03-04T09:30+09:00 (2 days ago)`, and the age moves on by itself."""
    return value.partition(" (")[0] if isinstance(value, str) else value or None


Instant = Annotated[AwareDatetime | None, BeforeValidator(_without_age)]


class Page(BaseModel, validate_by_name=True):
    id: str
    title: str
    lines: int = Field(default=0, validation_alias="linesCount")
    chars: int = Field(default=0, validation_alias="charsCount")
    linked: int = 0
    views: int = 0
    updated: Instant = None
    created: Instant = None

    @property
    def stamp(self) -> str:
        """What an edit changes. The time is only to the minute, so the counts are in it too."""
        return f"{self.updated and self.updated.timestamp()} {self.lines} {self.chars}"


class Index(BaseModel):
    fetched: float
    pages: list[Page]


class _Listing(BaseModel):
    count: int
    pages: list[Page]


async def pages(cosense: Cosense, cache: Cache, project: str, now: float) -> list[Page]:
    index = cache.get(KEY, Index)
    if index is not None and 0 <= now - index.fetched < SECONDS_FRESH:
        return index.pages
    return await renew(cosense, cache, project, now)


async def renew(cosense: Cosense, cache: Cache, project: str, now: float) -> list[Page]:
    # In title order, where an edit during the walk moves no page past us.
    found: dict[str, Page] = {}
    skip = 0
    while True:
        answer = await cosense.json(
            "listPages", project, sort="title", limit=_PAGES_A_REQUEST, skip=skip
        )
        try:
            listing = _Listing.model_validate(answer)
        except ValidationError:
            raise CosenseFailed("`cosense listPages` printed a list of an unknown shape.") from None

        found |= {page.id: page for page in listing.pages}
        skip += len(listing.pages)
        if not listing.pages or skip >= listing.count:
            break

    index = Index(fetched=now, pages=list(found.values()))
    cache.put(KEY, index)
    return index.pages
