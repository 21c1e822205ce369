"""`team`."""

from hardwon.cli import frame, output
from hardwon.exchange import team as sharing
from hardwon.model import clock
from hardwon.model.strings import plural

team = frame.group("team")


@frame.command("sync", team)
def sync() -> None:
    """Send this machine's daily counts, and fetch the team's. No prompt, command or path is sent."""
    with frame.store() as store:
        done = sharing.sync(store)
    told = (
        f"Sent {plural(done['sent'], 'changed count')}. {done['project']} is on {plural(done['machines'], 'machine')}."
    )
    output.emit(done, told)


@frame.command("status", team)
def status() -> None:
    """Say when the counts were last synced."""
    with frame.store() as store:
        found = sharing.status(store)
    told = f"Never synced. Set {sharing.URL_VARIABLE}, then run `hardwon team sync`."
    if found["synced_at"]:
        machines = plural(found["machines"], "machine")
        told = f"{found['project']}: {machines}, last synced {clock.local(found['synced_at'])}."
    output.emit(found, told)
