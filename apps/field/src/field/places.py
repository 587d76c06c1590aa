"""Places nest by slashes, so signals can be summed over a branch and followed uphill."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from string import whitespace
from unicodedata import normalize

from field_api.models import Heat, Signal

TOP = ""


def canonical(place: str) -> str:
    """One spelling for `./src/a.py`, `src//a.py` and `src\\a.py`, so that their signals add up."""
    place = normalize("NFC", place)  # macOS can list a file's name with its accents apart.
    steps = (step.strip(whitespace) for step in place.replace("\\", "/").split("/"))
    return "/".join(step for step in steps if step not in ("", "."))


def heat(signals: Iterable[Signal]) -> list[Heat]:
    """Each place with the sum of its own signals, hottest first."""
    kinds: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for signal in signals:
        kinds[signal.place][signal.kind] = signal.intensity

    places = [
        Heat(place=place, intensity=sum(own.values()), kinds=own) for place, own in kinds.items()
    ]
    return sorted(places, key=lambda own: (-own.intensity, own.place))


def branches(start: str, levels: Mapping[str, float]) -> list[tuple[str, float]]:
    """The places one step beneath `start`, each with the sum of its branch, steepest first."""
    prefix = f"{start}/" if start else TOP
    sums: defaultdict[str, float] = defaultdict(float)
    for place, level in levels.items():
        if place.startswith(prefix):
            sums[prefix + place.removeprefix(prefix).partition("/")[0]] += level
    return sorted(sums.items(), key=lambda pair: (-pair[1], pair[0]))


def levels(signals: Sequence[Signal]) -> dict[str, float]:
    return {own.place: own.intensity for own in heat(signals)}


def peak(start: str, levels: Mapping[str, float]) -> str | None:
    """Climb the steepest branch until none is stronger than the place itself."""
    here = start
    while (beneath := branches(here, levels)) and beneath[0][1] > levels.get(here, 0):
        here = beneath[0][0]
    return here if here in levels else None
