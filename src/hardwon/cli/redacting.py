"""`doctor --redact`."""

from dataclasses import asdict

import click

from hardwon.cli import frame, output
from hardwon.model.strings import plural
from hardwon.workflows import redacting

_SHOWN = 30  # files
_LEFT = "Git's history, exports and the clients' transcripts still hold them, so replace any secret that was real."


def redact_stored(yes: bool, dry_run: bool) -> None:
    with frame.store() as store:
        planned = redacting.plan(store)
        places = planned.places
        if not output.invocation().json:
            _show(places)
        if places and not yes and not dry_run and output.is_interactive():
            yes = click.confirm("Make these changes? They cannot be undone")
        if done := bool(yes and not dry_run):
            redacting.apply(store, planned)
    told = f"Changed {plural(len(places), 'file')}. {_LEFT}"
    if not done:
        told = "Nothing was changed. `hardwon doctor --redact --yes` makes these changes."
    data = {"places": list(map(asdict, places)), "redacted": done and bool(places), "dry_run": dry_run}
    output.emit(data, told if places else "No secret was found in the rules, the database or the backups.")


def _show(places: list[redacting.Place]) -> None:
    for place in places[:_SHOWN]:
        what = "it cannot be searched" if place.action == "delete" else plural(place.count, "text")
        output.say(f"{place.action} {place.path}: {what}")
        for sample in place.samples if "/backups/" not in place.path else ():
            output.say(f"    {sample}", "dim")
    if len(places) > _SHOWN:
        output.say(f"and {len(places) - _SHOWN} more; --json lists all")
