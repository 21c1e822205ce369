"""`forget`."""

import click

from hardwon.cli import frame, output
from hardwon.db import forgetting
from hardwon.model import clock
from hardwon.model.errors import BadInput


@frame.command("forget")
@click.argument("name", metavar="EVENT")
@frame.dry_run
def forget(name: str, dry_run: bool) -> None:
    """EVENT is an id from `hardwon list events`. Backups and archives lose the text too; rule files are left to you."""
    number = name.strip().lower().removeprefix("event:")
    if not number.isdecimal() or len(number) > 18:
        raise BadInput("invalid_id", f"{name!r} is not an event's id, such as event:12")
    with frame.store() as store:
        event = forgetting.forget(store, int(number), dry_run)
    verb = output.would(dry_run, "Forgot", "forget")
    told = f"{verb} the text of event:{event.id}, a {event.type} on {clock.local_day(event.at)}."
    output.emit({"id": f"event:{event.id}", "dry_run": dry_run}, told)
