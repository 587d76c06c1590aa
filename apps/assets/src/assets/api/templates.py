"""Prompt templates. A value is put in once, and never read as a template itself."""

import re
from collections.abc import Mapping
from typing import Any

from assets_api.errors import WrongVariables

# Wider than a variable's name, so that `{{first-name}}` is refused at loading, not given out as is.
_SLOT = re.compile(r"\\\\(?=\{\{)|\\\{\{|\{\{([\w\s.-]+)\}\}")
_LONGEST = 200_000


def slots(template: str) -> list[str]:
    return [name.strip() for name in _SLOT.findall(template) if name]


def render(prompt: Mapping[str, Any], values: Mapping[str, str]) -> str:
    declared = [variable["name"] for variable in prompt["variables"]]
    required = [variable["name"] for variable in prompt["variables"] if variable["required"]]
    if missing := [name for name in required if name not in values]:
        raise WrongVariables(f"The prompt needs a value for: {', '.join(missing)}.")
    if values.keys() - declared:
        raise WrongVariables(f"The prompt's only variables are: {', '.join(declared) or 'none'}.")
    if sum(len(values.get(name, "")) for name in slots(prompt["template"])) > _LONGEST:
        raise WrongVariables(f"The values would fill more than {_LONGEST} characters.")

    def fill(slot: re.Match[str]) -> str:
        return values.get(slot[1].strip(), "") if slot[1] else slot[0][1:]

    return _SLOT.sub(fill, prompt["template"])
