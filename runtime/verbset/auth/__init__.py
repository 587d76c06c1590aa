"""OAuth for a verbset server. `TokenExchange` is public; the rest is what `serve --issuer` runs."""

from verbset.auth.token_exchange import TokenExchange

__all__ = ["TokenExchange"]
