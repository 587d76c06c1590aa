"""Where a command's result, events and errors go, for a person or for a program."""

import asyncio
import json
import os
import sys
import time
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, BinaryIO

from verbset import wire
from verbset.call import CannotAsk, Chunk, Event, Note, Peer, Progress, Question, Result
from verbset.cli.flags import Parser
from verbset.cli.safe import printable, printable_json
from verbset.errors import OpError
from verbset.package import resolve

if TYPE_CHECKING:
    from verbset.cli.terminal import Terminal

_SECONDS_BETWEEN_PROGRESS_LINES = 1.0


class Output(Peer):
    listens = True

    def __init__(
        self, stdout: BinaryIO, parser: Parser | None, json: bool, pretty: bool, color: str = "auto"
    ) -> None:
        self._stdout = stdout
        self._render = parser and parser.render
        self._json = json
        self._color = color
        self._on_terminal = stdout.isatty()
        pipes_text = parser is not None and parser.pipes_text
        self.for_person = not json and (pretty or pipes_text or self._on_terminal)
        self.takes_bytes = not json and not self._on_terminal
        self.reader_left = False
        self._has_bar = False
        self._progress_shown = float("-inf")
        self._streamed: list[str] = []

    @cached_property
    def _terminal(self) -> "Terminal":
        from verbset.cli.terminal import Terminal

        return Terminal(self._stdout, self._color)

    async def send(self, event: Event) -> None:
        match event:
            case Progress() if sys.stderr.isatty():
                self._has_bar = True
                self._terminal.progress(event)
            case Progress():
                self._progress_line(event)
            case Note(text) if self._has_bar:
                self._terminal.note(printable(text))
            case Note(text):
                self._tell(text)
            case Chunk(text):
                # Standard output holds the result and nothing else, so partial output is a preview.
                self._stop_bar()
                self._streamed.append(text)
                print(printable(text), end="", file=sys.stderr, flush=True)

    async def write(self, piece: bytes, media_type: str) -> None:
        try:
            self._print(piece)
        except BrokenPipeError:
            self.reader_left = True
            if task := asyncio.current_task():
                task.cancel()
            await asyncio.sleep(0)

    async def ask(self, questions: Mapping[str, Question]) -> Mapping[str, Any]:
        if not (os.isatty(0) and sys.stderr.isatty()):
            raise CannotAsk(questions)

        from verbset.cli.prompting import answer

        self.settle()
        return await answer(questions)

    def settle(self) -> None:
        """End the progress bar and any unfinished line."""
        self._stop_bar()
        if self._streamed and not self._streamed[-1].endswith("\n"):
            self._streamed.append("\n")
            print(file=sys.stderr)

    def result(self, result: Result, *, rendered: bool = True) -> None:
        if self.for_person and self._render and rendered:
            self._show(resolve(self._render)(printable_json(result.json)))
        elif self._json or (not self.for_person and result.kind not in ("text", "bytes")):
            self._print_json(result.json)
        elif result.kind == "bytes" and self._on_terminal:
            self._tell(
                f"{len(result.value)} bytes of {result.media_type}; redirect them to a file."
            )
        elif result.kind == "bytes":
            self._print(result.value)
        elif result.kind != "text":
            self._terminal.value(printable_json(result.value))
        elif not self._on_terminal:
            self._print(result.value.encode())
        elif not sys.stderr.isatty() or "".join(self._streamed).strip() != result.value.strip():
            self._show(printable(result.value))

    def error(self, error: OpError, hint: str = "") -> None:
        if not self.for_person:
            self._tell(hint)
            self._tell(wire.dumps(error.document))
            return

        lines = [f"error: {error.detail}"]
        if len(error.members.get("errors", ())) > 1:
            faults = [(own["pointer"][1:], own["detail"]) for own in error.members["errors"]]
            lines = [f"error: {error.title.lower()}"]
            lines += [f"  {at.replace('/', '.') or 'arguments'}: {text}" for at, text in faults]
        if "data" in error.members:
            lines.append(f"  {wire.dumps(error.members['data'])}")
        self._tell("\n".join([*lines, hint]).rstrip())

    def _show(self, rendering: Any) -> None:
        if isinstance(rendering, str) and "\x1b" not in rendering:
            ending = "\n" if rendering and not rendering.endswith("\n") else ""
            self._print((rendering + ending).encode())
        elif rendering is not None:
            self._terminal.show(rendering)

    def _print_json(self, value: Any) -> None:
        if self._on_terminal:
            self._show(printable(json.dumps(value, ensure_ascii=False, indent=2)))
        else:
            self._print(wire.encode(value) + b"\n")

    def _print(self, data: bytes) -> None:
        self._stdout.write(data)
        self._stdout.flush()

    def _tell(self, text: str) -> None:
        if text:
            self.settle()
            print(printable(text), file=sys.stderr, flush=True)

    def _stop_bar(self) -> None:
        if self._has_bar:
            self._has_bar = False
            self._terminal.stop_progress()

    def _progress_line(self, progress: Progress) -> None:
        done, total, message = progress
        now = time.monotonic()
        if done == total or now - self._progress_shown >= _SECONDS_BETWEEN_PROGRESS_LINES:
            self._progress_shown = now
            amount = f"{done:.12g}" if total is None else f"{done:.12g}/{total:.12g}"
            self._tell(f"[{amount}] {message or ''}".rstrip())
