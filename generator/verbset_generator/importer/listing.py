"""Finds the tools in a saved `tools/list` result."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from verbset import OpFailed, wire
from verbset.errors import InvalidArguments, TooLarge

_DEEPEST = 120
_EXPECTED = 'Save the answer to `tools/list`: {"tools": [...]}, or the JSON-RPC reply around it.'


def read(path: Path) -> tuple[list[dict[str, Any]], bool]:
    """The tools, and whether the server had a further page of them."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise OpFailed(f"Cannot read {path}: {error.strerror}.") from None

    try:
        messages = _messages(data)
        if faults := wire.faults(messages, _DEEPEST):
            raise ValueError(InvalidArguments.of(faults).detail)
    except (RecursionError, TooLarge):
        raise OpFailed(f"{path} is nested more than {_DEEPEST} levels deep.") from None
    except ValueError as error:
        raise OpFailed(f"{path} is not valid JSON: {error}. {_EXPECTED}") from None

    pages = [page for page in map(_page, messages) if page is not None]
    if not pages:
        raise OpFailed(f"{path} has no list of tools. {_EXPECTED}")

    tools = [tool for page in pages for tool in page["tools"]]
    _check(tools, path)
    return tools, bool(pages[-1].get("nextCursor"))


def _messages(data: bytes) -> list[Any]:
    try:
        return [json.loads(data)]
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise
        # A stdio server's output: the reply to `initialize`, then a line for each page.
        return [json.loads(line) for line in error.doc.split("\n") if line.strip()]


def _page(message: Any) -> dict[str, Any] | None:
    match message:
        case list():
            return {"tools": message}
        case {"tools": list()}:
            return dict(message)
        case {"result": dict(result)}:
            return _page(result)
    return None


def _check(tools: list[Any], path: Path) -> None:
    if not tools:
        raise OpFailed(f"{path} lists no tools, so there is nothing to import.")

    for number, tool in enumerate(tools, 1):
        if not isinstance(tool, dict) or not isinstance(tool.get("name"), str) or not tool["name"]:
            raise OpFailed(f"Tool {number} in {path} has no name. {_EXPECTED}")
        if not isinstance(tool.get("inputSchema"), dict):
            raise OpFailed(f"The tool {tool['name']} in {path} has no inputSchema. {_EXPECTED}")

    name, times = Counter(tool["name"] for tool in tools).most_common(1)[0]
    if times > 1:
        raise OpFailed(f"{path} has {times} tools named {name}. Keep one of them.")
