"""`tools/call` as a call, and its outcome as a tool result."""

from typing import Any

from verbset import wire
from verbset.call import Call, Result
from verbset.errors import InvalidArguments, OpError, UnknownOp
from verbset.mcp.catalog import Tool
from verbset.mcp.peer import McpPeer
from verbset.mcp.protocol import INVALID_PARAMS, RpcError
from verbset.mcp.server import Request, Send, Server

# No op has an empty name, so dispatch answers and audits this as it does any unknown op.
_NO_TOOL = Tool("")


async def call_tool(server: Server, request: Request, send: Send) -> dict[str, Any]:
    params = request.message.params
    name = params.get("name")
    arguments = {} if params.get("arguments") is None else params["arguments"]
    if not isinstance(name, str) or not isinstance(arguments, dict):
        raise RpcError(INVALID_PARAMS, "tools/call takes a name, and arguments as an object.")

    tool = server.catalog.tools.get(name, _NO_TOOL)
    peer = McpPeer(request, send)
    call = Call(tool.op, arguments, server.surface, request.caller, peer, request.address)
    try:
        return _success(await server.dispatcher.dispatch(call), tool)
    except OpError as error:
        is_bad = isinstance(error, InvalidArguments)
        if isinstance(error, UnknownOp) or (is_bad and server.catalog.protocol_errors):
            raise RpcError(INVALID_PARAMS, error.detail, error.document) from None
        return {"content": [_text(wire.dumps(error.document))], "isError": True}


def _success(result: Result, tool: Tool) -> dict[str, Any]:
    match result.kind:
        case "text":
            return {"content": [_text(result.value)]}
        case "bytes":
            return {"content": [_binary(result, tool)]}
        case "content":
            return {"content": result.value}

    structured = {"result": result.value} if tool.wrapped else result.value
    return {"content": [_text(wire.dumps(structured))], "structuredContent": structured}


def _text(text: str) -> dict[str, Any]:
    return {"type": "text", "text": text}


def _binary(result: Result, tool: Tool) -> dict[str, Any]:
    family = result.media_type.partition("/")[0]
    if family in ("image", "audio"):
        return {"type": family, "data": result.json, "mimeType": result.media_type}

    uri = f"urn:verbset:result:{tool.op}"
    resource = {"uri": uri, "mimeType": result.media_type, "blob": result.json}
    return {"type": "resource", "resource": resource}
