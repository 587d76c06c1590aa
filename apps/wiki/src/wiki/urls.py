"""The URLs in a line of a page, and the hosts that they are on."""

import re
from collections.abc import Iterator

from wiki_api.errors import ValueRefused

_IPV6 = r"\[[0-9a-fA-F:.]+\]"
_HOST = re.compile(rf"(?:https?://)?(?:\*?\.)?([\w-]+(?:\.[\w-]+)*|{_IPV6})\.?/?")
_PUNCTUATION = ".,;:!?'"


def _url(stops: str = "") -> str:
    """Brackets are the wiki's own notation, except around an address or a query's subscript."""
    ends = rf"\s\[\]<>\"`\x00-\x1f\x7f-\x9f{stops}"
    return rf"https?://(?:\w|{_IPV6})[^{ends}?]*+(?:\?(?:[^{ends}]|\[[A-Za-z0-9_.-]*\])*+)?+"


# `[URL]`, `[URL label]` and `[label URL]` say where the URL ends.
_LINKED = rf"(?<=\[){_url()}(?=\]|\s[^\[\]]*\])|(?<=\s){_url()}(?=\])"
# In prose, Japanese punctuation follows a URL without a space.
_URLS = re.compile(f"({_LINKED})|({_url('、。「」（）')})")


def urls_in(text: str) -> Iterator[str]:
    for linked, bare in _URLS.findall(text):
        yield linked or _without_punctuation(bare)


def host_named(text: str) -> str:
    """The host in `example.com`, `*.example.com` or `https://example.com/`."""
    if found := _HOST.fullmatch(text.strip().lower()):
        return found[1]
    raise ValueRefused(f"{text!r} is no host. Give one with no port or path, as in example.com.")


def is_on(url: str, host: str) -> bool:
    """Whether a URL is on a host or one of its subdomains."""
    authority = re.split(r"[/?#\\]", url.partition("://")[2])[0]
    own = re.sub(r"\.?(:\d*)?$", "", authority.rpartition("@")[2]).lower()
    return f".{own}".endswith(f".{host}")


def _without_punctuation(url: str) -> str:
    url = url.rstrip(_PUNCTUATION)
    unopened = min(url.count(")") - url.count("("), len(url) - len(url.rstrip(")")))
    return url[:-unopened].rstrip(_PUNCTUATION) if unopened > 0 else url
