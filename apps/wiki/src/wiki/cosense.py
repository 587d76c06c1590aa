"""The only place that starts `cosense`: no shell, no stdin, a deadline and a cap on output."""

import asyncio
import json
import os
import re
import signal
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from subprocess import DEVNULL, PIPE
from typing import Any

from wiki_api.errors import (
    CosenseFailed,
    CosenseMissing,
    CosenseTimedOut,
    OriginNotAllowed,
    ValueRefused,
)
from wiki_api.settings import Settings

from wiki import addresses

ALLOWED = frozenset(
    {
        "--version",
        "browsePage",
        "browsePageChanges",
        "browseRelatedPages",
        "listPages",
        "listProjects",
        "readFileInfo",
        "readPage",
        "searchFullText",
        "searchVector",
        "whoami",
    }
)
"""None of these edits, uploads, logs in or writes a file."""

MOST_OUTPUT_BYTES = 16 * 1024 * 1024
_LONGEST_VALUE = 8192
_LONGEST_COMPLAINT = 2000


class Cosense:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def allowed(self, url: str) -> str:
        """Pass a URL that `cosense` may be given. It sends the token to whatever server that is."""
        with _refusing("The URL"):
            origin, _ = addresses.split(url)
        if origin not in self._settings.origins:
            raise OriginNotAllowed(
                f"{origin} is not among the allowed origins. "
                "To trust it with your token, add it with `wiki config set origins`."
            )
        return url

    def project(self, text: str) -> str:
        with _refusing("The project"):
            return self.allowed(addresses.project_url(text))

    async def json(self, command: str, *values: str, **flags: object) -> dict[str, Any]:
        with suppress(ValueError):
            if isinstance(answer := _parse(await self.text(command, *values, **flags)), dict):
                return answer
        raise CosenseFailed(f"`cosense {command}` did not print a JSON object.")

    async def text(self, command: str, *values: str, **flags: object) -> str:
        """A flag that is `True` stands alone; one that is no string or number is left out."""
        if command not in ALLOWED:
            raise PermissionError(f"{command} is not a command that this reader runs")

        process = await self._start(command, *map(_value, values), *_flags(flags))
        assert process.stdout is not None and process.stderr is not None
        reading = [asyncio.create_task(_read(own)) for own in (process.stdout, process.stderr)]
        try:
            async with asyncio.timeout(self._settings.timeout):
                output, complaint = await asyncio.gather(*reading)
                status = await process.wait()
        except BaseException as error:
            await _end(process, reading)
            if isinstance(error, TimeoutError):
                late = f"`cosense {command}` did not finish in {self._settings.timeout:g} s."
                raise CosenseTimedOut(late) from None
            raise

        if status != 0:
            reason = complaint.strip()[:_LONGEST_COMPLAINT]
            raise CosenseFailed(f"`cosense {command}` exited with status {status}: {reason}")
        return output

    async def _start(self, *argv: str) -> asyncio.subprocess.Process:
        binary = os.path.expanduser(self._settings.binary)
        try:
            # In a group of its own, so that what it starts can be ended with it.
            return await asyncio.create_subprocess_exec(
                binary, *argv, stdin=DEVNULL, stdout=PIPE, stderr=PIPE, process_group=0
            )
        except OSError as error:
            raise CosenseMissing(
                f"`cosense` cannot be started: {error.strerror}. Install @helpfeel/cosense-cli "
                "with npm, or name its path with `wiki config set binary`."
            ) from None


@contextmanager
def _refusing(subject: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueRefused(f"{subject} is refused: {error}.") from None


def _flags(flags: Mapping[str, object]) -> Iterable[str]:
    for name, value in flags.items():
        if value is True:
            yield f"--{name}"
        elif isinstance(value, str | int) and value is not False:
            yield from (f"--{name}", _value(str(value)))


def _value(text: str) -> str:
    if text.startswith("--"):
        raise ValueRefused("A value cannot start with --, which `cosense` would take for a flag.")
    if "\0" in text or len(text) > _LONGEST_VALUE:
        raise ValueRefused(f"A value has at most {_LONGEST_VALUE} characters, and no NUL.")
    return text


def _parse(output: str) -> Any:
    """JavaScript can cut a text between an emoji's two halves, and half of one is not Unicode."""
    unescaped = json.dumps(json.loads(output), ensure_ascii=False)
    return json.loads(re.sub("[\ud800-\udfff]", "\ufffd", unescaped))


async def _read(stream: asyncio.StreamReader) -> str:
    try:
        await stream.readexactly(MOST_OUTPUT_BYTES + 1)
    except asyncio.IncompleteReadError as ended:
        return ended.partial.decode(errors="replace")
    raise CosenseFailed(f"`cosense` printed more than the limit of {MOST_OUTPUT_BYTES} bytes.")


async def _end(process: asyncio.subprocess.Process, reading: list[asyncio.Task[str]]) -> None:
    # macOS refuses to signal a group whose members have all exited.
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    await asyncio.gather(*reading, return_exceptions=True)
    await process.communicate()
