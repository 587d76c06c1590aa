"""The type checker holds handlers to the spec, and `serve` does not start without them."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import verbset
from tests.harness import build

RIGHT = {
    "in_loop": "async def in_loop(args: m.InLoopArgs, ctx: Context[Store]) -> m.Count",
    "in_thread": "def in_thread(args: m.InThreadArgs, ctx: SyncContext[Store]) -> m.Count",
    "plain": "def plain(args: m.PlainArgs, ctx: SyncContext) -> dict[str, int]",
    "models": "def models(args: m.ModelsArgs, ctx: SyncContext) -> list[m.Count]",
    "dicts": "def dicts(args: m.DictsArgs, ctx: SyncContext) -> list[dict[str, int]]",
    "pieces": "async def pieces(args: m.PiecesArgs, ctx: Context) -> AsyncIterator[bytes]",
}
WRONG = {
    "absent": None,
    "other_args": "def other_args(args: m.PlainArgs, ctx: SyncContext[Store]) -> m.Count",
    "other_result": "def other_result(args: m.OtherResultArgs, ctx: SyncContext[Store]) -> str",
    "other_state": "def other_state(args: m.OtherStateArgs, ctx: SyncContext[int]) -> m.Count",
    "other_context": "def other_context(args: m.OtherContextArgs, ctx: Context[Store]) -> m.Count",
    "no_context": "def no_context(args: m.NoContextArgs) -> m.Count",
    "others": "def others(args: m.OthersArgs, ctx: SyncContext) -> list[m.OthersArgs]",
    "yields": "async def yields(args: m.YieldsArgs, ctx: Context) -> AsyncIterator[bytes]",
}

PREAMBLE = """
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager

from typed_api import models as m
from verbset import Context, SyncContext

class Store: ...

@contextmanager
def open_store() -> Iterator[Store]:
    yield Store()
"""


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    op = {"description": "Count.", "reach": "public", "effect": "read", "returns": "Count"}
    ops = dict.fromkeys(RIGHT | WRONG, op)
    spec = {
        "verbset": 1,
        "name": "typed",
        "handlers": "typed_handlers",
        "lifespan": "typed_handlers:open_store",
        "types": {"Count": {"properties": {"total": "integer"}}},
        "ops": ops
        | dict.fromkeys(["models", "dicts", "others"], op | {"returns": {"items": "Count"}})
        | {"pieces": op | {"returns": {"type": "bytes", "contentMediaType": "image/png"}}},
    }

    source = PREAMBLE
    for line in filter(None, (RIGHT | WRONG).values()):
        body = "yield b''" if "AsyncIterator" in line else "raise NotImplementedError"
        source += f"\n{line}:\n    {body}\n"
    return build(tmp_path_factory.mktemp("typed"), json.dumps(spec), typed_handlers=source)


@pytest.mark.slow
def test_mypy_rejects_exactly_the_missing_and_the_wrong(app):
    checks = app.folder / "typed_api" / "handlers.py"
    env = app.env | {"MYPYPATH": str(Path(verbset.__file__).parent.parent)}
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", checks]
    done = subprocess.run(command, cwd=app.folder, env=env, capture_output=True, check=False)
    report = done.stdout.decode()

    lines = checks.read_text().splitlines()
    faulty = [lines[int(at) - 1] for at in re.findall(r"handlers\.py:(\d+): error", report)]
    assert {re.search(r"typed_handlers\.(\w+)", line)[1] for line in faulty} == set(WRONG), report


def test_serve_refuses_to_start_without_a_handler(app):
    done = app.run("serve", "--bind", "127.0.0.1:0")
    assert done.returncode == 1
    assert "typed_handlers:absent" in done.stderr
    assert "listening" not in done.stderr
