"""The `serve` command."""

import sys
from dataclasses import dataclass, field

from verbset.declarations import Application
from verbset.errors import OpError
from verbset.options import parse_options


@dataclass
class Options:
    """Serve the public ops over HTTP, and as MCP tools at /mcp."""

    bind: str = field(
        default="127.0.0.1:8787",
        metadata={
            "metavar": "HOST:PORT",
            "help": "default 127.0.0.1:8787; port 0 picks a free one",
        },
    )
    stateless: bool = field(default=False, metadata={"help": "keep no MCP sessions"})
    quiet: bool = field(default=False, metadata={"help": "log no line for each call"})


def main(app: Application, argv: list[str]) -> int:
    options = parse_options(Options, f"{app.name} serve", argv)

    from verbset import logs, process
    from verbset.serve.listening import serve

    logs.configure(quiet=options.quiet)
    try:
        process.run(serve(app, options))
    except OpError as error:
        print(f"error: {error.detail}", file=sys.stderr)
        return error.exit
    return 0
