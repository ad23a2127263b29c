"""An MCP server made with the official Python SDK. Its arguments are its manners.

stdio: no HTTP. json: replies are no streams. old: it hides server/discover, as an older SDK would.
"""

import socket
import sys
from typing import Annotated

import anyio
import uvicorn
from mcp.server.mcpserver import Context, MCPServer
from pydantic import Field
from starlette.responses import Response

manners = sys.argv[1:]
server = MCPServer("sdk", instructions="Greet everybody.", log_level="ERROR")


@server.tool()
def greet(name: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Name"})]) -> str:
    return f"hello {name}"


@server.tool()
async def grow(context: Context) -> str:
    server.add_tool(lambda: "new", name="later")
    if "old" in manners:
        await context.session.send_tool_list_changed()
    else:
        await context.notify_tools_changed()
    return "grown"


@server.tool()
async def wait(seconds: float) -> str:
    await anyio.sleep(seconds)
    return "waited"


async def guard(scope, receive, send):
    headers = dict(scope.get("headers", []))
    if scope["type"] != "http":
        await app(scope, receive, send)
    elif headers.get(b"authorization") != b"Bearer sdk-token":
        await Response(status_code=401)(scope, receive, send)
    elif "old" in manners and headers.get(b"mcp-method") == b"server/discover":
        await Response(status_code=400)(scope, receive, send)
    else:
        await app(scope, receive, send)


if "stdio" in manners:
    server.run()
else:
    app = server.streamable_http_app(json_response="json" in manners)
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], "listens", flush=True)
    uvicorn.Server(uvicorn.Config(guard, log_level="error")).run([listener])
