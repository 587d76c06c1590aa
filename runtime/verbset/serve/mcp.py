"""The `mcp` command."""

from verbset.declarations import Application
from verbset.mcp import stdio


def main(app: Application, argv: list[str]) -> int:
    # A host passes no option, and waits: the option parser alone would take a third longer.
    if not argv:
        return stdio.serve(app)

    from dataclasses import dataclass, field

    from verbset.options import parse_options

    @dataclass
    class Options:
        """Serve the public ops as MCP tools on standard input and output."""

        quiet: bool = field(default=False, metadata={"help": "log no line for each call"})

    return stdio.serve(app, quiet=parse_options(Options, f"{app.name} mcp", argv).quiet)
