import json

import pytest

from tests.generator.diff.specs import load
from verbset_generator.emit import emit


@pytest.mark.parametrize("kind", ["text", "bytes", "content"])
def test_the_description_of_any_kind_of_result_is_published(kind):
    files = emit(load(f"returns: {{type: {kind}, description: The receipt.}}"))
    schema, listing, openapi = (
        json.loads(files[path]) for path in ("schemas/go.output.json", "ops.json", "openapi.json")
    )

    success = openapi["paths"]["/ops/go"]["post"]["responses"]["200"]
    for published in schema, listing["ops"][0]["output_schema"], success:
        assert published["description"] == "The receipt."
