"""`migrate`."""

import os
from collections import Counter

import click

from hardwon.cli import frame, output, sharing
from hardwon.exchange.migration import sources, storing
from hardwon.model.strings import plural

_NOUNS = {"archived_rules": "archived rule", "history": "history record", "checks": "logged check"}


@frame.command("migrate")
@click.argument("place", metavar="[DIR]", default="")
@click.option("--yes", "-y", is_flag=True, help="Keep blocking rules blocking, without asking.")
@frame.dry_run
def migrate(place: str, yes: bool, dry_run: bool) -> None:
    """DIR is a project, by default this one, or a folder or file of AIOSON, learning-loop, Cursor, Claude Code,
    hookify or .learnings. It is never changed, and a second run takes only what is new.
    """
    with frame.store() as store:
        found = sources.read(os.path.expanduser(place) or store.workspace.root, is_project=not place)
        if not (yes or dry_run) and output.is_interactive():
            blocking = storing.blocking(store, found)
            sharing.show_levels(blocking)
            yes = bool(blocking) and click.confirm("Keep these rules blocking?", default=True)
        done = storing.migrate(store, found, yes, dry_run)
    again = ["migrate", *[place] * bool(place)]
    output.skipped(done.skipped)

    def tell() -> None:
        took = _listed(done.counts) or "nothing new"
        output.say(f"{output.would(dry_run, 'Took', 'take')} from {', '.join(done.sources)}: {took}.", "good")
        if done.known:
            output.say(f"Here already: {_listed(done.known)}.")
        for one in done.warnings:
            output.say(f"{one['file']}:{one['line'] or 1}: {one['reason']}", "dim")
        sharing.tell_levels(done.lowered, done.restored, again)

    output.emit(vars(done) | {"dry_run": dry_run} | sharing.restoring(done.lowered, again), tell)


def _listed(counts: Counter[str]) -> str:
    return ", ".join(plural(counts[kind], _NOUNS.get(kind, kind[:-1])) for kind in storing.KINDS if counts[kind])
