"""URI templates, read backwards: `{name}`, `{+name}` and a final `{?name,other}`."""

import re
from functools import cache
from urllib.parse import parse_qsl, unquote

LONGEST = 2048

_EXPRESSION = re.compile(r"\{(\+?)([^{}]+)\}")


def match(template: str, uri: str) -> dict[str, str] | None:
    """The values that make `uri` of `template`, or `None` if there are none."""
    if len(uri) > LONGEST:
        return None

    pattern, names, has_query = _compile(template)
    path, _, query = uri.partition("?") if has_query else (uri, "", "")
    found = pattern.fullmatch(path)
    if found is None:
        return None

    # Bytes that are not UTF-8 stay visible, for dispatch to refuse.
    values = (unquote(value, errors="surrogateescape") for value in found.groups())
    asked = parse_qsl(query, keep_blank_values=True, errors="surrogateescape")
    return dict(asked) | dict(zip(names, values, strict=True))


@cache
def _compile(template: str) -> tuple[re.Pattern[str], list[str], bool]:
    path, query, _ = template.partition("{?")
    start, *rest = _EXPRESSION.split(path)
    operators, names, literals = rest[0::3], rest[1::3], rest[2::3]

    steps = [
        f"({'.' if operator else '[^/?#]'}+?){re.escape(literal)}"
        for operator, literal in zip(operators, literals, strict=True)
    ]
    # A value ends at the first of the text that follows it, so no URI makes the match backtrack.
    pattern = re.escape(start) + "".join(f"(?>{step})" for step in steps[:-1]) + "".join(steps[-1:])
    return re.compile(pattern), names, bool(query)
