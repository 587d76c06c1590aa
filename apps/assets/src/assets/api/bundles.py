"""Reads an operator's bundle: a YAML file of knowledge and assets."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml
from assets_api.errors import InvalidBundle, InvalidSkill
from assets_api.models import Bundle, InstructionEntry, PackEntry, PromptEntry, SkillEntry
from pydantic import ValidationError

from assets.api import drafts, templates
from assets.skills.files import read_folder

Entry = PromptEntry | InstructionEntry | PackEntry | SkillEntry


class _Loader(yaml.SafeLoader):
    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        """Refuse a key that is given twice, whose first value PyYAML would drop in silence."""
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(None, None, "a key is given twice", key.start_mark)
            seen.add(str(key.value))
        return node

    def construct_scalar(self, node: Any) -> str:
        """JSON escapes an emoji as two surrogates, which PyYAML leaves apart."""
        text = super().construct_scalar(node)
        return text.encode("utf-16", "surrogatepass").decode("utf-16")


def read(path: Path) -> Bundle:
    try:
        with path.open("rb") as file:
            document = yaml.load(file, _Loader)
    except OSError as error:
        raise InvalidBundle(f"Cannot read {path}: {error.strerror}.") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise InvalidBundle(f"{path} is not sound YAML in UTF-8 or UTF-16: {error}") from None

    try:
        bundle = Bundle.model_validate(document)
    except ValidationError as error:
        faults = [f"/{'/'.join(map(str, own['loc']))}: {own['msg']}" for own in error.errors()]
        raise InvalidBundle(f"{path}: {'; '.join(faults[:10])}") from None

    _refuse_repeats("source", (own.id for own in bundle.sources))
    _refuse_repeats("entity", (own.name for own in bundle.entities))
    relations = (f"{own.subject} {own.predicate} {own.object}" for own in bundle.relations)
    _refuse_repeats("relation", relations)
    return bundle


def proposals(bundle: Bundle, folder: Path) -> list[drafts.Proposal]:
    proposed = [_proposal(entry, folder) for entry in bundle.assets]
    _refuse_repeats("asset", (own.asset for own in proposed))
    return proposed


def _refuse_repeats(kind: str, names: Iterable[str]) -> None:
    """The later would take the place of the earlier, in silence."""
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InvalidBundle(f"The {kind} {repeated[0]!r} is given twice. Keep one.")


def _proposal(entry: Entry, folder: Path) -> drafts.Proposal:
    links = [link.model_dump() for link in entry.links]
    if isinstance(entry, SkillEntry):
        try:
            skill = drafts.skill(entry.space, lambda: read_folder(folder / entry.folder))
        except InvalidSkill as error:
            raise InvalidSkill(f"{folder / entry.folder}: {error.detail}") from None
        return skill._replace(links=links)

    if isinstance(entry, PromptEntry):
        _refuse_repeats(f"{entry.id} variable", (own.name for own in entry.variables))
        declared = {variable.name for variable in entry.variables}
        if odd := sorted(declared ^ set(templates.slots(entry.template))):
            raise InvalidBundle(
                f"{entry.id}: {odd[0]!r} must be in `template` and in `variables`. A name has only "
                "ASCII letters, digits and `_`. For braces that are text, write `\\{{`."
            )
    body = entry.model_dump(include={"template", "variables", "steps"})
    return drafts.Proposal(entry.id, entry.kind, entry.title, entry.description, body, links)
