"""`learn`."""

import sys
from pathlib import Path

import click
from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

from hardwon.cli import frame, output
from hardwon.db import items
from hardwon.drafting import item_context
from hardwon.model.strings import one_line, plural
from hardwon.workflows import learning, reviewing


@frame.command("learn")
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path))
@click.option("--pending", is_flag=True, help="List the items that nobody has drafted yet.")
@click.option("--dismiss", metavar="ID", multiple=True, help="Drop a pending item.")
def learn(paths: tuple[Path, ...], pending: bool, dismiss: tuple[str, ...]) -> None:
    """PATHS are transcripts, instruction files, daily logs, or folders of them; by default, this project's own."""
    if dismiss:
        return _dismiss(dismiss)
    if pending:
        return _list_pending()
    columns = ("Reading", BarColumn(), DownloadColumn(), TimeRemainingColumn())
    bar = Progress(*columns, console=output.console(err=True), transient=True, disable=not sys.stderr.isatty())
    with frame.store() as store:
        with bar:
            task = bar.add_task("", total=None)
            learned = learning.learn(store, paths, lambda done, total: bar.update(task, completed=done, total=total))
        reviews = reviewing.reviews(store)
    output.skipped(learned.skipped)

    def tell() -> None:
        new = [plural(learned.counts.get(kind, 0), f"new {kind}") for kind in ("call", "failure", "correction")]
        output.say(f"Read {plural(learned.files, 'file')}: {', '.join(new)}.")
        for review in reviews[:10]:
            hits = len(review.backtest.hits)
            broke = f"  (your agent broke this {plural(hits, 'time')})" if hits else ""
            output.say(f"  {review.proposal.id:>3}  {one_line(review.proposal.rule.title, 90)}{broke}")
        output.say(f"{plural(len(reviews), 'proposal')}. Next: hardwon review" if reviews else "Nothing to review.")

    output.emit(vars(learned) | {"proposals": [review.as_json() for review in reviews]}, tell)
    return None


def _dismiss(names: tuple[str, ...]) -> None:
    with frame.store() as store, store.transaction():
        found = [items.pending(store, name) for name in names]
        for item in found:
            items.dismiss(store, item)
    output.emit({"dismissed": [item.id for item in found]}, f"Dismissed {plural(len(found), 'item')}.")


def _list_pending() -> None:
    with frame.store() as store:
        found = [item_context.describe(store, item) for item in items.list_pending(store)]
    output.emit({"items": found}, "\n".join(f"{item['id']} {item['text']}" for item in found))
