"""`wrong`."""

import click

from hardwon.cli import frame, output
from hardwon.curate import rule_feedback
from hardwon.model.strings import one_line


@frame.command("wrong")
@click.argument("name", metavar="RULE", shell_complete=frame.rule_ids)
@click.option("--firing", type=click.IntRange(1), help="Its number, from `hardwon show`; by default the latest.")
@frame.dry_run
def wrong(name: str, firing: int | None, dry_run: bool) -> None:
    """The call becomes a `pass` example, which `doctor` holds the rule to."""
    with frame.store() as store:
        done = rule_feedback.mark_wrong(store, name, firing, dry_run)
    told = f"{output.would(dry_run, 'Added', 'add')} a pass example to {done['path']}: {one_line(str(done['example']))}"
    hint = "\nThe rule still matches it: narrow its matcher, or add `unless`." * done["still_fires"]
    output.emit(done | {"dry_run": dry_run}, told + hint)
