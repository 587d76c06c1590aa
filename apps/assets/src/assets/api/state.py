"""What the API's calls share, and who each is for."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from assets.api import catalog
from assets.api.database import Database
from assets.api.viewers import Viewer
from verbset import MISSING, Context, SyncContext, Unauthenticated
from verbset.settings import folders

AnyContext = Context[Any] | SyncContext[Any]


class Library(Database):
    @contextmanager
    def viewing(self, ctx: AnyContext, *, write: bool = False) -> Iterator[Viewer]:
        """The data as the caller may see it now. Nothing of it is remembered between calls."""
        user = _user(ctx)
        with self.transaction(write=write) as sql:
            viewer = Viewer(sql, user, ctx.audit)
            ctx.audit(organization=viewer.organization)
            yield viewer

    async def complete(self, ctx: Context[Any], arguments: dict[str, str]) -> list[str]:
        def look() -> list[str]:
            with self.viewing(ctx) as viewer:
                return catalog.ids(viewer, arguments["prefix"], arguments.get("assetId", MISSING))

        return await asyncio.to_thread(look)


@contextmanager
def open_library() -> Iterator[Library]:
    yield Library(folders.data("assets-api") / "assets.sqlite")


def _user(ctx: AnyContext) -> str:
    if ctx.caller is not None:
        return ctx.caller.id
    if ctx.surface in ("cli", "library") and ctx.settings.act_as is not MISSING:
        return str(ctx.settings.act_as)
    raise Unauthenticated("This op needs a user. On the command line, set ASSETS_API_ACT_AS.")
