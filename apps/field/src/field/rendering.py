"""The field as a heat table. A bar's length says what its colour does, so neither is needed."""

from collections import Counter
from typing import Any

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

_BAR = 16
_MOST_KINDS = 4
_COLOURS = ("blue", "cyan", "yellow", "red")


def snapshot(result: Any) -> RenderableType:
    places, total = result["places"], result["total_places"]
    if not places:
        return Text("The field is quiet. `field deposit PLACE` leaves a signal.")

    shown = f"{len(places)} of {total} places; signals halve every {result['half_life']:g} s."
    return Group(_heat_table(places), Text(f"\n{shown}", style="dim"))


def summary(result: Any) -> RenderableType:
    ending = f"ended by {result['ended_by']}" if result["ended_by"] else "still live"
    states = Counter(mutation["state"] for mutation in result["mutations"])
    rows = {
        "episode": f"{result['episode']}, {result['seconds']:.0f} s, {ending}",
        "goal": result["goal"],
        **{
            act: f"{number} ({result['instrument_summary'][act]} by instruments)"
            for act, number in result["activity"].items()
        },
        "mutations": ", ".join(f"{number} {state}" for state, number in states.items()) or "none",
        "parameters": ", ".join(f"{name} {own:g}" for name, own in result["parameters"].items()),
    }

    facts = Table.grid(padding=(0, 2))
    for name, text in rows.items():
        facts.add_row(Text(name, style="bold"), Text(text))
    return Group(facts, Text(), _heat_table(result["hottest"])) if result["hottest"] else facts


def _heat_table(places: list[Any]) -> Table:
    totals: Counter[str] = Counter()
    for place in places:
        totals.update(place["kinds"])
    kinds = [kind for kind, _ in totals.most_common(_MOST_KINDS)]
    has_others = len(totals) > len(kinds)

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.add_column("place", overflow="fold")
    table.add_column("heat", no_wrap=True)
    for heading in ["total", *kinds, *["(other)"] * has_others]:
        table.add_column(heading, justify="right", overflow="fold")

    for place in places:
        own = place["kinds"]
        others = sum(level for kind, level in own.items() if kind not in kinds)
        levels = [place["intensity"], *(own.get(kind, 0) for kind in kinds), *[others] * has_others]
        bar = _bar(place["intensity"] / places[0]["intensity"])
        table.add_row(Text(place["place"]), bar, *(f"{own:.2f}" if own else "·" for own in levels))
    return table


def _bar(share: float) -> Text:
    colour = _COLOURS[min(int(share * len(_COLOURS)), len(_COLOURS) - 1)]
    return Text("█" * round(share * _BAR) or "▏", style=colour)
