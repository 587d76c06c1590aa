"""What `wiki doctor` looks at."""

import shutil

from wiki_api.errors import CosenseFailed
from wiki_api.settings import Settings

from verbset import OpError, doctor
from wiki.cosense import Cosense


async def binary(settings: Settings) -> doctor.Finding:
    try:
        version = await Cosense(settings).text("--version")
    except OpError as error:
        remedy = "Run `npm install --global @helpfeel/cosense-cli`; it needs Node 24."
        return doctor.fail(error.detail, remedy)
    return doctor.ok(f"{version.strip()}, at {shutil.which(settings.binary) or settings.binary}")


async def login(settings: Settings) -> doctor.Finding:
    """Public projects need no login, so no state is a failure."""
    states: list[str] = []
    remedy = None
    for origin in settings.origins:
        try:
            user = await Cosense(settings).json("whoami", origin)
        except CosenseFailed:
            user = {}
        except OpError as error:
            return doctor.warn(f"Unknown: {error.detail}", "Mend that, and run this again.")

        if user.get("name"):
            states.append(f"Logged in to {origin} as {user['name']}.")
        else:
            states.append(f"Not logged in to {origin}.")
            remedy = f"For private projects, run `cosense login {origin}`."

    detail = " ".join(states) or "No origin is allowed."
    return doctor.warn(detail, remedy) if remedy else doctor.ok(detail)
