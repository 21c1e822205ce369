"""`search` and `loaded`."""

from typing import Any

import click

from hardwon.cli import frame, output
from hardwon.model.strings import one_line, plural
from hardwon.recall import search as searching
from hardwon.state import outbox
from hardwon.workflows import sandbox_queue


@frame.command("search")
@click.argument("words", metavar="QUERY", nargs=-1)
@click.option("--limit", default=5, help=f"How many results, {searching.MAX_LIMIT} at most.", show_default=True)
@click.option("--surface", default="all", metavar="|".join(searching.SURFACES), help="What to search.")
@click.option("--include-archived", is_flag=True, help="Search the archive too.")
def search(words: tuple[str, ...], limit: int, surface: str, include_archived: bool) -> None:
    """Every word must match, in any of its forms. No character is an operator."""
    with frame.store() as store:
        found = searching.search(
            store, " ".join(words), limit=limit, surface=surface, include_archived=include_archived
        )
    for problem in found.get("skipped", []):
        output.say(f"skipped {problem}", "warn", err=True)
    nothing = f"Nothing to search for: {found['message']}." if "message" in found else "Nothing found."
    output.emit(found, (lambda: _show(found["results"])) if found["results"] else nothing)


def _show(results: list[dict[str, Any]]) -> None:
    for one in results:
        details = [one["id"], one["node"] or "", f"({one['status']})" * (one["status"] != "active")]
        output.say(" ".join(filter(None, details)), "bold")
        if one["snippet"].replace("«", "").replace("»", "") != one["title"]:
            output.say(f"  {one_line(one['title'], 110)}")
        output.say(f"  {one['snippet']}")


@frame.command("loaded")
@click.argument("ids", metavar="ID...", nargs=-1, shell_complete=frame.rule_ids)
@click.option("--agent", default="", help="Who read them. Required.")
@click.option("--feature", default="", help="By default the one that was started, or else the git branch.")
@click.option("--verbose", is_flag=True, help="Say what was recorded.")
def loaded(verbose: bool, **given: Any) -> None:
    """The hooks do this for the rules that they show."""
    with frame.store() as store:
        done = sandbox_queue.submit(store, "loaded", given)
    lines = [
        f"Recorded {plural(done['emitted'], 'load')} by {done['agent']}.",
        *[outbox.WAITING] * done["queued"],
    ]
    lines += [f"No file in force is called {slug}." for slug in done["missing"]]
    output.emit(done, "\n".join(lines) * verbose)
