"""`track`, `compact` and `maintain`."""

import click

from hardwon.cli import frame, output
from hardwon.curate import compacting, tracking
from hardwon.model.strings import plural

_LISTED = 20
_LINKS = {
    "violations": "violation",
    "precedents": "precedent",
    "applications": "application",
    "validations": "validation",
}


@frame.command("track")
def track() -> None:
    """Each link is made once, so it is safe to run at any time."""
    with frame.store() as store:
        done = tracking.track(store).as_json()
    lines = [f"{one['event']}  {one['kind'].replace('_', ' ')}  {one['target']}" for one in done["links"][:_LISTED]]
    counts = ", ".join(plural(done[name], noun) for name, noun in _LINKS.items() if done[name])
    output.emit(done, "\n".join([*lines, f"Linked {counts}." if counts else "Nothing new to link."]))


@frame.command("compact")
@click.option("--days", type=click.IntRange(0, 36500), default=30, show_default=True, help="Keep events this recent.")
@frame.dry_run
def compact(days: int, dry_run: bool) -> None:
    """Counts and confidence stay as they are. Tool calls older than the setting `call_days` are forgotten."""
    with frame.store() as store:
        done = compacting.compact(store, days, dry_run)
    lines = [f"No event is older than {plural(days, 'day')}."]
    if done["archived"]:
        lines = [f"{output.would(dry_run, 'Moved', 'move')} {plural(done['archived'], 'event')} to {done['folder']}:"]
        lines += [f"  {one['name']}  {one['events']:,}" for one in done["files"]]
    if done["calls_expired"]:
        lines.append(f"{output.would(dry_run, 'Forgot', 'forget')} {plural(done['calls_expired'], 'old tool call')}.")
    output.emit(done, "\n".join(lines))


@frame.command("maintain")
@click.option(
    "--background", is_flag=True, help="Keep notices for the next conversation, as the hook's daily run does."
)
@click.option("--force", is_flag=True, help="Also run the jobs that are not due.")
@click.option("--exit-code", is_flag=True, help="Exit with 1 if a job fails.")
def maintain(background: bool, force: bool, exit_code: bool) -> None:
    """The hook starts this once a day, so it needs no cron."""
    from hardwon.workflows import maintaining

    with frame.store() as store:
        if background:
            store.announce = None
        done = maintaining.maintain(store, force, wait=not background)
    if fails := exit_code and done["failed"]:
        done |= {"ok": False, "reason": "job_failed", "message": f"these jobs failed: {', '.join(done['failed'])}"}
    output.emit(done, "\n".join("{job:9} {status:8} {message}".format(**job).rstrip() for job in done["jobs"]))
    if fails:
        click.get_current_context().exit(1)
