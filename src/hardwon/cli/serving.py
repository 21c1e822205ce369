"""Defines `ui`, `report` and `mcp`."""

import contextlib
import os
import threading
import webbrowser
from pathlib import Path

import click

from hardwon.base import files
from hardwon.cli import frame, output
from hardwon.exchange import syncing


@frame.command(
    "ui", details="It listens on this machine only, answers only to the token in the address, and runs until Ctrl-C."
)
@click.option("--port", default=0, type=click.IntRange(0, 65535), metavar="N", help="By default, any free one.")
@click.option("--no-open", is_flag=True, help="Print the address, and start no browser.")
def ui(port: int, no_open: bool) -> None:
    from hardwon.web.server import Server

    with contextlib.closing(Server(frame.workspace(), port)) as server, contextlib.suppress(KeyboardInterrupt):
        output.print_result({"url": server.url, "port": server.port, "token": server.token}, server.url)
        if output.is_interactive():
            output.print_line("Press Ctrl-C to stop.", "dim", err=True)
        if not no_open:  # some browsers do not return until they are closed
            threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        server.run()


@frame.command(
    "report", details="The overview and the project's rules in one HTML file, which needs no server, script or network."
)
@click.option("--output", "-o", "path", required=True, metavar="FILE", type=click.Path(), help="Where to write it.")
def report(path: str) -> None:
    from hardwon.web.overview import render_html_report

    path = os.path.normpath(os.path.join(frame.cwd(), os.path.expanduser(path)))
    if os.path.exists(path) and not os.path.isfile(path):
        raise click.BadParameter(f"{path} is not a file.", param_hint="--output")
    with frame.open_current_store() as store:
        syncing.check_safe_to_overwrite(store.workspace, Path(path), "report")
        files.write_atomic(path, render_html_report(store))
        shared = store.rulebook.size - len(store.rulebook.personal_slugs())
        output.print_result({"path": path, "rules": shared}, f"Wrote {store.workspace.relative(path)}")


@frame.command("mcp", details="An agent's client starts this; `hardwon init --mcp` registers it.")
def mcp() -> None:
    from hardwon.mcp.server import build

    build(frame.cwd()).run("stdio")
