"""Named types that lead back to themselves and never to a value."""

from collections import defaultdict
from collections.abc import Callable, Container, Mapping

from verbset_generator.model import Array, Map, Named, Object, Type, Union
from verbset_generator.model.types import walk
from verbset_generator.spec.composer import MOST_LEVELS
from verbset_generator.spec.report import Report
from verbset_generator.spec.types import refused

Rule = Callable[[Type, Container[str]], bool]


def without_cycles(types: Mapping[str, Type], report: Report) -> dict[str, Type]:
    """The types, with a stand-in for each such one, so that following names always ends."""
    sound = dict(types)

    grounded = _rounds(sound, _is_grounded)
    for name in types.keys() - grounded:
        message = f"`{name}` leads round a circle of names with no object or array in between"
        hint = "Refer to a type from inside its own `properties` or `items` only."
        report.error(types[name].place, "type_cycle", message, hint)
        sound[name] = refused(types[name].place)

    for name, steps in grounded.items():
        if steps == MOST_LEVELS + 1:
            message = (
                f"`{name}` is only a name for a name, past the limit of {MOST_LEVELS} in a row"
            )
            report.error(types[name].place, "too_deep", message, "Name the last type directly.")
        if steps > MOST_LEVELS:
            sound[name] = refused(types[name].place)

    for name in types.keys() - _rounds(sound, _has_value):
        message = f"a value of `{name}` would never end: it requires a type that requires itself"
        hint = "Make a field on the way optional or nullable."
        report.error(types[name].place, "type_cycle", message, hint)

    return sound


def _rounds(types: Mapping[str, Type], rule: Rule) -> dict[str, int]:
    """The names for which a rule follows from earlier names, each with the round that showed it."""
    users = defaultdict(set)
    for name, type in types.items():
        for inner in walk(type):
            if isinstance(inner, Named):
                users[inner.name].add(name)

    shown: dict[str, int] = {}
    waiting, round = set(types), 0
    while waiting:
        round += 1
        passing = [name for name in waiting if rule(types[name], shown)]
        shown |= dict.fromkeys(passing, round)
        waiting = {user for name in passing for user in users[name] if user not in shown}
    return shown


def _is_grounded(type: Type, shown: Container[str]) -> bool:
    if isinstance(type, Union):
        return all(_is_grounded(branch, shown) for branch in type.branches)
    return not isinstance(type, Named) or type.name in shown


def _has_value(type: Type, shown: Container[str]) -> bool:
    if type.nullable:
        return True

    match type:
        case Named():
            return type.name in shown
        case Union():
            return any(_has_value(branch, shown) for branch in type.branches)
        case Object():
            return all(_has_value(field.type, shown) for field in type.fields if field.required)
        case Array() if type.constraints.get("minItems"):
            return _has_value(type.items, shown)
        case Map() if type.constraints.get("minProperties"):
            return _has_value(type.values, shown)
    return True
