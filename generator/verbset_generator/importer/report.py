"""An import's result for a person: each kind of change once, with its places."""

from typing import Any

from verbset_generator.commands import check

_MOST_PLACES = 5


def render(result: dict[str, Any]) -> str:
    places: dict[str, list[str]] = {}
    for own in result["changes"]:
        places.setdefault(own["change"], []).append(f"{own['tool']} {own['pointer']}".rstrip())

    lines = []
    for change, found in places.items():
        lines.append(f"{change[0].upper()}{change[1:]}:")
        lines += [f"  {place}" for place in found[:_MOST_PLACES]]
        if len(found) > _MOST_PLACES:
            lines.append(f"  and {len(found) - _MOST_PLACES} more, which --json lists")
        lines.append("")
    return "\n".join([*lines, check.render(result)])
