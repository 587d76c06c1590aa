"""The same ops, written for each toolkit, as programs that are ready to start."""

import compileall
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

_TEMPLATES = Environment(
    loader=PackageLoader("benchmarks"), undefined=StrictUndefined, trim_blocks=True
)


@dataclass(frozen=True)
class Subject:
    toolkit: str
    folder: Path

    def start(self, *argv: str) -> subprocess.Popen[bytes]:
        # Imported, as a console script does, since Python caches no bytecode for a script.
        command = [sys.executable, "-c", f"import with_{self.toolkit}", *argv]
        pipes: dict[str, Any] = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
        quiet = {"FASTMCP_CHECK_FOR_UPDATES": "off", "FASTMCP_LOG_LEVEL": "ERROR"}
        with (self.folder / f"{self.toolkit}.log").open("ab") as log:
            return subprocess.Popen(
                command, cwd=self.folder, stderr=log, env=os.environ | quiet, **pipes
            )

    def start_stdio(self) -> subprocess.Popen[bytes]:
        return self.start("mcp", "--quiet") if self.toolkit == "verbset" else self.start()

    def start_http(self, port: int) -> subprocess.Popen[bytes]:
        if self.toolkit == "verbset":
            return self.start("serve", "--quiet", "--bind", f"127.0.0.1:{port}")
        return self.start(str(port))


def write(folder: Path, size: int) -> None:
    folder.mkdir(parents=True)
    ops = [f"op{number}" for number in range(size)]
    for name in _TEMPLATES.list_templates(filter_func=lambda name: name.count(".") == 2):
        text = _TEMPLATES.get_template(name).render(ops=ops)
        (folder / name.removesuffix(".j2")).write_text(text, encoding="utf-8")

    generate(folder, folder)
    compileall.compile_dir(folder, quiet=1)


def generate(folder: Path, out: Path) -> None:
    command = [sys.executable, "-m", "verbset_api", "generate", "spec.yaml", "--out", str(out)]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
