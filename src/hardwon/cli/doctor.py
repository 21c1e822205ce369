"""`doctor`."""

import click

from hardwon.cli import frame, output
from hardwon.model.errors import Corrupt
from hardwon.model.strings import plural
from hardwon.workflows import doctor as examining

_SHOWN = 20  # findings of a check


@frame.command("doctor")
@click.option(
    "--fix", is_flag=True, help="Mend what is safe to mend: the database, the index, missing files, moved hooks."
)
@click.option(
    "--redact",
    is_flag=True,
    help="For people: remove secrets from stored text, backups and rules, after a preview.",
)
@click.option("--yes", "-y", is_flag=True, help="With --redact, do not ask.")
@click.option("--dry-run", is_flag=True, help="With --redact, only show what would change.")
def doctor(fix: bool, redact: bool, yes: bool, dry_run: bool) -> None:
    """Only damaged data makes it fail, with exit code 2."""
    if (redact and fix) or ((yes or dry_run) and not redact):
        raise click.UsageError("--yes and --dry-run go with --redact, and --fix goes alone.")
    if redact:
        from hardwon.cli.redacting import redact_stored

        redact_stored(yes, dry_run)
        return
    workspace = frame.workspace()
    fixed = examining.fix(workspace) if fix else []
    report = examining.examine(workspace)

    def tell() -> None:
        for line in fixed:
            output.say(f"fixed    {line}", "good")
        for check in (check for check in report["checks"] if not check["ok"]):
            output.say(f"{check['severity']:8} {check['id']}", "bad" if check["severity"] == "error" else "warn")
            for finding in check["findings"][:_SHOWN]:
                output.say(f"  {finding['text']}")
                if finding["command"]:
                    output.say(f"    {finding['command']}", "bold")
            if len(check["findings"]) > _SHOWN:
                output.say(f"  and {len(check['findings']) - _SHOWN} more; --json lists all")
        passed = len(report["checks"]) - report["failedCount"]
        output.say(
            f"{passed} of {plural(len(report['checks']), 'check')} pass.", "" if report["failedCount"] else "good"
        )

    fault = {} if report["ok"] else {"ok": False, "reason": "corrupt_data", "message": "some data is damaged"}
    output.emit({"report": report, "fixed": fixed} | fault, tell)
    if fault:
        click.get_current_context().exit(Corrupt.exit_code)
