"""Stands in for the person at headless Claude Code's permission dialog, and says yes. An MCP server on stdio."""

import json

from mcp.server import MCPServer

server = MCPServer("person")


@server.tool(structured_output=False)
def answer(tool_name: str, input: dict) -> str:
    if tool_name == "AskUserQuestion":
        input["answers"] = {one["question"]: "Yes" for one in input["questions"]}
    return json.dumps({"behavior": "allow", "updatedInput": input})


server.run()
