"""The options of `serve`, which `asgi()` takes too."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal


def _flag(help: str, default: Any = False, metavar: str | None = None, **more: Any) -> Any:
    return field(default=default, metadata={"help": help, "metavar": metavar, **more})


@dataclass(frozen=True, kw_only=True)
class Options:
    issuer: str = _flag("accept the OAuth access tokens of this authorization server", "", "URL")
    audience: str = _flag("this server's public URL, which those tokens must name", "", "URL")
    no_auth: bool = _flag("serve every public op to anyone, whatever the spec asks for")
    conceal: bool = _flag("answer for an op beyond the caller's scopes as for an unknown one")

    allow_host: Sequence[str] = _flag("answer to this Host; may be repeated", (), "NAME", nargs=1)
    allow_origin: Sequence[str] = _flag(
        "let pages from this origin call; may be repeated", (), "URL", nargs=1
    )
    prefix: str = _flag("the path under which a proxy publishes this server", "", "PATH")
    proxies: int = _flag("how many proxies in front add to X-Forwarded-For; default 0", 0, "N")

    stateless: bool = _flag("keep no MCP sessions, as replicas must not")
    no_schedule: bool = _flag("fire no schedules")
    drain: float = _flag("how long calls may go on after SIGTERM; default 10", 10, "SECONDS")
    log_format: Literal["text", "json"] = _flag("default text", "text")
    quiet: bool = _flag("log no line for each call")


@dataclass(frozen=True, kw_only=True)
class _Address:
    bind: str = _flag(
        "default 127.0.0.1:8787; port 0 is any free one", "127.0.0.1:8787", "HOST:PORT"
    )


@dataclass(frozen=True, kw_only=True)
class ServeOptions(Options, _Address):
    """Serve the public ops over HTTP, and as MCP tools at /mcp."""
