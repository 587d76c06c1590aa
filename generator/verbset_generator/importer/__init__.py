"""Turns a `tools/list` result into a spec that accepts exactly what the tools' schemas accept.

`references` flattens each schema, `dialects` respells it as 2020-12, `folding` makes types of it
with the help of `logic`, `tools` makes the op, `sharing` names what repeats, and `writing` lays
out the YAML.
"""
