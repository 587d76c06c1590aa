"""`verbset import mcp`, on listings as people save them."""

import json

import pytest

from tests.harness import App
from verbset import OpFailed
from verbset_generator.importer import listing, tools

MOOR = {
    "name": "moor",
    "description": "Give a boat a berth in Århus.",
    "inputSchema": {"type": "object", "properties": {"boat": {"type": "string", "default": 1}}},
    "annotations": {"readOnlyHint": False, "destructiveHint": False},
}
LEAVE = {"name": "leave", "inputSchema": {"type": "object"}}
IN_SNAKE_CASE = {
    "name": "moor",
    "description": MOOR["description"],
    "input_schema": MOOR["inputSchema"],
    "annotations": {"read_only_hint": False, "destructive_hint": False},
}
BARE = json.dumps({"tools": [MOOR, LEAVE]}, indent=2, ensure_ascii=False)


def reply(indent=None, **result):
    return json.dumps({"jsonrpc": "2.0", "id": 1, "result": result}, indent=indent)


PAGES = [
    reply(capabilities={"tools": {}}),
    reply(tools=[MOOR], nextCursor="2"),
    reply(tools=[LEAVE]),
]
SAVED = {
    "bare": BARE.encode(),
    "with a BOM and CRLF": BARE.replace("\n", "\r\n").encode("utf-8-sig"),
    "redirected by PowerShell": BARE.encode("utf-16"),
    "only the list": json.dumps([MOOR, LEAVE]).encode(),
    "in its reply": reply(tools=[MOOR, LEAVE]).encode(),
    "a stdio session": "\n".join(PAGES).encode(),
    "pages through jq": (reply(2, tools=[MOOR]) + "\n" + reply(2, tools=[LEAVE])).encode(),
    "a batch": f"[{','.join(PAGES)}]".encode(),
    "events from curl": "".join(f"event: message\r\ndata: {own}\r\n\r\n" for own in PAGES).encode(),
    "dumped by a Python client": json.dumps({"tools": [IN_SNAKE_CASE, LEAVE]}).encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_listing_is_read_however_it_was_saved(tmp_path, form):
    (tmp_path / "tools.json").write_bytes(SAVED[form])
    assert listing.read(tmp_path / "tools.json") == ([MOOR, LEAVE], False)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "has no list of tools"),
        (b'{"tools": []}', "lists no tools"),
        (b'{"tools": [\n{"name": "a",}]}', "line 2 column"),
        (BARE.encode("cp1252"), "utf-8"),
        (b'{"error": {"code": -32600, "message": "No session"}}', 'error.*"No session"'),
        (b'[{"name": "a"}]', "a in .* has no inputSchema"),
        (b"[1]", "Tool 1 in .* has no name"),
        (json.dumps([LEAVE, LEAVE]).encode(), "2 tools named leave"),
        (b'[{"name": "a", "inputSchema": {"maximum": NaN}}]', "maximum: must be a finite number"),
        (b"[" * 50_000 + b"]" * 50_000, "nested more than 120 levels"),
    ],
    ids=lambda own: own if isinstance(own, str) else "",
)
def test_a_refusal_names_its_cause(tmp_path, data, cause):
    (tmp_path / "tools.json").write_bytes(data)
    with pytest.raises(OpFailed, match=cause):
        listing.read(tmp_path / "tools.json")


def run(folder, text, *flags):
    (folder / "tools.json").write_text(text, "utf-8")
    command = ["import", "mcp", "tools.json", "--name", "harbour", "--out", "schema/harbour.yaml"]
    return App("verbset_api", folder).run(*command, *flags)


def test_it_reports_its_changes_and_replaces_nothing_unasked(tmp_path):
    done = run(tmp_path, reply(tools=[MOOR], nextCursor="2"))
    assert (done.returncode, done.stdout.splitlines()) == (
        0,
        [
            "Dropped the default 1, which breaks its own type:",
            "  moor /inputSchema/properties/boat",
            "",
            (
                "Wrote 1 op to schema/harbour.yaml. "
                "The listing has a nextCursor, so the server has further tools."
            ),
        ],
    )

    written = tmp_path / "schema" / "harbour.yaml"
    assert "--force" in run(tmp_path, BARE).stderr
    assert "leave" not in written.read_text("utf-8")
    assert run(tmp_path, BARE, "--force").returncode == 0
    assert "leave" in written.read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "package"), [("time", "time_app"), ("class", "class_app"), ("My-Boats", "my_boats")]
)
def test_the_handlers_are_where_python_can_import_them(name, package):
    assert tools.convert([LEAVE], name).spec["handlers"] == f"{package}.handlers"


def test_a_reference_that_cannot_be_followed_is_left_to_mend(tmp_path):
    references = {"far": "https://example.com/boat.json", "lost": "#/$defs/Boat"}
    listed = [
        {"name": name, "inputSchema": {"type": "object", "properties": {"boat": {"$ref": own}}}}
        for name, own in references.items()
    ]
    done = run(tmp_path, json.dumps(listed), "--json")
    report = json.loads(done.stdout)

    assert (done.returncode, report["untyped"]) == (1, ["far", "lost"])
    assert [own["message"].split("`")[1] for own in report["problems"]] == [*references.values()]
