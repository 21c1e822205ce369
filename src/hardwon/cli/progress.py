"""A line on stderr that says what a long command is doing."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

_FIRST, _REDRAW, _REPEAT = 0.4, 0.2, 5  # seconds


@contextmanager
def progress_line(text: str) -> Iterator[Callable[[str], None]]:
    """Yields a function that changes the text. Quick work shows nothing. With no terminal, each change is a line."""
    is_terminal, ended, shown = sys.stderr.isatty(), threading.Event(), ""

    def change(new: str) -> None:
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
        yield change
    finally:
        ended.set()
        drawer.join()
        if shown and is_terminal:
            click.echo("\r\x1b[K", err=True, nl=False)
