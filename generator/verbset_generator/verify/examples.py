"""`--examples`: the spec's examples of `read` ops, sent to the real handlers."""

from collections.abc import Iterator
from pathlib import Path

from verbset_generator.model import Spec
from verbset_generator.verify.contract import Contract
from verbset_generator.verify.findings import Outcome, finding
from verbset_generator.verify.judging import Answers, Lapse, differences
from verbset_generator.verify.lanes import LANES
from verbset_generator.verify.recorded import Progress
from verbset_generator.verify.stage import Stage
from verbset_generator.verify.surfaces import Answer, Surface
from verbset_generator.verify.trials import Reply, Trial

_FAILURES = ("internal", "invalid_arguments", "unknown_op", "timeout", "unreadable")


def run(spec: Spec, out: Path, scratch: Path, progress: Progress, outcome: Outcome) -> None:
    trials = [
        Trial(op, dict(own.args), own.description or "an example", Reply("crash"), is_typical=True)
        for op in spec.ops.values()
        for own in op.examples
        if op.effect == "read"
    ]
    if not trials:
        return

    # The lanes take turns, since a real lifespan may hold a lock. A second round shows which
    # answers change by themselves, as the time of day does.
    rounds = []
    for number in range(2):
        progress(number, 2, "examples")
        rounds.append(_round(spec, out, scratch / f"examples-{number}", trials))
    progress(2, 2, "examples")

    outcome.examples = len(trials)
    for trial, first, second in zip(trials, *rounds, strict=True):
        outcome.calls += len(first) + len(second)
        for lapse, wrong in _lapses(first, second):
            outcome.findings.append(finding(trial, lapse, wrong, first))


def _round(spec: Spec, out: Path, folder: Path, trials: list[Trial]) -> list[dict[Surface, Answer]]:
    folder.mkdir()
    contracts = {own.op.name: Contract(spec, own.op, {}) for own in trials}
    answers: list[dict[Surface, Answer]] = [{} for _ in trials]
    for name, start in LANES.items():
        with start(Stage(spec, out, folder / name, real=contracts)) as lane:
            for surface in lane:
                for trial, own in zip(trials, answers, strict=True):
                    hidden = contracts[trial.op.name].hidden(trial.arguments, surface.kind)
                    if surface.offers(trial) and not hidden and (answer := surface.ask(trial)):
                        own[surface] = answer
    return answers


def _lapses(first: Answers, second: Answers) -> Iterator[tuple[Lapse, list[Surface]]]:
    if failed := [own for own, answer in first.items() if answer.code in _FAILURES or answer.flaw]:
        yield Lapse("example", "the example fails with the real handler"), failed
        return

    pairs = zip(first.values(), second.values(), strict=True)
    if all((one.result, one.document) == (two.result, two.document) for one, two in pairs):
        yield from differences(first).items()
