"""One reading of each figure, from outside a real process."""

import asyncio
import json
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import mkdtemp
from typing import IO

import psutil

from benchmarks import messages, subjects
from benchmarks.subjects import Subject

Readings = dict[str, float]

_IN_FLIGHT = 32
_SECONDS_OF_WARMING = 0.3
_SECONDS_OF_LOAD = 1.0


def listing(subject: Subject) -> Readings:
    started = time.perf_counter()
    with _stdio(subject) as (_, requests, replies):
        requests.write(messages.line("tools/list", {}, 1))
        requests.flush()
        answer = replies.readline()
        elapsed = time.perf_counter() - started

    if messages.OP not in {tool["name"] for tool in json.loads(answer)["result"]["tools"]}:
        raise RuntimeError(f"{subject.toolkit} did not list its tools")
    return {"list": elapsed * 1e3}


def stdio(subject: Subject) -> Readings:
    started = time.perf_counter()
    with _stdio(subject) as (process, requests, replies):
        ids = count(1)

        def send() -> None:
            requests.write(messages.line("tools/call", messages.CALL, next(ids)))
            requests.flush()

        def load(seconds: float) -> int:
            """A new call for each reply, so that the number in flight stays the same."""
            calls, end = 0, time.perf_counter() + seconds
            while time.perf_counter() < end:
                messages.require_result(replies.readline())
                send()
                calls += 1
            return calls

        send()
        messages.require_result(replies.readline())
        first = time.perf_counter() - started

        for _ in range(_IN_FLIGHT):
            send()
        cpu = _cpu_a_call(process, load)
        resident = psutil.Process(process.pid).memory_info().rss
    return {"first": first * 1e3, "stdio": cpu, "resident": resident / 1e6}


def mcp_http(subject: Subject) -> Readings:
    body = messages.line("tools/call", messages.HTTP_CALL, 1)
    return {"mcp_http": _http(subject, "/mcp", body, messages.HTTP_HEADERS)}


def rest(subject: Subject) -> Readings:
    return {"rest": _http(subject, f"/{messages.OP}", json.dumps(messages.ARGUMENTS).encode(), {})}


def command_line(subject: Subject) -> Readings:
    def run(*argv: str) -> tuple[float, bytes]:
        started = time.perf_counter()
        output, _ = subject.start(*argv).communicate()
        return (time.perf_counter() - started) * 1e3, output

    (helped, page), (called, answer) = run("--help"), run(messages.OP, *messages.FLAGS)
    messages.require_result(answer)
    if messages.OP.encode() not in page:
        raise RuntimeError(f"{subject.toolkit} did not list its commands")
    return {"help": helped, "call": called}


def generation(subject: Subject) -> Readings:
    started = time.perf_counter()
    subjects.generate(subject.folder, Path(mkdtemp(dir=subject.folder)))
    return {"generate": (time.perf_counter() - started) * 1e3}


@contextmanager
def _ending(process: subprocess.Popen[bytes]) -> Iterator[subprocess.Popen[bytes]]:
    with process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def _stdio(subject: Subject) -> Iterator[tuple[subprocess.Popen[bytes], IO[bytes], IO[bytes]]]:
    with _ending(subject.start_stdio()) as process:
        assert process.stdin is not None and process.stdout is not None
        process.stdin.write(messages.line("initialize", messages.INITIALIZE, 0))
        process.stdin.flush()
        process.stdout.readline()
        process.stdin.write(messages.line("notifications/initialized", {}))
        yield process, process.stdin, process.stdout


def _http(subject: Subject, path: str, body: bytes, headers: dict[str, str]) -> float:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    request = messages.post(port, path, headers, body)

    async def load(seconds: float) -> int:
        end = time.perf_counter() + seconds
        connections = (_call_until(end, port, request) for _ in range(_IN_FLIGHT))
        return sum(await asyncio.gather(*connections))

    with _ending(subject.start_http(port)) as process:
        while process.poll() is None:
            with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.05)
        return _cpu_a_call(process, lambda seconds: asyncio.run(load(seconds)))


async def _call_until(end: float, port: int, request: bytes) -> int:
    """By hand, since an HTTP library is slower than some servers here and would leave them idle."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    calls = 0
    with closing(writer):
        while time.perf_counter() < end:
            writer.write(request)
            head = (await reader.readuntil(b"\r\n\r\n")).lower()
            length = int(head.partition(b"content-length:")[2].split()[0])
            messages.require_result(await reader.readexactly(length))
            calls += 1
    return calls


def _cpu_a_call(process: subprocess.Popen[bytes], load: Callable[[float], int]) -> float:
    """The server's user and system time, in microseconds. The client's is not in it."""
    watched = psutil.Process(process.pid)
    load(_SECONDS_OF_WARMING)

    before = sum(watched.cpu_times()[:2])
    calls = load(_SECONDS_OF_LOAD)
    return float(sum(watched.cpu_times()[:2]) - before) / calls * 1e6
