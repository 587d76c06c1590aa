import pytest

from tests.harness import App

SPEC = """\
verbset: 1
name: shelf
ops:
  lend:
    description: Lend a book.
    reach: public
    effect: write
    args: {title: string}
"""


@pytest.fixture
def verbset(tmp_path):
    """The `verbset` command, in a folder that has schema/shelf.yaml."""
    (tmp_path / "schema").mkdir()
    (tmp_path / "schema" / "shelf.yaml").write_text(SPEC)
    return App("verbset_api", tmp_path)


@pytest.fixture
def edit(verbset):
    def edit(old, new):
        spec = verbset.folder / "schema" / "shelf.yaml"
        assert old in spec.read_text()
        spec.write_text(spec.read_text().replace(old, new))

    return edit
