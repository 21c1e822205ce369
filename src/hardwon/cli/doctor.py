"""Defines `doctor`, `track`, `compact` and `maintain`."""

from dataclasses import asdict

import click

from hardwon.base.errors import CorruptData
from hardwon.base.strings import plural
from hardwon.cli import frame, output
from hardwon.upkeep import doctor as examining
from hardwon.upkeep import maintaining, redacting, tracking

_SHOWN = 20  # findings of a check
_SECRETS_SHOWN = 30  # files
_LEFT = "Git's history, exports and the clients' transcripts still hold them, so replace any secret that was real."
_LISTED = 20
_LINKS = {
    "violations": "violation",
    "precedents": "precedent",
    "applications": "application",
    "validations": "validation",
}


@frame.command("doctor", details="Only damaged data makes it fail, with exit code 2.")
@click.option(
    "--fix", is_flag=True, help="Fix what is safe to fix: the database, the index, missing files, moved hooks."
)
@click.option(
    "--redact",
    is_flag=True,
    help="For people: remove secrets from stored text, backups and rules, after a preview.",
)
@click.option("--yes", "-y", is_flag=True, help="With --redact, do not ask.")
@click.option("--dry-run", is_flag=True, help="With --redact, only show what would change.")
def doctor(fix: bool, redact: bool, yes: bool, dry_run: bool) -> None:
    if (redact and fix) or ((yes or dry_run) and not redact):
        raise click.UsageError("--yes and --dry-run go with --redact, and --fix goes alone.")
    if redact:
        redact_stored_secrets(yes, dry_run)
        return
    workspace = frame.workspace()
    fixed = examining.fix(workspace) if fix else []
    report = examining.run_all_checks(workspace)

    def print_result() -> None:
        for line in fixed:
            output.print_line(f"fixed    {line}", "good")
        for check in (check for check in report["checks"] if not check["ok"]):
            output.print_line(f"{check['severity']:8} {check['id']}", "bad" if check["severity"] == "error" else "warn")
            for finding in check["findings"][:_SHOWN]:
                output.print_line(f"  {finding['text']}")
                if finding["command"]:
                    output.print_line(f"    {finding['command']}", "bold")
            if len(check["findings"]) > _SHOWN:
                output.print_line(f"  and {len(check['findings']) - _SHOWN} more; --json lists all")
        passed = len(report["checks"]) - report["failedCount"]
        output.print_line(
            f"{passed} of {plural(len(report['checks']), 'check')} pass.", "" if report["failedCount"] else "good"
        )

    fault = {} if report["ok"] else {"ok": False, "reason": "corrupt_data", "message": "some data is damaged"}
    output.print_result({"report": report, "fixed": fixed} | fault, print_result)
    if fault:
        click.get_current_context().exit(CorruptData.exit_code)


def redact_stored_secrets(yes: bool, dry_run: bool) -> None:
    with frame.open_current_store() as store:
        planned = redacting.plan(store)
        places = planned.places
        if not output.invocation().json:
            _print_secret_locations(places)
        if places and not yes and not dry_run and output.is_interactive():
            yes = click.confirm("Make these changes? They cannot be undone")
        if done := bool(yes and not dry_run):
            redacting.apply(store, planned)
    told = f"Changed {plural(len(places), 'file')}. {_LEFT}"
    if not done:
        told = "Nothing was changed. `hardwon doctor --redact --yes` makes these changes."
    data = {"places": list(map(asdict, places)), "redacted": done and bool(places), "dry_run": dry_run}
    output.print_result(data, told if places else "No secret was found in the rules, the database or the backups.")


def _print_secret_locations(places: list[redacting.SecretLocation]) -> None:
    for place in places[:_SECRETS_SHOWN]:
        what = "it cannot be searched" if place.action == "delete" else plural(place.count, "text")
        output.print_line(f"{place.action} {place.path}: {what}")
        for sample in place.samples if "/backups/" not in place.path else ():
            output.print_line(f"    {sample}", "dim")
    if len(places) > _SECRETS_SHOWN:
        output.print_line(f"and {len(places) - _SECRETS_SHOWN} more; --json lists all")


@frame.command("track", details="Each link is made once, so it is safe to run at any time.")
def link_events() -> None:
    with frame.open_current_store() as store:
        done = tracking.link_new_events(store).as_json()
    lines = [f"{one['event']}  {one['kind'].replace('_', ' ')}  {one['target']}" for one in done["links"][:_LISTED]]
    counts = ", ".join(plural(done[name], noun) for name, noun in _LINKS.items() if done[name])
    output.print_result(done, "\n".join([*lines, f"Linked {counts}." if counts else "Nothing new to link."]))


@frame.command(
    "compact",
    details="Counts and confidence stay as they are. Tool calls older than the setting `call_days` are forgotten.",
)
@click.option("--days", type=click.IntRange(0, 36500), default=30, show_default=True, help="Keep events this recent.")
@frame.dry_run
def compact(days: int, dry_run: bool) -> None:
    with frame.open_current_store() as store:
        done = maintaining.compact_event_history(store, days, dry_run)
    lines = [f"No event is older than {plural(days, 'day')}."]
    if done["archived"]:
        verb = output.dry_run_verb(dry_run, "Moved", "move")
        lines = [f"{verb} {plural(done['archived'], 'event')} to {done['folder']}:"]
        lines += [f"  {one['name']}  {one['events']:,}" for one in done["files"]]
    if done["calls_expired"]:
        lines.append(
            f"{output.dry_run_verb(dry_run, 'Forgot', 'forget')} {plural(done['calls_expired'], 'old tool call')}."
        )
    output.print_result(done, "\n".join(lines))


@frame.command("maintain", details="The hook starts this once a day, so it needs no cron.")
@click.option(
    "--background", is_flag=True, help="Keep notices for the next conversation, as the hook's daily run does."
)
@click.option("--force", is_flag=True, help="Also run the jobs that are not due.")
@click.option("--exit-code", is_flag=True, help="Exit with 1 if a job fails.")
def maintain(background: bool, force: bool, exit_code: bool) -> None:
    with frame.open_current_store() as store:
        if background:
            store.announce = None
        done = maintaining.maintain(store, force, wait=not background)
    if fails := exit_code and done["failed"]:
        done |= {"ok": False, "reason": "job_failed", "message": f"these jobs failed: {', '.join(done['failed'])}"}
    output.print_result(done, "\n".join("{job:9} {status:8} {message}".format(**job).rstrip() for job in done["jobs"]))
    if fails:
        click.get_current_context().exit(1)
