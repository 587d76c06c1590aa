"""The links and URLs of each page, read once for each edit. A page's text is never kept."""

import asyncio
import time
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel
from wiki_api.errors import CosenseFailed, CosenseTimedOut
from wiki_api.models import Coverage

from verbset import Context
from wiki import addresses
from wiki.cache import Cache
from wiki.cosense import Cosense
from wiki.index import Page
from wiki.urls import urls_in

_READERS = 4


class Outgoing(BaseModel):
    stamp: str | None
    """That of the page when it was read; `None` if it could not be."""
    tried: float
    links: list[str] = []
    urls: list[str] = []


def key(page: Page) -> str:
    return f"page {page.id}"


async def gather(
    cosense: Cosense, cache: Cache, project: str, pages: list[Page], budget: int, ctx: Context[Any]
) -> tuple[dict[str, Outgoing], Coverage]:
    """What is known of each page as it is now, by id, after reading up to `budget` more."""
    cached = await asyncio.to_thread(lambda: [cache.get(key(page), Outgoing) for page in pages])
    pairs = list(zip(pages, cached, strict=True))
    known = {page.id: own for page, own in pairs if own and own.stamp == page.stamp}

    # Those tried last go last, so that pages which always fail cannot use up every budget.
    pairs.sort(key=lambda pair: pair[1].tried if pair[1] else 0)
    wanted = [page for page, _ in pairs if page.id not in known][:budget]
    outcomes: list[bool] = []

    async def read_each(remaining: Iterator[Page]) -> None:
        for page in remaining:
            outgoing = await _read(cosense, project, page, ctx)
            cache.put(key(page), outgoing)
            if outgoing.stamp is not None:
                known[page.id] = outgoing
            outcomes.append(outgoing.stamp is not None)
            ctx.progress(len(outcomes), len(wanted), "reading pages")

    remaining = iter(wanted)
    readers = [asyncio.create_task(read_each(remaining)) for _ in range(_READERS)]
    try:
        await asyncio.gather(*readers)
    finally:
        for reader in readers:
            reader.cancel()
        await asyncio.wait(readers)

    return known, Coverage(
        pages=len(pages),
        covered=len(known),
        read=outcomes.count(True),
        failed=outcomes.count(False),
        complete=len(known) == len(pages),
    )


async def _read(cosense: Cosense, project: str, page: Page, ctx: Context[Any]) -> Outgoing:
    try:
        answer = await cosense.json("readPage", addresses.page_url(project, page.title))
    except (CosenseFailed, CosenseTimedOut) as error:
        ctx.note(f"Skipped {page.title}: {error.detail}")
        return Outgoing(stamp=None, tried=time.time())

    urls = {url for line in answer.get("lines", ()) for url in urls_in(line.get("text", ""))}
    links = answer.get("links", [])
    return Outgoing(stamp=page.stamp, tried=time.time(), links=links, urls=sorted(urls))
