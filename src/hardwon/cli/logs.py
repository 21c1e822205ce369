"""`extract`."""

import click

from hardwon.cli import frame, output
from hardwon.model.strings import plural
from hardwon.workflows import extracting


@frame.command("extract")
@click.argument("day", metavar="[DATE]", default="yesterday")
def extract(day: str) -> None:
    """It reads memory/DATE.md, by default yesterday's, and records nothing."""
    with frame.store() as store:
        found = extracting.extract(store, day)
    output.skipped(found["skipped"])
    lines = [f"{one['file']}:{one['line']}: {one['kind']}: {one['text']}" for one in found["signals"]]
    known = f" ({found['captured']:,} captured already)" * bool(found["captured"])
    if not found["files"]:
        message = f"There is no daily log for {found['date']}: it would be memory/{found['date']}.md."
    elif lines:
        ways = "Keep them with `hardwon record` or `hardwon lesson add`; `hardwon learn` proposes the stated rules."
        message = f"{plural(len(lines), 'passage')} not yet captured{known}.\n{ways}"
    elif known:
        message = f"Nothing new in the log for {found['date']}{known}."
    else:
        message = f"Found no debugging, lesson, feedback or new capability in {', '.join(found['files'])}."
    output.emit(found | {"message": message}, "\n".join([*lines, message]))
