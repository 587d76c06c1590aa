"""Follows docs/tutorial.md: writes each file that it shows, and runs each command."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.harness import App

PAGE = (Path(__file__).parents[3] / "docs" / "tutorial.md").read_text(encoding="utf-8")
ADDRESS = "http://127.0.0.1:8787"
SET_UP = "verbset init harbour\ncd harbour\nmake test\nsource .venv/bin/activate\n"

# In place of the project's own environment, which test_init.py builds.
COMMANDS = {"verbset": "-m verbset_api", "harbour": "-m harbour_api", "python": ""}


def run(harbour, line):
    functions = (
        f'{name}() {{ {shlex.quote(sys.executable)} {words} "$@"; }}'
        for name, words in COMMANDS.items()
    )
    return subprocess.run(
        ["sh", "-c", "\n".join([*functions, line])],
        cwd=harbour.folder,
        env=harbour.env | {"no_proxy": "127.0.0.1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        check=False,
    ).stdout


@pytest.mark.skipif(os.name != "posix" or not shutil.which("curl"), reason="needs sh and curl")
def test_the_tutorial_shows_what_happens(verbset):
    project = verbset.folder / "harbour"
    harbour = App("harbour_api", project, [project / "src", project / "generated"])
    address, shown, seen = ADDRESS, [], []

    with ExitStack() as servers:
        for language, block in re.findall(r"(?ms)^```(\w+)\n(.*?)^```", PAGE):
            if block == SET_UP:
                assert verbset.run("init", "harbour").returncode == 0
            elif block == "harbour serve &\n":
                address = servers.enter_context(harbour.serve()).url
            elif language == "console":
                for line, printed in re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", block):
                    shown.append((line, printed.strip()))
                    seen.append((line, run(harbour, line.replace(ADDRESS, address)).strip()))
            else:
                (project / re.match(r"# (\S+)\n", block)[1]).write_text(block)

    assert len(shown) == PAGE.count("\n$ ")
    assert seen == shown
