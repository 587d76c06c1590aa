"""The caller that an access token stands for."""

from dataclasses import dataclass, field

from verbset.auth.issuer import Issuer
from verbset.call import Caller


@dataclass(frozen=True, kw_only=True)
class Bearer(Caller):
    """It keeps the token only so that `TokenExchange` can hand it back to its issuer."""

    _token: str = field(repr=False, compare=False)
    _issuer: Issuer = field(repr=False, compare=False)
