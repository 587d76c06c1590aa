import asyncio
import atexit
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from shelf_api.errors import NoSuchBook
from shelf_api.models import Reader

from verbset.content import Audio, Image, Link, Resource, Text, TextResource


@contextmanager
def open_shelf():
    Path(f"opened-{os.getpid()}").touch()
    yield {1: "Ariel", 12: "Beloved", 20: "Cosmos"}


def numbers(prefix, given, ctx):
    return (id for id in ctx.state if str(id).startswith(prefix))


def get_book(args, ctx):
    if args.id not in ctx.state:
        raise NoSuchBook(f"no book {args.id}")
    return {"id": args.id, "title": ctx.state[args.id]}


def rename_book(args, ctx):
    ctx.changed(f"shelf://books/{args.id}")


def burn_book(args, ctx):
    Path(f"{args.title}.burnt").touch()
    return "burnt"


def about(args, ctx):
    return "A shelf."


def cover(args, ctx):
    return b"\x89PNG"


def exhibit(args, ctx):
    return [
        Text(text="Look."),
        Image(data=b"\x89PNG", mime_type="image/png"),
        Audio(data=b"RIFF", mime_type="audio/wav"),
        Link(uri="shelf://books/1", name="Ariel"),
        Resource(resource=TextResource(uri="shelf://note", text="A note.")),
    ]


def review(args, ctx):
    return f"Review {args.title} as {args.genre} in {args.words + 0} words."


def accounts(args, ctx):
    return "private"


async def echo(args, ctx):
    return args.text


async def route(args, ctx):
    pass


async def count(args, ctx):
    for done in (1, 2, 2, 3):
        ctx.progress(done, 3, f"step {done}")
    ctx.note("counted")
    return [1, 2, 3]


def enrol(args, ctx):
    reader = ctx.ask("Who are you?", Reader)
    return f"{reader.name} ({reader.genre}): {ctx.ask('Your motto?')}"


async def poll(args, ctx):
    async with asyncio.TaskGroup() as group:
        asked = [group.create_task(ctx.ask(text, int)) for text in ("First?", "Second?")]
    return str(sum(task.result() for task in asked))


def label(args, ctx):
    return args.colour


async def wait(args, ctx):
    Path(f"{args.name}.started").touch()
    try:
        while not Path(f"{args.name}.released").exists():
            await asyncio.sleep(0.01)
    except asyncio.CancelledError:
        Path(f"{args.name}.cancelled").touch()
        raise
    Path(f"{args.name}.finished").touch()
    return "released"


def block(args, ctx):
    Path(f"{args.name}.started").touch()
    while not Path(f"{args.name}.released").exists():
        time.sleep(0.01)
    return "released"


def misbehave(args, ctx):
    match args.how:
        case "print":
            print("noise", end="")
            os.write(1, b"noise\n")
            atexit.register(print, "noise", file=sys.__stdout__)
        case "child_prints":
            subprocess.run([sys.executable, "-c", "print('noise')"], check=True)
        case "child_reads":
            reader = [sys.executable, "-c", "import sys; print(len(sys.stdin.read()), end='')"]
            return subprocess.check_output(reader, text=True)
        case "exit":
            sys.exit(3)
        case "raise":
            raise FileNotFoundError("/private/ledger.db")
    return "done"
