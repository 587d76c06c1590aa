"""The ops that run on a user's own machine."""

from collections.abc import Iterator
from contextlib import aclosing, contextmanager
from pathlib import Path
from typing import Any

from assets_gateway import Client
from assets_gateway.errors import InvalidSkill
from assets_gateway.models import AddSkillArgs, LogoutArgs, PublishSkillArgs, ValidateSkillArgs

from assets.gateway.relay import READ, WRITE, Relay
from assets.skills import archives
from assets.skills.files import Unsound, heading, read_folder
from assets.skills.installing import install
from verbset import Context, OpFailed
from verbset.client import stream_bytes


async def add_skill(args: AddSkillArgs, ctx: Context[Relay]) -> dict[str, Any]:
    from assets.gateway import login

    url = ctx.settings.url
    token = await login.token(url, READ)
    wanted = args.model_dump(include={"asset_id", "release_id"})
    resolved = await login.call_tool(url, token, "resolve_skill", wanted)
    exact = {"assetId": args.asset_id, "releaseId": resolved["releaseId"]}
    manifest = resolved["manifest"]

    with _judging():
        name = args.asset_id.partition(".")[2]
        if manifest["name"] != name or not wanted.items() <= exact.items():
            raise Unsound("The gateway answers with another release than was asked for.")
        archive = await _download(Client(url, token=token), exact, manifest["archiveSize"])
        files = archives.verify(archive, manifest)

    folder = Path(args.into).expanduser() / name
    try:
        install(files, folder, args.asset_id, exact["releaseId"], force=args.force)
    except OSError as error:
        raise OpFailed(f"Cannot install in {folder}: {error.strerror}.") from None
    return {**exact, "folder": str(folder)}


async def validate_skill(args: ValidateSkillArgs, ctx: Context[Relay]) -> dict[str, Any]:
    with _judging():
        files = read_folder(Path(args.folder))
        _, manifest = archives.pack(files)
        return {**heading(files)._asdict(), "files": manifest["files"]}


async def publish_skill(args: PublishSkillArgs, ctx: Context[Relay]) -> dict[str, Any]:
    with _judging():
        archive, manifest = archives.pack(read_folder(Path(args.folder)))
    if args.dry_run:
        return {"assetId": f"{args.space}.{manifest['name']}", "manifest": manifest}

    gateway = await ctx.state.onward(ctx, WRITE)
    receipt = await gateway.upload_skill(space=args.space, archive=archive)
    return {"assetId": receipt.asset_id, "draftId": receipt.draft_id, "manifest": manifest}


async def logout(args: LogoutArgs, ctx: Context[Relay]) -> None:
    from assets.gateway import login

    await login.forget(ctx.settings.url)


async def _download(gateway: Client, release: dict[str, str], size: int) -> bytes:
    archives.check_length(size)
    archive = bytearray()
    async with aclosing(stream_bytes(gateway, "download_skill", release)) as pieces:
        async for piece in pieces:
            archive += piece
            if len(archive) > size:
                raise Unsound(f"The archive runs past the {size} bytes that its manifest states.")
    return bytes(archive)


@contextmanager
def _judging() -> Iterator[None]:
    try:
        yield
    except Unsound as error:
        raise InvalidSkill(str(error)) from None
