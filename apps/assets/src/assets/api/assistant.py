"""The ops that answer questions, and keep the transcripts."""

import asyncio
from dataclasses import replace
from typing import Any

from assets_api import models
from assets_api.errors import NotFound

from assets.api import actions, knowledge, provider, transcripts, turns
from assets.api.state import Library
from assets.api.turns import Turn
from verbset import MISSING, Context, SyncContext

Ctx = SyncContext[Library]
Result = dict[str, Any]


async def ask(args: models.AskArgs, ctx: Context[Library]) -> Result:
    turn, messages = await asyncio.to_thread(_prepare, args, ctx)
    if messages:
        answer = await provider.complete(ctx.settings, messages, ctx.stream)
        turn = replace(turn, answer=answer.text, truncated=answer.truncated)
    return await asyncio.to_thread(_record, args, ctx, turn)


def open_citation(args: models.OpenCitationArgs, ctx: Ctx) -> Result:
    with ctx.state.viewing(ctx) as viewer:
        if evidence := knowledge.find(viewer, args.citation_id):
            return evidence
    raise NotFound


def list_transcripts(args: models.ListTranscriptsArgs, ctx: Ctx) -> Result:
    with ctx.state.viewing(ctx) as viewer:
        return {"transcripts": transcripts.latest(viewer, args.limit, args.offset)}


def replay_transcript(args: models.ReplayTranscriptArgs, ctx: Ctx) -> Result:
    with ctx.state.viewing(ctx) as viewer:
        shown = [turns.show(viewer, own) for own in transcripts.turns(viewer, args.transcript_id)]
        return {**transcripts.find(viewer, args.transcript_id), "turns": shown}


def rename_transcript(args: models.RenameTranscriptArgs, ctx: Ctx) -> Result:
    with ctx.state.viewing(ctx, write=True) as viewer:
        transcripts.rename(viewer, args.transcript_id, args.title)
        return transcripts.find(viewer, args.transcript_id)


def delete_transcript(args: models.DeleteTranscriptArgs, ctx: Ctx) -> None:
    with ctx.state.viewing(ctx, write=True) as viewer:
        transcripts.delete(viewer, args.transcript_id)


def _prepare(args: models.AskArgs, ctx: Context[Library]) -> tuple[Turn, list[provider.Message]]:
    """The turn without an answer, and the prompt if the model is to be called."""
    with ctx.state.viewing(ctx) as viewer:
        earlier = []
        if args.transcript_id is not MISSING:
            earlier = transcripts.turns(viewer, args.transcript_id, turns.WINDOW)

        evidence = turns.fitting(knowledge.retrieve(viewer, args.question, turns.PASSAGES))
        window, messages = [], []
        if evidence and ctx.settings.model_url is not MISSING:
            window = [own for own in earlier if own.answer and knowledge.sees(viewer, own.basis)]
            messages = turns.prompt(args.question, evidence, window)
        else:
            evidence = [piece for piece in evidence if piece["kind"] == "passage"]

        ids = [piece["citationId"] for piece in evidence]
        basis = knowledge.digests(viewer, ids)
        for own in window:
            basis |= own.basis
        return Turn(args.question, None, ids, basis), messages


def _record(args: models.AskArgs, ctx: Context[Library], turn: Turn) -> Result:
    with ctx.state.viewing(ctx, write=True) as viewer:
        id = args.transcript_id
        if id is MISSING:
            id = transcripts.start(viewer, args.question)
        transcripts.append(viewer, id, turn)
        offers = actions.offers(viewer, args.question)
        return {"transcriptId": id, **turns.show(viewer, turn), "offers": offers}
