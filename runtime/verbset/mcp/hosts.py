"""The entry that registers this server in a host's settings."""

import json
import os
import shutil
import sys
from typing import Any, NamedTuple

import tomlkit

from verbset.declarations import Application


class Host(NamedTuple):
    file: str
    key: str
    names_transport: bool


HOSTS = {
    "claude": Host(".mcp.json, or claude_desktop_config.json", "mcpServers", True),
    "cursor": Host(".cursor/mcp.json", "mcpServers", False),
    "vscode": Host(".vscode/mcp.json", "servers", True),
    "codex": Host("~/.codex/config.toml", "mcp_servers", False),
}


def settings(app: Application, host: Host, url: str | None, options: list[str]) -> str:
    entry = {"url": url} if url else _launch(app, options)
    if host.names_transport:
        entry = {"type": "http" if url else "stdio", **entry}

    document = {host.key: {app.name: entry}}
    if host.file.endswith(".toml"):
        return tomlkit.dumps(document).rstrip()
    return json.dumps(document, indent=2, ensure_ascii=False)


def _launch(app: Application, options: list[str]) -> dict[str, Any]:
    # Paths are absolute, because a host starts servers in another folder and with another PATH.
    script = None if sys.argv[0].endswith(".py") else shutil.which(sys.argv[0])
    command = [os.path.abspath(script)] if script else [sys.executable, "-m", app.package]
    entry: dict[str, Any] = {"command": command[0], "args": [*command[1:], "mcp", *options]}

    if search := os.environ.get("PYTHONPATH"):
        folders = map(os.path.abspath, search.split(os.pathsep))
        entry["env"] = {"PYTHONPATH": os.pathsep.join(folders)}
    return entry
