"""Newline-delimited messages from a descriptor, with a limit on how much is ever held."""

import os
from collections.abc import Iterator

_BLOCK = 64 * 1024


def read_lines(descriptor: int, limit: int) -> Iterator[tuple[bytes, bool]]:
    """Yield each line and whether it is whole. Of a line past `limit`, only its start is kept."""
    held = bytearray()
    is_whole = True
    while block := os.read(descriptor, _BLOCK):
        *ends, rest = block.split(b"\n")
        for end in ends:
            line = bytes(held + end) if held and is_whole else bytes(held) or end
            if line.strip():
                yield line, is_whole and len(line) <= limit
            held.clear()
            is_whole = True

        if is_whole:
            held += rest
            is_whole = len(held) <= limit

    if held.strip():
        yield bytes(held), is_whole
