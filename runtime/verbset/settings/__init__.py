"""An application's settings: from the environment, else the user's config file, else the spec."""

from typing import TYPE_CHECKING

from verbset.package import lazy

if TYPE_CHECKING:
    from verbset.settings.values import current, fallbacks, secrets
else:
    # Lazy, so that asking for a folder does not import pydantic.
    __getattr__ = lazy(__name__, dict.fromkeys(("current", "fallbacks", "secrets"), "values"))

__all__ = ["current", "fallbacks", "secrets"]
