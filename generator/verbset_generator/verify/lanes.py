"""Starts the surfaces. Those of one lane share a process, so they take turns."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from verbset_generator.verify.stage import Stage
from verbset_generator.verify.surfaces import Surface, cli, connection, http
from verbset_generator.verify.surfaces.transports import McpHttp, McpStdio

Lane = list[Surface]


@contextmanager
def _flags(stage: Stage) -> Iterator[Lane]:
    with cli.commands(stage) as run:
        yield [cli.Flags(stage, run)]


@contextmanager
def _document(stage: Stage) -> Iterator[Lane]:
    with cli.commands(stage) as run:
        yield [cli.Document(stage, run)]


@contextmanager
def _server(stage: Stage) -> Iterator[Lane]:
    with connection.server(stage) as opened:
        yield [http.Named(stage, opened), http.Rest(stage, opened), McpHttp(stage, opened)]


@contextmanager
def _stdio(stage: Stage) -> Iterator[Lane]:
    with stage.process(["mcp"]) as process:
        yield [McpStdio(stage, process)]


LANES: dict[str, Callable[[Stage], AbstractContextManager[Lane]]] = {
    "flags": _flags,
    "document": _document,
    "server": _server,
    "stdio": _stdio,
}
