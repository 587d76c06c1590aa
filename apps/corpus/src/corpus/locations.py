"""One spelling for each URL, whether it names a page or a file."""

import os
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

import httpx

from verbset import OpFailed


def web_url(*steps: str) -> str | None:
    """Where these lead, each relative to the one before, if that is a page with no password."""
    try:
        url = httpx.URL(steps[0])
        for step in steps[1:]:
            url = url.join(step)
        if url.scheme not in ("http", "https") or not url.host or url.userinfo:
            return None
        url = url.copy_with(raw_path=url.raw_path, fragment=None)
        return str(url) if (url.port or 0) in range(65536) else None
    except (httpx.InvalidURL, ValueError):
        return None


def is_file(url: str) -> bool:
    return url.startswith("file:")


def path_of(url: str) -> Path:
    return Path(os.fsdecode(unquote_to_bytes(urlsplit(url).path)))


def url_of(location: str) -> str:
    """The URL of what an operator typed: a web address, or a path that exists."""
    if "://" in location and not is_file(location):
        if url := web_url(location):
            return url
        raise OpFailed("A URL must start with http:// or https://, name a host and have no login.")

    path = path_of(location) if is_file(location) else Path(os.path.expanduser(location))
    if not os.path.exists(path):
        raise OpFailed(f"{location} does not exist. For a website, start with https://.")
    return path.resolve().as_uri()
