"""Implements the `record` and `feedback` commands."""

import sys
from typing import IO, Any

import click

from hardwon.base import spool
from hardwon.base.errors import BadInput
from hardwon.base.strings import plural
from hardwon.base.workspace import Workspace
from hardwon.cli import frame, output
from hardwon.inbox.capture import messages, reports
from hardwon.inbox.capture import reports as scoring
from hardwon.upkeep import sandbox_queue


@frame.command(
    "record",
    details="TYPE is mistake, success, debug_session, feedback or discovery. With - it reads JSON Lines from stdin.",
)
@click.argument("kind", metavar="TYPE")
@click.option("--problem", default="", help="What happened.")
@click.option("--solution", default="", help="What put it right.")
@click.option("--category", default="")
@click.option("--tags", default="", metavar="A,B")
@click.option("--feature", default="")
@click.option("--sentiment", type=click.Choice(["positive", "negative"], case_sensitive=False), help="For feedback.")
def record(kind: str, **given: str) -> None:
    with frame.open_current_store() as store:
        if not store.writable:
            lines = sandbox_queue.queue_json_event_lines(store, sys.stdin.buffer, "stdin") if kind == "-" else {}
            output.print_skipped(lines.get("skipped", []))
            output.print_result(lines or sandbox_queue.submit(store, "record", {"type": kind, **given}), spool.WAITING)
            return
        if kind == "-":
            done = reports.record_events_from_jsonl(store, sys.stdin.buffer, "stdin")
            output.print_skipped(done.skipped)
            known = f" {done.duplicates:,} were known already." if done.duplicates else ""
            aside = f" Set {plural(done.skipped_count, 'line')} aside in {done.set_aside}." if done.skipped else ""
            output.print_result(vars(done), f"Recorded {plural(done.recorded, 'event')}.{known}{aside}")
            return
        try:
            event = reports.event_from_report({"type": kind, **given})
        except ValueError as error:
            raise BadInput("bad_event", f"cannot record it: {error}") from None
        number = reports.record_event(store, event, store.workspace.branch)
    output.print_result({"recorded": 1, "id": f"event:{number}"}, f"Recorded event:{number}.")


@frame.command("feedback", details="What counts as feedback is recorded. Without TEXT it reads stdin.")
@click.argument("words", metavar="[TEXT]", nargs=-1)
@click.option("--jsonl", type=click.File("rb"), help="Many messages: JSON Lines of objects with `text`.")
@click.option("--dry-run", is_flag=True, help="Record nothing.")
def feedback(words: tuple[str, ...], jsonl: IO[bytes] | None, dry_run: bool) -> None:
    workspace = Workspace.find(output.invocation().folder) if dry_run else frame.workspace()
    phrases = messages.custom_phrases(workspace) if workspace else None
    if jsonl:
        texts, skipped = scoring.read_messages(jsonl)
        output.print_skipped(skipped)
    else:
        texts = [" ".join(words) or sys.stdin.buffer.read(reports.MAX_LINE_BYTES).decode("utf-8-sig", "replace")]
        if not texts[0].strip():
            raise BadInput("bad_arguments", "give a message, as TEXT or on stdin")
    scored = scoring.classify_and_score_messages(texts, phrases)
    if not dry_run:
        with frame.open_current_store() as store:
            scoring.record_feedback(store, scored)
    results: list[dict[str, Any]] = [one.as_json() for one in scored]
    lines = [
        f"{one['label']} (score {one['signal_score']:+.1f})" + (f": {one['statement']}" if one["statement"] else "")
        for one in results
    ]
    output.print_result({"results": results, "skipped": skipped} if jsonl else results[0], "\n".join(lines))
