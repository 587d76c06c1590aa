from pathlib import Path

from tests.compatibility import public


def test_the_public_names_are_the_promised_ones():
    promised = set(Path(__file__).with_name("public.txt").read_text("utf-8").splitlines())
    present = set(public.lines())

    assert not promised - present, "A release promised these. Keep them working."
    assert not present - promised, "Add these to public.txt as promises, or keep them internal."
