"""The options of `serve`, which `asgi()` takes too."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal


def _flag(help: str, default: Any = False, metavar: str | None = None, **more: Any) -> Any:
    return field(default=default, metadata={"help": help, "metavar": metavar, **more})


@dataclass(frozen=True, kw_only=True)
class Options:
    issuer: str = _flag("Accept the OAuth access tokens of this authorization server.", "", "URL")
    audience: str = _flag("This server's public URL, which those tokens must name.", "", "URL")
    no_auth: bool = _flag("Serve every public op to anyone, whatever the spec asks for.")
    conceal: bool = _flag("Answer for an op beyond the caller's scopes as for an unknown one.")

    allow_host: Sequence[str] = _flag("Answer to this Host. May be repeated.", (), "NAME", nargs=1)
    allow_origin: Sequence[str] = _flag(
        "Let pages from this origin call. May be repeated.", (), "URL", nargs=1
    )
    prefix: str = _flag("The path under which a proxy publishes this server.", "", "PATH")
    proxies: int = _flag("How many proxies in front add to X-Forwarded-For. (default 0)", 0, "N")

    stateless: bool = _flag("Keep no MCP sessions, as replicas must not.")
    no_schedule: bool = _flag("Fire no schedules.")
    drain: float = _flag("How long calls may go on after SIGTERM. (default 10)", 10, "SECONDS")
    log_format: Literal["text", "json"] = _flag("How to write the log. (default text)", "text")
    quiet: bool = _flag("Log no line for each call.")


@dataclass(frozen=True, kw_only=True)
class _Address:
    bind: str = _flag(
        "Where to listen; port 0 is any free one. (default 127.0.0.1:8787)",
        "127.0.0.1:8787",
        "HOST:PORT",
    )


@dataclass(frozen=True, kw_only=True)
class ServeOptions(Options, _Address):
    """Serve the public ops over HTTP, and as MCP tools at /mcp."""
