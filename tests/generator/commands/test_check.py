import json


def test_prints_text_in_a_pipe_and_json_on_request(verbset, edit):
    edit("title: string", "title: str")
    done = verbset.run("check")
    as_json = verbset.run("check", "schema/shelf.yaml", "--json")

    assert (done.returncode, as_json.returncode) == (1, 1)
    assert done.stdout == (
        "schema/shelf.yaml:8:19: unknown_type: there is no type `str`\n"
        "  hint: Write `string`.\n"
        "Found 1 error.\n"
    )
    [problem] = json.loads(as_json.stdout)["problems"]
    assert (problem["line"], problem["column"], problem["code"]) == (8, 19, "unknown_type")


def test_a_hosts_limit_is_a_warning(verbset, edit):
    edit("    description: Lend a book.\n", "")
    done = verbset.run("check")

    assert done.returncode == 0
    assert done.stdout.startswith("schema/shelf.yaml:4:3: no_description: warning: ")


def test_an_agent_can_check_and_cannot_write(verbset):
    with verbset.stdio() as mcp:
        tools = {tool["name"] for tool in mcp.request("tools/list")["result"]["tools"]}
        files = mcp.call("check")["result"]["structuredContent"]
        text = mcp.call("check", {"text": "verbset: 1\nnmae: shelf"})["result"]["structuredContent"]
        schema = mcp.call("schema")["result"]["content"][0]["text"]
        refusal = mcp.call("generate")

    assert {"check", "schema"} <= tools
    assert not tools & {"init", "generate", "scaffold", "import_mcp"}
    assert (files["ok"], text["ok"]) == (True, False)
    assert "Did you mean `name`?" in [problem["hint"] for problem in text["problems"]]
    assert "ops" in json.loads(schema)["properties"]
    assert refusal["error"]["code"] == -32602
    assert not (verbset.folder / "generated").exists()
