"""What every subject is sent, and what its answer must hold."""

import json
from typing import Any

OP = "op0"
ARGUMENTS = {
    "title": "Fix the door",
    "count": 3,
    "ratio": 2.5,
    "urgent": True,
    "priority": "high",
    "labels": ["house", "wood"],
}
FLAGS = [
    *("--title", "Fix the door", "--count", "3", "--ratio", "2.5", "--urgent"),
    *("--priority", "high", "--labels", "house", "--labels", "wood"),
]
CALL = {"name": OP, "arguments": ARGUMENTS}

_CLIENT = {"name": "bench", "version": "1"}
INITIALIZE = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": _CLIENT}

HTTP_CALL = {
    **CALL,
    "_meta": {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": _CLIENT,
    },
}
HTTP_HEADERS = {
    "Accept": "application/json, text/event-stream",
    "MCP-Protocol-Version": "2026-07-28",
    "Mcp-Method": "tools/call",
    "Mcp-Name": OP,
}


def line(method: str, params: Any, id: int | None = None) -> bytes:
    message = {"jsonrpc": "2.0", "method": method, "params": params}
    return json.dumps(message if id is None else {**message, "id": id}).encode() + b"\n"


def post(port: int, path: str, headers: dict[str, str], body: bytes) -> bytes:
    usual = {
        "Host": f"127.0.0.1:{port}",
        "User-Agent": "bench",
        "Accept": "*/*",
        "Accept-Encoding": "gzip, deflate",
        "Content-Type": "application/json",
        "Content-Length": len(body),
    }
    lines = "".join(f"{name}: {value}\r\n" for name, value in (usual | headers).items())
    return f"POST {path} HTTP/1.1\r\n{lines}\r\n".encode() + body


def require_result(answer: bytes) -> None:
    """An error is cheaper than a result, so none may be counted."""
    if b'"total":7.5' not in answer and b'"total": 7.5' not in answer:
        raise RuntimeError(f"not the op's result: {answer[:500]!r}")
