"""`verbset scaffold`. It reads the user's modules without importing them, and only appends."""

import sys
import tokenize
from collections import defaultdict
from pathlib import Path

from verbset import SyncContext
from verbset_api import models
from verbset_generator import spec
from verbset_generator.commands.check import report
from verbset_generator.commands.files import writing
from verbset_generator.commands.stubs import Module, stubs
from verbset_generator.emit.classes import Classes
from verbset_generator.model import Op
from verbset_generator.problems import Place, Problem


def scaffold(args: models.ScaffoldArgs, ctx: SyncContext[None]) -> models.Report:
    checked = spec.load(Path(args.spec))
    if checked.spec is None:
        return report(checked.problems, "")

    wanted: dict[str, dict[str, Op]] = defaultdict(dict)
    for op in sorted(checked.spec.ops.values(), key=lambda op: op.place):
        module, _, function = op.handler.partition(":")
        if not op.built_in:
            wanted[module].setdefault(function, op)

    roots = [Path(args.src)] if isinstance(args.src, str) else _roots(Path(args.spec))
    classes = Classes(checked.spec)
    problems, additions = [], []
    for module, handlers in wanted.items():
        path = _file_of(module, roots)
        with writing(path):
            outcome = _extend(path, module, handlers, classes)
        if isinstance(outcome, Problem):
            problems.append(outcome)
        elif outcome:
            additions.append(f"Added {', '.join(outcome)} to {path}.")

    return report(problems, "\n".join(additions) or "No handler was added.")


def _roots(spec: Path) -> list[Path]:
    """The folders that may hold the handlers' package. New ones go in the first."""
    here = Path.cwd()
    folder = spec if spec.is_dir() else spec.parent
    is_own_folder = folder.name == "schema" or (spec.is_dir() and folder.resolve() != here)
    project = folder.parent if is_own_folder else folder

    on_path = [Path(entry).resolve() for entry in sys.path if "-packages" not in entry]
    others = [path.relative_to(here) for path in on_path if path.is_relative_to(here)]
    return [
        root for root in (project / "src", project, Path("src"), Path(), *others) if root.is_dir()
    ]


def _file_of(module: str, roots: list[Path]) -> Path:
    """The module's file, or where it belongs: in the root that has the most of its packages."""
    parts = module.split(".")
    for root in roots:
        for path in (
            root.joinpath(*parts, "__init__.py"),
            root.joinpath(*parts).with_suffix(".py"),
        ):
            if path.is_file():
                return path

    def packages(root: Path) -> int:
        return sum(root.joinpath(*parts[:end]).is_dir() for end in range(1, len(parts)))

    return max(roots, key=packages).joinpath(*parts).with_suffix(".py")


def _extend(
    path: Path, name: str, handlers: dict[str, Op], classes: Classes
) -> list[str] | Problem:
    """Append the missing handlers, and give their names."""
    source, encoding, newline = "", "utf-8", "\n"
    try:
        if path.exists():
            with tokenize.open(path) as file:
                source, encoding = file.read(), file.encoding
                newline = "\r\n" if file.newlines == "\r\n" else "\n"
        module = Module.of(source, path.as_posix())
    except (SyntaxError, ValueError) as error:
        place = Place(path.as_posix(), getattr(error, "lineno", None) or 1)
        message = f"this is not valid Python: {getattr(error, 'msg', error)}"
        return Problem(place, "syntax", message, "Correct it, and run `verbset scaffold` again.")

    missing = {function: op for function, op in handlers.items() if function not in module.names}
    if missing and module.is_open:
        message = f"`import *` or `__getattr__` may supply {', '.join(missing)}, so none was added"
        hint = "Import the handlers by name."
        return Problem(Place(path.as_posix()), "unknown_handlers", message, hint, "warning")

    if missing:
        _make_packages(path, name)
        with path.open("a", encoding=encoding, errors="backslashreplace", newline=newline) as file:
            file.write(stubs(module, missing, classes))
    return list(missing)


def _make_packages(path: Path, module: str) -> None:
    new = [folder for folder in path.parents[: module.count(".")] if not folder.exists()]
    path.parent.mkdir(parents=True, exist_ok=True)
    for folder in new:
        (folder / "__init__.py").touch()
