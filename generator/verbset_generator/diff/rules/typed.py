"""The changes between two types, as findings."""

from verbset_generator.diff.changes import Change, pointer
from verbset_generator.diff.comparison import Comparison
from verbset_generator.diff.findings import Finding, Subject


def finding(subject: Subject, root: str, comparison: Comparison, change: Change) -> Finding:
    placed = subject._replace(place=change.place or subject.place)
    message = f"{pointer(root, change)} {change.message}"
    if change.only_python:
        return placed.breaking(change.rule, message, "library")

    report = placed.breaking if comparison.breaks(change) else placed.compatible
    return report(change.rule, message)
