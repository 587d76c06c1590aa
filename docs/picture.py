"""Draw terminal.svg from what the tracker really prints on a terminal."""

import os
import pty
import re
import shlex
import subprocess
import sys
from contextlib import suppress
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console
from rich.text import Text

COLUMNS = 88
PREPARATION = [
    "create 'Fix the door' --labels house --assignee.name joiner",
    "create 'Paint the fence' -p low --labels garden",
]
SHOWN = [
    "create 'Mend the roof' -p urgent --labels house --due 2031-03-04",
    "list",
    "create ok --priority urgnet",
    "delete --help",
]


def on_terminal(command: str, data: str) -> str:
    terminal, far_end = pty.openpty()
    env = {"TRACKER_DATA_DIR": data, "TERM": "xterm-256color", "COLUMNS": str(COLUMNS)}
    program = Path(sys.executable).with_name("tracker")
    process = subprocess.Popen(
        [program, *shlex.split(command)], stdin=far_end, stdout=far_end, stderr=far_end, env=env
    )
    os.close(far_end)

    shown = b""
    with process, suppress(OSError):
        while block := os.read(terminal, 4096):
            shown += block
    os.close(terminal)
    return shown.decode().replace("\r\n", "\n")


def main() -> None:
    console = Console(record=True, width=COLUMNS, file=StringIO())
    with TemporaryDirectory() as data:
        for command in PREPARATION:
            on_terminal(command, data)
        for command in SHOWN:
            console.print(Text.assemble(("$ ", "green"), (f"tracker {command}", "bold")))
            console.print(Text.from_ansi(on_terminal(command, data)))

    # The reader's own monospace font will do, so the picture fetches nothing.
    picture = re.sub(
        r"@font-face {.*?}\s*", "", console.export_svg(title="tracker"), flags=re.DOTALL
    )
    Path(__file__).with_name("terminal.svg").write_text(picture, encoding="utf-8")


main()
