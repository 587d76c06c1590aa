"""Measure verbset beside its peers. Each round visits every toolkit, so all share the noise."""

import argparse
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import monotonic

from benchmarks import measures, report, subjects
from benchmarks.measures import Readings
from benchmarks.subjects import Subject

MCP = ("verbset", "sdk", "fastmcp")
PLAN = {
    measures.listing: MCP,
    measures.stdio: MCP,
    measures.mcp_http: MCP,
    measures.rest: ("verbset", "fastapi"),
    measures.command_line: ("verbset", "typer", "cyclopts"),
    measures.generation: ("verbset",),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10, 100, 1000], metavar="OPS")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument(
        "--toolkits", nargs="+", default=[*report.TOOLKITS], choices=report.TOOLKITS
    )
    parser.add_argument("--chart", type=Path, help="an SVG file to draw the middle size in")
    options = parser.parse_args()

    readings: dict[tuple[str, int, str], list[float]] = defaultdict(list)
    with TemporaryDirectory() as root:
        for size in options.sizes:
            subjects.write(Path(root, str(size)), size)

        for number in range(1, options.rounds + 1):
            for size in options.sizes:
                print(f"round {number} of {options.rounds}, {size} ops", file=sys.stderr)
                for name, value in _round(Path(root, str(size)), ["verbset", *options.toolkits]):
                    readings[name[0], size, name[1]].append(value)

    medians = {key: median(values) for key, values in readings.items()}
    print(report.table(medians, options.sizes), report.setting(), sep="\n\n")
    if options.chart:
        report.chart(medians, options.sizes[len(options.sizes) // 2], options.chart)


def _round(folder: Path, wanted: list[str]) -> list[tuple[tuple[str, str], float]]:
    return [
        ((figure, toolkit), value)
        for measure, toolkits in PLAN.items()
        for toolkit in toolkits
        if toolkit in wanted
        for readings in _repeated(measure, Subject(toolkit, folder))
        for figure, value in readings.items()
    ]


def _repeated(measure: Callable[[Subject], Readings], subject: Subject) -> Iterator[Readings]:
    """For a second at least, since one reading of a few milliseconds is mostly noise."""
    end = monotonic() + 1
    while monotonic() < end:
        yield measure(subject)


main()
