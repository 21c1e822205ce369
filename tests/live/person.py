"""Stands in for the person at headless Claude Code's permission dialog, and says yes. An MCP server on stdio."""

import json

from mcp.server import MCPServer

server = MCPServer("person")


@server.tool(structured_output=False)
def answer(tool_name: str, input: dict) -> str:
    return json.dumps({"behavior": "allow", "updatedInput": input})


server.run()
