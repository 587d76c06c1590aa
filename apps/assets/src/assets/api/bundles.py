"""Reads an operator's bundle: a YAML file of knowledge and assets."""

from pathlib import Path
from typing import Any

import yaml
from assets_api.errors import InvalidBundle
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
        return Bundle.model_validate(document)
    except ValidationError as error:
        faults = [f"/{'/'.join(map(str, own['loc']))}: {own['msg']}" for own in error.errors()]
        raise InvalidBundle(f"{path}: {'; '.join(faults[:10])}") from None


def proposal(entry: Entry, folder: Path) -> drafts.Proposal:
    links = [link.model_dump() for link in entry.links]
    if isinstance(entry, SkillEntry):
        skill = drafts.skill(entry.space, lambda: read_folder(folder / entry.folder))
        return skill._replace(links=links)

    if isinstance(entry, PromptEntry):
        declared = {variable.name for variable in entry.variables}
        if odd := sorted(declared ^ set(templates.slots(entry.template))):
            raise InvalidBundle(f"{entry.id}: {odd[0]} must be in `template` and in `variables`.")
    body = entry.model_dump(include={"template", "variables", "steps"})
    return drafts.Proposal(entry.id, entry.kind, entry.title, entry.description, body, links)
