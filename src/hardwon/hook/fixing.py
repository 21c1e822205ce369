"""Tells the agent, the moment that an error comes again, what got past it before."""

from hardwon.db import fixes
from hardwon.db.database import Store
from hardwon.hook.context import Visit
from hardwon.model.hook_event import MARK
from hardwon.model.strings import checksum
from hardwon.workflows import opening


def offer_fix(visit: Visit, signature: str, command: str) -> None:
    key = visit.own(f"fix {checksum(signature)}")

    def tell(store: Store) -> None:
        fix = fixes.best(store, signature)
        if fix and fix.fixed.split() != command.split():
            visit.changes[key] = visit.context_number
            visit.tell(f"{MARK} This error was met before: `{fix.failed}` failed, and `{fix.fixed}` got past it.")

    if visit.recall(key) != visit.context_number:
        opening.in_passing(visit.workspace, tell)
