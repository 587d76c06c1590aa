"""Runs a handler: its context, its thread if it is sync, its deadline and its events."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing
from typing import TYPE_CHECKING, Any

from verbset.call import Call
from verbset.context import BaseContext, Context, SyncContext
from verbset.dispatch.feed import Feed
from verbset.dispatch.loaded import LoadedOp
from verbset.errors import Timeout

if TYPE_CHECKING:
    from verbset.dispatch.dispatcher import Dispatcher

_END = object()


async def run(dispatcher: "Dispatcher", op: LoadedOp, call: Call, args: Any) -> Any:
    state = None if op.declared.stateless else await dispatcher.lifespan.open()
    feed = Feed(call.peer) if call.peer.listens else None
    context = (Context if op.is_async else SyncContext)(dispatcher, call, state, feed)
    await call.peer.started()

    try:
        work = _handle(dispatcher, op, call, args, context)
        seconds = op.declared.timeout
        return await (work if seconds is None else _within(seconds, work))
    except asyncio.CancelledError:
        if feed is not None:
            feed.close()
        raise
    finally:
        if feed is not None:
            await feed.finish()


async def _within(seconds: float, work: Any) -> Any:
    deadline = asyncio.timeout(seconds)
    try:
        async with deadline:
            return await work
    except TimeoutError:
        if not deadline.expired():
            raise
        raise Timeout(f"The op did not finish within its limit of {seconds:g} s.") from None


async def _handle(
    dispatcher: "Dispatcher", op: LoadedOp, call: Call, args: Any, context: BaseContext[Any]
) -> Any:
    try:
        if op.is_async:
            value = op.handler(args, context)
            if not isinstance(value, AsyncIterator):
                value = await value
        else:
            value = await dispatcher.threads.run(op.handler, args, context)

        if op.declared.result == "bytes" and isinstance(value, Iterator | AsyncIterator):
            return await _deliver(_pieces(dispatcher, value), call, op.declared.media_type)
        return value
    except asyncio.CancelledError:
        context._cancel()
        raise


async def _deliver(pieces: Any, call: Call, media_type: str) -> bytes:
    """Drain a streamed result inside the call, so that its deadline and audit line cover it."""
    gathered = bytearray()
    async with aclosing(pieces):
        async for piece in pieces:
            if not isinstance(piece, bytes):
                raise TypeError(f"a bytes op yielded {type(piece).__name__}")
            if call.peer.takes_bytes:
                await call.peer.write(piece, media_type)
            else:
                gathered += piece
    return bytes(gathered)


async def _pieces(dispatcher: "Dispatcher", source: Any) -> AsyncIterator[Any]:
    if isinstance(source, AsyncIterator):
        async for piece in source:
            yield piece
    else:
        while (piece := await dispatcher.threads.run(next, source, _END)) is not _END:
            yield piece
