"""Schemas as large as a converted OpenAPI document's still import, load and judge."""

import pytest

from tests.generator import judging

LENGTH = 200


def linked(last):
    """Definitions that each hold the next, and then `last`."""
    links = [{"$ref": f"#/$defs/Link{number}"} for number in range(LENGTH)] + [last]
    definitions = {
        f"Link{number}": {"type": "object", "properties": {"next": links[number + 1]}}
        for number in range(LENGTH)
    }
    return {"type": "object", "properties": {"next": links[0]}, "$defs": definitions}


SCHEMAS = {
    "chain": linked({"type": "string"}),
    "ring": linked({"$ref": "#/$defs/Link0"}),
    "lengths": {"properties": {"next": {"type": "object", "maxProperties": 2**64}}},
}


@pytest.mark.parametrize("name", SCHEMAS)
async def test_it_is_served(tmp_path, name):
    app = judging.imported(tmp_path, name, [{"name": "walk", "inputSchema": SCHEMAS[name]}])
    async with app.load().Client() as client:
        assert await judging.outcome(client, "walk", {"next": {"next": {}}}) == {
            "next": {"next": {}}
        }
        assert await judging.outcome(client, "walk", {"next": 1}) is None
