"""Names the types that a listing spells out more than once, as zod and Go servers do."""

import json
import re
from collections import Counter
from functools import partial

from verbset_generator.importer import forms
from verbset_generator.importer.forms import Type
from verbset_generator.importer.naming import TypeTable

_SHAPE = ("enum", "additionalProperties", "properties", "jsonSchema")
_FEWEST_PROPERTIES = 2
_FEWEST_VALUES = 5


class Sharer:
    """Count every type first, and then share each."""

    def __init__(self, types: TypeTable) -> None:
        self._types = types
        self._uses: Counter[str] = Counter()

    def count(self, type: Type) -> None:
        if key := _key(type):
            self._uses[key] += 1
            if self._uses[key] > 1:
                return  # What is inside will be written once.
        self.count_inside(type)

    def count_inside(self, type: Type) -> None:
        for own in forms.inside(type):
            self.count(own)

    def share(self, type: Type, word: str, owner: str) -> Type:
        key = _key(type)
        if self._uses[key] < 2:
            return self.share_inside(type, word, owner)

        name, is_new = self._types.name(word, owner, key)
        if is_new:
            self._types.definitions[name] = self.share_inside(_shape(type), word, owner)
        return {key: own for key, own in type.items() if key not in _SHAPE} | {"type": name}

    def share_inside(self, type: Type, word: str, owner: str) -> Type:
        return forms.rewrite(type, partial(self._share_part, word, owner))

    def _share_part(self, word: str, owner: str, type: Type, key: str, name: str) -> Type:
        words = {
            "properties": name,
            "items": _singular(word),
            "additionalProperties": f"{word} value",
        }
        return self.share(type, words.get(key, _branch(type, word)), owner)


def _shape(type: Type) -> Type:
    """A type without what one use of it says: its description, its default."""
    return {key: own for key, own in type.items() if key in _SHAPE}


def _key(type: Type) -> str:
    """Equal for equal shapes, and empty for one that is too small to be worth a name."""
    raw = type.get("jsonSchema")
    properties = (raw if isinstance(raw, dict) else type).get("properties", ())
    is_large = len(properties) >= _FEWEST_PROPERTIES or len(type.get("enum", ())) >= _FEWEST_VALUES
    return json.dumps(_shape(type)) if is_large else ""


def _singular(word: str) -> str:
    singular = re.sub(r"(?<=ss|sh|ch)es$|(?<![siu])s$", "", re.sub("ies$", "y", word))
    return singular if singular != word else f"{word} item"


def _branch(type: Type, word: str) -> str:
    """An alternative is named after its tag, if it has one."""
    tags = [own["const"] for own in type.get("properties", {}).values() if "const" in own]
    return f"{tags[0]} {word}" if tags else word
