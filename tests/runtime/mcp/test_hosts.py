import json
import subprocess
import tomllib

import pytest

HOSTS = [
    ("claude", json.loads, "mcpServers"),
    ("cursor", json.loads, "mcpServers"),
    ("vscode", json.loads, "servers"),
    ("codex", tomllib.loads, "mcp_servers"),
]


@pytest.mark.parametrize(("host", "load", "key"), HOSTS)
def test_the_entry_starts_the_server_from_anywhere(shelf, tmp_path, host, load, key):
    entry = load(shelf.run("mcp", "config", host).stdout)[key]["shelf"]

    listing = subprocess.check_output(
        [entry["command"], *entry["args"]],
        input=b'{"jsonrpc":"2.0","id":1,"method":"tools/list"}',
        env=entry["env"],
        cwd=tmp_path,
    )
    assert json.loads(listing)["result"]["tools"]


def test_an_entry_may_name_a_url_or_a_live_process(shelf):
    url = "https://shelf.example/mcp"

    remote = shelf.json("mcp", "config", "--url", url)["mcpServers"]["shelf"]
    attached = shelf.json("mcp", "config", "--attach", "auto")["mcpServers"]["shelf"]
    assert remote == {"type": "http", "url": url}
    assert attached["args"][-3:] == ["mcp", "--attach", "auto"]
