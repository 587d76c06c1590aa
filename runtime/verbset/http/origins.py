"""Keeps web pages from calling a server that they were not meant to reach."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from verbset.errors import Forbidden
from verbset.exchange import Headers


def check(headers: Headers, *, on_loopback: bool) -> None:
    host = headers.get("host", "")
    # A page whose name was rebound to 127.0.0.1 is its own origin; only its Host gives it away.
    if on_loopback and not is_loopback(_hostname(f"//{host}")):
        raise Forbidden("This server does not answer to that Host.")

    origin = headers.get("origin")
    if origin is not None and origin.partition("://")[2].lower() != host.lower():
        raise Forbidden("This server does not answer to that Origin.")


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def _hostname(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""
