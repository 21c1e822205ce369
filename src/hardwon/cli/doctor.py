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
def doctor(fix: bool) -> None:
    """Only damaged data makes it fail, with exit code 2."""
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
