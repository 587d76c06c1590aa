from pathlib import Path

import pytest

from tests.harness import build


@pytest.fixture(scope="session")
def workshop(tmp_path_factory):
    app = build(tmp_path_factory.mktemp("workshop"), Path(__file__).parent / "workshop")
    app.env.pop("PYTHONUNBUFFERED", None)  # It would hide what is left in a buffer.
    return app
