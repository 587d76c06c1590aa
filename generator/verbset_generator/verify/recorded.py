"""The run that needs none of the application's code: derived inputs, sent to recorders."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from verbset_generator.model import Spec
from verbset_generator.verify.contract import Contract, setting_values
from verbset_generator.verify.findings import Outcome, finding
from verbset_generator.verify.judging import Answers, Lapse, judge
from verbset_generator.verify.lanes import LANES, Lane
from verbset_generator.verify.stage import Stage
from verbset_generator.verify.surfaces import Answer, Surface
from verbset_generator.verify.trials import Trial, trials_of

Progress = Callable[[float, float, str], None]

_SHRINKING_ATTEMPTS = 40
_CHEAPEST_FIRST = ("mcp stdio", "http", "cli --args")


def run(
    spec: Spec, out: Path, scratch: Path, seed: int, others: int, progress: Progress
) -> Outcome:
    outcome = Outcome()
    settings = setting_values(spec)
    inputs = {}
    with ExitStack() as stack:
        # Entered first, so that the processes end before their threads are waited for.
        threads = stack.enter_context(ThreadPoolExecutor(len(LANES)))
        stages = {name: Stage(spec, out, scratch / name) for name in LANES}
        bench = _Bench([stack.enter_context(LANES[name](stages[name])) for name in LANES], threads)

        for done, op in enumerate(spec.ops.values()):
            progress(done, len(spec.ops), op.name)
            contract = Contract(spec, op, settings)
            trials = trials_of(contract, seed, others)
            inputs[op.name] = [own.arguments for own in trials if not own.once]

            answers = bench.ask(trials)
            outcome.inputs += len(trials)
            outcome.calls += sum(map(len, answers))
            outcome.findings += _findings(bench, contract, trials, answers)
            if not any(answer.arrivals for own in answers for answer in own.values()):
                outcome.unreached.append(op.name)

        outcome.findings += _listed_wrongly(bench.surfaces, inputs)
    progress(len(spec.ops), len(spec.ops), "")
    return outcome


class _Bench:
    def __init__(self, lanes: list[Lane], threads: Executor) -> None:
        self._lanes = lanes
        self._threads = threads
        self.surfaces = [surface for lane in lanes for surface in lane]

    def ask(self, trials: list[Trial]) -> list[Answers]:
        """Give each trial's answers. The lanes work side by side."""
        routed = [(trial, self._route(trial)) for trial in trials]

        def drive(lane: Lane) -> list[dict[Surface, Answer | None]]:
            return [{own: own.ask(trial) for own in lane if own in to} for trial, to in routed]

        return [
            {surface: answer for part in parts for surface, answer in part.items() if answer}
            for parts in zip(*self._threads.map(drive, self._lanes), strict=True)
        ]

    def _route(self, trial: Trial) -> list[Surface]:
        if trial.tries_hidden:
            return self.surfaces

        offering = [own for own in self.surfaces if own.offers(trial)]
        if trial.once:
            return [own for name in _CHEAPEST_FIRST for own in offering if own.name == name][:1]
        return offering


def _findings(
    bench: _Bench, contract: Contract, trials: list[Trial], answers: list[Answers]
) -> Iterator[dict[str, Any]]:
    """One for each kind of lapse, with its smallest input: a fault shows on many."""
    seen: set[tuple[Lapse, Surface]] = set()
    for trial, own in zip(trials, answers, strict=True):
        for lapse, wrong in judge(contract, trial, own).items():
            if not seen.issuperset(pairs := {(lapse, surface) for surface in wrong}):
                seen |= pairs
                yield _shrunk(bench, contract, trial, lapse, wrong, own)


def _shrunk(
    bench: _Bench,
    contract: Contract,
    trial: Trial,
    lapse: Lapse,
    wrong: list[Surface],
    answers: Answers,
) -> dict[str, Any]:
    attempts = _SHRINKING_ATTEMPTS
    has_shrunk = True
    while has_shrunk:
        has_shrunk = False
        for arguments in islice(_smaller(trial.arguments), attempts):
            attempts -= 1
            smaller = replace(trial, arguments=arguments)
            [again] = bench.ask([smaller])
            if judge(contract, smaller, again).get(lapse) == wrong:
                trial, answers, has_shrunk = smaller, again, True
                break
    return finding(trial, lapse, wrong, answers)


def _smaller(value: Any) -> Iterator[Any]:
    """The value with one property or item fewer, the outermost first."""
    if isinstance(value, dict):
        yield from ({name: own for name, own in value.items() if name != gone} for gone in value)
        yield from (value | {name: own} for name in value for own in _smaller(value[name]))
    elif isinstance(value, list):
        yield from (value[:index] + value[index + 1 :] for index in range(len(value)))
        for index, item in enumerate(value):
            yield from ([*value[:index], own, *value[index + 1 :]] for own in _smaller(item))


def _listed_wrongly(surfaces: list[Surface], inputs: dict[str, list[Any]]) -> list[dict[str, Any]]:
    found: dict[tuple[str, str, str], dict[str, Any]] = {}
    for surface in surfaces:
        for op, kind, message, arguments in surface.mismatches(inputs):
            given = {} if arguments is None else {"input": arguments}
            new = {"op": op, "kind": kind, "message": message, "surfaces": [], **given}
            found.setdefault((op, kind, message), new)["surfaces"].append(surface.name)
    return list(found.values())
