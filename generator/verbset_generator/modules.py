"""The names of a project's own modules, which must not be those of Python's."""

import keyword
import re
import sys

_TAKEN = {*sys.stdlib_module_names, *keyword.kwlist, "test", "tests", "yaml"}


def stem(application: str) -> str:
    return application.lower().replace("-", "_")


def handlers_package(application: str) -> str:
    """Where a new project keeps its handlers."""
    own = stem(application)
    return f"{own}_app" if own in _TAKEN else own


def top_level(reference: str) -> str:
    """The `a` of `a.b` or of `a.b:function`."""
    return re.split("[.:]", reference)[0]


def is_standard(reference: str) -> bool:
    return top_level(reference) in sys.stdlib_module_names
