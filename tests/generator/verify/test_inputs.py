import json
import os
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from verbset_generator.verify.inputs import derive


def values(schema, *, valid):
    return [case.value for case in derive(schema, others=0) if case.valid is valid]


@pytest.mark.parametrize(
    ("schema", "accepted", "refused"),
    [
        ({"type": "integer", "minimum": 3, "maximum": 9}, [3, 9], [2, 10, "1", None]),
        ({"type": "number", "exclusiveMinimum": 0}, [5e-324], [0]),
        ({"type": "number", "multipleOf": 0.01, "maximum": 0.07}, [0.07], [0.08]),
        ({"type": "string", "minLength": 2, "maxLength": 3}, ["aa", "😀😀😀"], ["a", "aaaa"]),
        ({"type": "string", "format": "date"}, ["2032-02-29"], ["2031-02-29"]),
        ({"enum": ["low", "high"]}, ["low", "high"], ["lowx"]),
        ({"type": ["string", "null"]}, [None, "a"], [1]),
        ({"type": "array", "items": {"type": "string"}, "maxItems": 2}, [["a", "a"]], [["a"] * 3]),
        ({"items": {"enum": [1, 2]}, "uniqueItems": True}, [[1, 2]], [[1, 1]]),
        ({"anyOf": [{"type": "boolean"}, {"type": "integer", "minimum": 5}]}, [False, 5], [4]),
        (
            {
                "properties": {"a": {"$ref": "#/$defs/A"}},
                "required": ["a"],
                "$defs": {"A": {"maximum": 4}},
            },
            [{"a": 4}],
            [{}],
        ),
        ({"type": "object", "additionalProperties": False}, [{}], [{"key1": "a"}]),
    ],
)
def test_both_sides_of_each_rule_are_boundary_cases(schema, accepted, refused):
    assert [value for value in accepted if value not in values(schema, valid=True)] == []
    assert [value for value in refused if value not in values(schema, valid=False)] == []


@pytest.mark.parametrize(
    "schema",
    [
        {"pattern": r"^[A-Z][A-Z0-9_]+-\d+(?:-\d+)*$"},
        {"pattern": r"^(?<year>\d{4})\p{Lu}[^\w\s]\u00e9$"},
        {"pattern": r"^(?!a)[a-c]{2,}$", "minLength": 12},
        {"pattern": r"^(?:[a-z](?:[a-z-]{0,61}[a-z])?\.)+[a-z]{2}$", "maxLength": 253},
        {"type": "number", "exclusiveMinimum": 0.1, "exclusiveMaximum": 0.2},
        {"items": {"type": "string"}, "minItems": 70, "uniqueItems": True},
        {"type": ["array", "boolean"], "minItems": 1, "uniqueItems": True, "items": {"$ref": "#"}},
        {"type": "object", "minProperties": 2, "propertyNames": {"pattern": "^x-"}},
        {"allOf": [{"properties": {"a": {"minimum": 5}}}, {"required": ["a"]}]},
        {
            "anyOf": [
                {"type": "object", "properties": {"next": {"$ref": "#"}}, "required": ["next"]},
                {"const": "end"},
            ]
        },
    ],
)
def test_the_first_case_is_valid(schema):
    first = derive(schema)[0]
    assert (first.note, first.valid) == ("smallest", True)


def test_a_schema_that_accepts_nothing_has_only_invalid_cases():
    cases = derive({"type": "object", "properties": {"a": {"$ref": "#"}}, "required": ["a"]})
    assert cases
    assert not any(case.valid for case in cases)


def test_the_seed_decides_the_sample_and_never_the_boundaries():
    schema = {"properties": {"a": {"type": "string"}, "b": {"type": "integer", "minimum": 1}}}
    first, again, other = (derive(schema, seed=seed, others=5) for seed in (1, 1, 2))

    assert first == again != other
    assert sum(not case.boundary for case in first) == 5
    assert [case for case in first if case.boundary] == [case for case in other if case.boundary]


def test_shared_parts_do_not_multiply_the_cases():
    levels = {
        f"T{level}": {"properties": {name: {"$ref": f"#/$defs/T{level + 1}"} for name in "abcd"}}
        for level in range(10)
    }
    schema = {"$ref": "#/$defs/T0", "$defs": levels | {"T10": {"type": "boolean"}}}
    assert len(derive(schema)) < 1000


@pytest.mark.slow
@pytest.mark.skipif("VERBSET_CORPUS" not in os.environ, reason="VERBSET_CORPUS is not set")
def test_every_real_tool_gets_a_valid_case():
    files = sorted(Path(os.environ["VERBSET_CORPUS"], "mcp-tools").glob("*.json"))
    schemas = [
        tool["inputSchema"] for file in files for tool in json.loads(file.read_bytes())["tools"]
    ]

    assert schemas
    for schema in schemas:
        Draft202012Validator(schema).validate(derive(schema)[0].value)
