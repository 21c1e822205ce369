"""`mcp`."""

from hardwon.cli import frame


@frame.command("mcp")
def mcp() -> None:
    """An agent's client starts this; `hardwon init --mcp` registers it."""
    from hardwon.mcp.server import build

    build(frame.cwd()).run("stdio")
