"""`doctor`'s `jobs` check."""

import asyncio

from verbset.declarations import Application
from verbset.doctor import Finding, fail, ok, writable
from verbset.errors import OpFailed
from verbset.jobs import extra
from verbset.settings import folders


def check(app: Application, is_local: bool) -> Finding:
    """It blocks, and creates no file. A remote caller is not told where the store is."""
    if not extra.is_installed():
        return fail("The jobs extra is missing.", extra.REMEDY)

    folder = folders.data(app.name)
    if not extra.url(app) and not writable(folder):
        shown = folder if is_local else "The data folder"
        remedy = f"Set {app.variable('data_dir')} to a folder that can."
        return fail(f"{shown} cannot be written.", remedy)

    try:
        store = extra.open_store(app)
        if store.database.exists():
            asyncio.run(store.read(lambda ledger: ledger.count_queued()))
    except OpFailed as error:
        return fail("The job store cannot be opened.", error.detail)

    place = f" at {store.database.place}" if is_local else ""
    return ok(f"The jobs extra is installed, and the store{place} can be used.")
