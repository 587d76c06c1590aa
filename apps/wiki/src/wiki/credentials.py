"""Which credentials `cosense` will find. Their values are never read into a message."""

import json
import os
from pathlib import Path


def announce() -> str:
    found = ["COSENSE_PAT"] if os.environ.get("COSENSE_PAT", "").strip() else []
    try:
        saved = json.loads((Path.home() / ".cosense" / "settings.json").read_bytes())
        found += [f"a token for {own['url']}" for own in saved.get("users", ())]
        found += [f"a service account for {own['url']}" for own in saved.get("projects", ())]
    except FileNotFoundError:
        pass
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        found.append("~/.cosense/settings.json, which cannot be read")

    return f"wiki: credentials: {'; '.join(found) or 'none, so only public projects can be read'}"
