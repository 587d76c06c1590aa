"""`verbset generate`."""

from pathlib import Path

from verbset import SyncContext
from verbset_api import models
from verbset_generator import output, spec
from verbset_generator.commands.check import report
from verbset_generator.emit import emit
from verbset_generator.problems import Place, Problem


def generate(args: models.GenerateArgs, ctx: SyncContext[None]) -> models.Report:
    checked = spec.load(Path(args.spec))
    if checked.spec is None:
        return report(checked.problems, "")

    files, folder = emit(checked.spec), Path(args.out, checked.spec.package)
    differences = output.differences(files, folder)
    if differences and not args.check:
        output.write(files, folder)
        return report(checked.problems, f"Wrote {folder}.")

    outdated = [
        Problem(Place(str(folder / path)), how, f"this file is {how}", "Run `verbset generate`.")
        for path, how in differences.items()
    ]
    return report([*checked.problems, *outdated], f"{folder} is up to date.")
