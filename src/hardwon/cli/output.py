"""Prints the commands' output. Users' text is never treated as markup, and its terminal control codes are removed."""

from __future__ import annotations

import json
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from hardwon import clients
from hardwon.base.errors import HardwonError
from hardwon.base.strings import printable

if TYPE_CHECKING:
    from rich.console import Console


_STYLES: dict[str, dict[str, Any]] = {
    "good": {"fg": "green"},
    "warn": {"fg": "yellow"},
    "bad": {"fg": "red"},
    "bold": {"bold": True},
    "dim": {"dim": True},
}
_PIPED_WIDTH = 240
_FIRST, _REDRAW, _REPEAT = 0.4, 0.2, 5  # seconds


class Invocation:
    """Holds the global options of the running command."""

    def __init__(self, json: bool = False) -> None:
        self.json = json
        self.folder = "."
        self.by_agent: bool | None = None


def invocation() -> Invocation:
    return click.get_current_context().ensure_object(Invocation)


def print_result(data: Mapping[str, Any], for_people: str | Callable[[], object] = "") -> None:
    """Prints a command's result: `data` with --json, and otherwise the text, or whatever the function prints."""
    if invocation().json:
        click.echo(json.dumps({"ok": True, **data}))
    elif callable(for_people):
        for_people()
    elif for_people:
        print_line(for_people)


def print_error(error: HardwonError, as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps({"ok": False, "reason": error.reason, "message": error.message}))
    else:
        print_line(f"hardwon: {error.message}", "bad", err=True)


def print_line(text: str = "", style: str = "", err: bool = False) -> None:
    text = printable(text)
    click.echo(click.style(text, **_STYLES[style]) if style and not os.environ.get("NO_COLOR") else text, err=err)


def print_progress(text: str) -> None:
    print_line(text, "dim", err=True)


def print_diff(text: str) -> None:
    for line in text.splitlines():
        print_line(line, "dim" if line[:4] in ("--- ", "+++ ", "@@ -") else {"+": "good", "-": "bad"}.get(line[:1], ""))


def print_notice(level: str, message: str) -> None:
    print_line(f"[{level}] {message}", "warn" if level == "warn" else "dim", err=True)


def print_skipped(entries: Iterable[Mapping[str, Any]]) -> None:
    """Prints a warning for each skipped input. Each entry has `file`, `reason` and optionally `line`."""
    for entry in entries:
        place = f"{entry['file']}:{entry['line']}" if entry.get("line") else entry["file"]
        print_line(f"skipped {place}: {entry['reason']}", "warn", err=True)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a table, with numbers aligned right. The first column is never cut, since it is there to be copied."""
    from rich import box
    from rich.table import Table
    from rich.text import Text

    listed = list(rows)
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for n, heading in enumerate(headings):
        numbers = all(isinstance(row[n], int | float) or row[n] is None for row in listed)
        grid.add_column(heading, justify="right" if numbers else "left", no_wrap=not n or numbers, overflow="fold")
    for row in listed:
        grid.add_row(*(Text(format_cell(value)) for value in row))
    console().print(grid)


def console(err: bool = False) -> Console:
    from rich.console import Console

    plain = bool(os.environ.get("NO_COLOR")) or not (sys.stderr if err else sys.stdout).isatty()
    width = None if (sys.stderr if err else sys.stdout).isatty() else _PIPED_WIDTH
    return Console(stderr=err, markup=False, highlight=False, width=width, color_system=None if plain else "auto")


def is_interactive() -> bool:
    """Returns whether the command may prompt: it has a terminal, and was started by a person rather than an agent."""
    is_first = invocation().by_agent is None
    has_terminal = sys.stdin.isatty() and sys.stdout.isatty() and not invocation().json
    if is_run_by_agent() and has_terminal and is_first:
        print_notice(
            "info", "an agent started this command, so it asks nothing. Run it in your own terminal to be asked"
        )
    return has_terminal and not is_run_by_agent()


def is_run_by_agent() -> bool:
    started = invocation()
    if started.by_agent is None:
        from hardwon.base import spool
        from hardwon.base.workspace import Workspace

        name = click.get_current_context().info_name or ""
        workspace = Workspace.find(started.folder)
        is_announced = workspace is not None and spool.was_started_by_agent(workspace, name)
        started.by_agent = is_announced or clients.is_agents_shell()
    return started.by_agent


def dry_run_verb(dry_run: bool, done: str, planned: str) -> str:
    return f"Would {planned}" if dry_run else done


def format_cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.2f}"
    return "-" if value is None else f"{value:,}" if type(value) is int else printable(str(value))


def print_repeat_trend(row: dict[str, Any]) -> None:
    """Prints whether a rule's repeats have stopped, with a chart that has one mark for each conversation."""
    from hardwon.upkeep.metrics import format_repeat_stats

    before, since = ("".join("█" if one else "·" for one in row[side]["chart"]) for side in ("before", "since"))
    print_line(format_repeat_stats(row), "good" if row["since"]["conversations"] and not row["since"]["asked"] else "")
    print_line(f"  {before} | {since}".rstrip(), "dim")


@contextmanager
def progress_line(text: str) -> Iterator[Callable[[str], None]]:
    """Shows a progress line while work runs, and yields a function that changes its text."""
    is_terminal, ended, shown = sys.stderr.isatty(), threading.Event(), ""

    def set_text(new: str) -> None:
        nonlocal text
        text = new

    def draw() -> None:
        nonlocal shown
        while not ended.wait(_FIRST if not shown else _REDRAW if is_terminal else _REPEAT):
            if text != shown:
                shown = text
                click.echo(f"\r\x1b[K{shown}" if is_terminal else shown, err=True, nl=not is_terminal)

    drawer = threading.Thread(target=draw, daemon=True)
    drawer.start()
    try:
        yield set_text
    finally:
        ended.set()
        drawer.join()
        if shown and is_terminal:
            click.echo("\r\x1b[K", err=True, nl=False)
