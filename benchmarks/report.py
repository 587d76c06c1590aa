"""The readings as a Markdown table and a chart."""

import os
import platform
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path

from matplotlib import pyplot

Medians = Mapping[tuple[str, int, str], float]
"""By figure, number of ops and toolkit."""

FIGURES = {
    "list": ("Spawn to `tools/list`", "ms"),
    "first": ("Spawn to first result", "ms"),
    "stdio": ("stdio, CPU a call", "µs"),
    "resident": ("stdio, resident after load", "MB"),
    "mcp_http": ("MCP over HTTP, CPU a call", "µs"),
    "rest": ("REST, CPU a call", "µs"),
    "help": ("`--help`", "ms"),
    "call": ("One CLI call", "ms"),
    "generate": ("`verbset generate`", "ms"),
}
TOOLKITS = {
    "verbset": "verbset",
    "sdk": "MCP SDK",
    "fastmcp": "FastMCP",
    "fastapi": "FastAPI",
    "typer": "Typer",
    "cyclopts": "cyclopts",
}
_PACKAGES = "verbset mcp fastmcp fastapi uvicorn typer cyclopts pydantic aiohttp"


def table(medians: Medians, sizes: list[int]) -> str:
    rows = [
        ["Figure", "Toolkit", *(f"{size:,} ops" for size in sizes)],
        ["---", "---", *["---:"] * len(sizes)],
    ]
    for figure, (title, unit) in FIGURES.items():
        for toolkit in _measured(medians, figure, sizes[0]):
            cells = [_cell(medians, figure, size, toolkit) for size in sizes]
            rows.append(
                [f"{title} ({unit})" if toolkit == "verbset" else "", TOOLKITS[toolkit], *cells]
            )
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def setting() -> str:
    versions = ", ".join(f"{name} {version(name)}" for name in _PACKAGES.split())
    machine = f"{platform.system()} on {platform.machine()}, {os.cpu_count()} cores"
    return f"Python {platform.python_version()}; {versions}. {machine}."


def chart(medians: Medians, size: int, path: Path) -> None:
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "verbset", "font.size": 9})
    page, panels = pyplot.subplots(4, 2, figsize=(9, 6), layout="constrained")
    page.suptitle(f"At {size} ops; shorter is better")

    for panel, (figure, (title, unit)) in zip(panels.flat, FIGURES.items(), strict=False):
        toolkits = _measured(medians, figure, size)[::-1]
        bars = panel.barh(
            [TOOLKITS[own] for own in toolkits],
            [medians[figure, size, own] for own in toolkits],
            color=["#1f6feb" if own == "verbset" else "#adb5bd" for own in toolkits],
        )
        panel.bar_label(bars, fmt=f"{{:,.0f}} {unit}", padding=3)
        panel.set_title(title.replace("`", ""), loc="left")
        panel.margins(x=0.2)
        panel.set_xticks([])
        panel.spines[["top", "right", "bottom"]].set_visible(False)
    page.savefig(path, metadata={"Date": None, "Creator": None})


def _measured(medians: Medians, figure: str, size: int) -> list[str]:
    return [toolkit for toolkit in TOOLKITS if (figure, size, toolkit) in medians]


def _cell(medians: Medians, figure: str, size: int, toolkit: str) -> str:
    value = medians[figure, size, toolkit]
    if toolkit == "verbset":
        return f"**{value:,.0f}**"
    return f"{value:,.0f} ({value / medians[figure, size, 'verbset']:.1f}×)"
