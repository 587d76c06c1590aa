"""`verbset check`, and the report that `generate` shares."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from verbset import SyncContext
from verbset_api import models
from verbset_generator import spec
from verbset_generator.problems import Problem


def check(args: models.CheckArgs, ctx: SyncContext[None]) -> models.Report:
    return report(spec.load(Path(args.spec)).problems, f"{args.spec} is a valid spec.")


def report(problems: Sequence[Problem], success: str) -> models.Report:
    errors = sum(own.severity == "error" for own in problems)
    listed = [
        models.Problem(
            **own.place._asdict(),
            severity=own.severity,
            code=own.code,
            message=own.message,
            hint=own.hint,
        )
        for own in problems
    ]
    summary = f"Errors: {errors}." if errors else success
    return models.Report(ok=not errors, problems=listed, summary=summary)


def render(result: dict[str, Any]) -> str:
    lines = []
    for own in result["problems"]:
        lines.append("{file}:{line}:{column}: {code}: {message}".format_map(own))
        lines += [f"  hint: {own['hint']}"] if own["hint"] else []
    return "\n".join([*lines, result["summary"]])
