"""The `serve` command."""

import sys

from verbset import loading
from verbset.declarations import Application
from verbset.errors import OpError
from verbset.options import parse_options
from verbset.serve.options import ServeOptions


def main(app: Application, argv: list[str]) -> int:
    options = parse_options(ServeOptions, f"{app.name} serve", argv)

    with loading.for_good():
        from verbset import logs, process
        from verbset.serve.listening import serve

    logs.configure(quiet=options.quiet, format=options.log_format)
    try:
        process.run(serve(app, options))
    except OpError as error:
        print(f"error: {error.detail}", file=sys.stderr)
        return error.exit
    return 0
