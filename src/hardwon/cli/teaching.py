"""`teach`."""

from typing import Any

import click

from hardwon.cli import frame, output
from hardwon.cli.reviewing import show_backtest, show_rule
from hardwon.db.database import Store
from hardwon.model.rule import ENFORCEMENTS
from hardwon.workflows import teaching


@frame.command("teach")
@click.argument("sentence", nargs=-1, required=True)
@click.option("--yes", "-y", is_flag=True, help="Put it in force without asking.")
@click.option("--global", "personal", is_flag=True, help="For all your projects, in your config folder.")
@click.option("--replace", is_flag=True, help="Archive the rules that it contradicts.")
@click.option(
    "--command", multiple=True, metavar="PATTERN", help="A command to match, in place of the drafted matcher."
)
@click.option("--unless", multiple=True, metavar="PATTERN", help="A form of that command to exempt.")
@click.option("--line", multiple=True, metavar="REGEX", help="Text to match in the raw command line.")
@click.option("--paths", multiple=True, metavar="GLOB", help="Files whose writing it matches.")
@click.option("--new", flag_value="true", default=None, help="Match only the creation of a file.")
@click.option("--content", multiple=True, metavar="REGEX", help="Text that an edit may not add.")
@click.option("--branches", multiple=True, metavar="GLOB", help="Branches on which it holds.")
@click.option("--requires", multiple=True, metavar="PATTERN", help="A command that must have succeeded first.")
@click.option("--scope", multiple=True, metavar="GLOB", help="Files that bring it up.")
@click.option("--triggers", multiple=True, metavar="WORD", help="Words that bring it up.")
@click.option("--enforce", type=click.Choice(ENFORCEMENTS, case_sensitive=False))
@click.option("--load", type=click.Choice(["always", "relevant"], case_sensitive=False))
@click.option("--category")
@click.option("--priority")
@frame.dry_run
def teach(sentence: tuple[str, ...], yes: bool, personal: bool, replace: bool, dry_run: bool, **given: Any) -> None:
    """It shows the draft and what it would have stopped, then asks. With nobody to ask, it queues a proposal."""
    words = " ".join(sentence)
    fields = {name: [value] if isinstance(value, str) else value for name, value in given.items() if value}
    with frame.store() as store:
        taught = teaching.prepare(store, words, fields)
        if not frame.invocation().json:
            show_rule(taught.rule)
            show_backtest(taught.rule, taught.backtest, taught.too_broad, [f"rule:{one}" for one in taught.conflicts])
        if not (yes or dry_run or output.is_interactive()):
            number = teaching.queue(store, taught, words).id
            told = f"Not in force yet. Add --yes, or run: hardwon review --accept {number}"
            output.emit(taught.as_json(store) | {"proposal": number, "dry_run": False}, told)
        elif yes or dry_run:
            _put(store, taught, personal, replace or (dry_run and not yes), dry_run)
        elif click.confirm("Archive that, and put this in force?" if taught.conflicts else "Put it in force?", True):
            _put(store, taught, personal, True, False)


def _put(store: Store, taught: teaching.Taught, personal: bool, replace: bool, dry_run: bool) -> None:
    data = teaching.put_in_force(store, taught, personal, replace, dry_run).as_json(store)
    verb = output.would(dry_run, "Confirmed", "confirm") if taught.known else output.would(dry_run, "Wrote", "write")
    output.emit(data | {"dry_run": dry_run}, lambda: output.say(f"{verb} {data['path']}", "good"))
