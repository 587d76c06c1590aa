"""The gateway's URL, as people give it."""


def normalize(url: str) -> str:
    """Its MCP endpoint names it too."""
    if not url.startswith(("https://", "http://")):
        raise ValueError("must start with https:// or http://")
    return url.rstrip("/").removesuffix("/mcp")
