"""Tables and progress bars. Only output for a person imports this, and rich with it."""

import os
import sys
from typing import Any, BinaryIO

from rich import box
from rich import progress as bars
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from verbset import wire
from verbset.call import Progress
from verbset.cli.safe import printable


class Terminal:
    def __init__(self, stdout: BinaryIO, color: str) -> None:
        self._stdout = stdout
        self._results = _console(color, stdout.fileno())
        self._status = _console(color, sys.stderr.fileno())
        self._bar: bars.Progress | None = None

    def value(self, value: Any) -> None:
        self.show(Text("Done.") if value == {} else _layout(value))

    def show(self, rendering: RenderableType) -> None:
        with self._results.capture() as capture:
            is_text = isinstance(rendering, str)
            self._results.print(Text.from_ansi(rendering) if is_text else rendering)  # type: ignore[arg-type]

        lines = [line.rstrip(" ") for line in capture.get().split("\n")]
        self._stdout.write("\n".join(lines).encode())
        self._stdout.flush()

    def note(self, text: str) -> None:
        self._status.print(text)

    def progress(self, progress: Progress) -> None:
        if self._bar is None:
            self._bar = bars.Progress(
                bars.BarColumn(),
                bars.MofNCompleteColumn(),
                bars.TimeElapsedColumn(),
                bars.TextColumn("{task.description}", markup=False),
                console=self._status,
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._bar.add_task("", total=None)
            self._bar.start()

        done, total, message = progress
        description = printable(" ".join((message or "").split()))
        self._bar.update(
            self._bar.task_ids[0], completed=done, total=total, description=description
        )

    def stop_progress(self) -> None:
        if self._bar is not None:
            self._bar.stop()
            self._bar = None


def _console(color: str, descriptor: int) -> Console:
    on_terminal = os.isatty(descriptor)
    wanted = (
        on_terminal and not os.environ.get("NO_COLOR") if color == "auto" else color == "always"
    )
    return Console(
        stderr=True,
        force_terminal=on_terminal or wanted,
        color_system="standard" if wanted else None,
        no_color=not wanted,
        width=(os.get_terminal_size(descriptor).columns if on_terminal else 0) or 100,
        markup=False,
        emoji=False,
        highlight=False,
    )


def _layout(value: Any) -> RenderableType:
    if _is_rows(value):
        return _table(value)
    if isinstance(value, list):
        return Text("\n".join(map(_cell, value)) or "(none)")
    if not isinstance(value, dict):
        return Text(_cell(value))

    facts = Table.grid(padding=(0, 2))
    facts.add_column(style="bold", no_wrap=True)
    facts.add_column(overflow="fold")
    tables: list[RenderableType] = []
    for name, item in value.items():
        if _is_rows(item):
            tables += [Text(name, style="bold"), _table(item)]
        else:
            facts.add_row(name, _layout(item) if isinstance(item, dict) else _cell(item))
    return Group(*([facts] if facts.row_count else []), *tables)


def _is_rows(value: Any) -> bool:
    return bool(value) and isinstance(value, list) and all(isinstance(row, dict) for row in value)


def _table(rows: list[dict[str, Any]]) -> Table:
    names = dict.fromkeys(name for row in rows for name in row)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in names:
        is_numeric = all(type(row.get(name, 0)) in (int, float) for row in rows)
        table.add_column(name, justify="right" if is_numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*(_cell(row.get(name)) for name in names))
    return table


def _cell(value: Any) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case str():
            return value
        case list():
            return ", ".join(map(_cell, value))
        case dict():
            return ", ".join(f"{name}: {_cell(item)}" for name, item in value.items())
    return wire.dumps(value)
