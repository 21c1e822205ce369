"""`forget`."""

import re

import click

from hardwon.cli import frame, output
from hardwon.db import comments, forgetting, items
from hardwon.inbox import history
from hardwon.model import clock
from hardwon.model.errors import BadInput
from hardwon.model.strings import plural


@frame.command("forget")
@click.argument("name", metavar="ID")
@frame.dry_run
def forget(name: str, dry_run: bool) -> None:
    """ID is event:N from `hardwon list events`, message:N or comment:N from `learn --digest`, or item:N for all of an
    item's evidence. Backups and archives lose the text too; rule files are left to you.
    """
    if not (found := re.fullmatch(r"(?:(event|message|comment|item):)?(\d{1,18})", name.strip().lower())):
        raise BadInput("invalid_id", f"{name!r} is not an id such as event:12, message:12 or item:3")
    kind, number = found[1] or "event", int(found[2])
    with frame.store() as store:
        if kind == "event":
            event = forgetting.forget(store, number, dry_run)
            what = f"a {event.type} on {clock.local_day(event.at)}"
        else:
            if kind == "item":
                pieces = items.named(store, number).evidence
            else:
                read = history.read if kind == "message" else comments.get_many
                pieces = [one.quote for one in read(store, [number])]
            if not pieces:
                raise BadInput("not_found", f"{kind}:{number} has no quoted text that Hardwon can read")
            if not dry_run and "url" in pieces[0]:
                forgetting.forget_comments(store, [piece["url"] for piece in pieces])
            elif not dry_run:
                forgetting.forget_evidence(store, pieces)
            what = plural(len(pieces), "quotation")
    told = f"{output.would(dry_run, 'Forgot', 'forget')} the text of {kind}:{number}, {what}."
    output.emit({"id": f"{kind}:{number}", "dry_run": dry_run}, told)
