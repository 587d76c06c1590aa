"""The face of a generated package: its format check, its entry points and its lazy names."""

import sys
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from verbset.declarations import Application

FORMAT = 1
"""The layout of generated packages that the generator writes and this runtime loads."""


class Package:
    def __init__(self, name: str, *, format: int) -> None:
        if format != FORMAT:
            raise ImportError(
                f"{name} was generated in format {format}, and this verbset reads format {FORMAT}. "
                "Upgrade verbset, or regenerate the package with `verbset generate`."
            )
        self._name = name

    @property
    def app(self) -> "Application":
        app: Application = resolve(f"{self._name}.app:APP")
        return app

    def main(self, argv: Sequence[str] | None = None) -> int:
        """Run the application as this process's command, and give its exit status."""
        from verbset.main import run

        return run(self.app, sys.argv[1:] if argv is None else list(argv))

    def asgi(self, **options: Any) -> Any:
        """The HTTP and MCP surfaces as an ASGI application. It takes the options of `serve`."""
        from verbset.serve.asgi import application

        return application(self.app, **options)


def resolve(reference: str) -> Any:
    """Import what `module:name` refers to."""
    module, _, name = reference.partition(":")
    return getattr(import_module(module), name)


def lazy(package: str, homes: Mapping[str, str]) -> Callable[[str], Any]:
    """Make a module `__getattr__` that imports each name from its home.

    A home is a submodule, or after a dot a sibling. A name that is its own home is that submodule.
    """

    def find(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")

        home = import_module(f".{homes[name]}", package)
        value = home if homes[name] == name else getattr(home, name)
        setattr(sys.modules[package], name, value)
        return value

    return find
