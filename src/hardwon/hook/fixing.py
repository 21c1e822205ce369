"""Tells the agent, the moment that an error comes again, what got past it before."""

from hardwon.db import fixes
from hardwon.db.database import Store
from hardwon.hook.context import HookContext
from hardwon.model.hook_event import MARK
from hardwon.model.strings import checksum
from hardwon.workflows import opening


def offer_fix(hook: HookContext, signature: str, command: str) -> None:
    key = checksum(signature)

    def tell(store: Store) -> None:
        fix = fixes.best(store, signature)
        if fix and fix.fixed.split() != command.split():
            hook.agent.fix_offered[key] = hook.agent.context
            hook.tell(f"{MARK} This error was met before: `{fix.failed}` failed, and `{fix.fixed}` got past it.")

    if hook.agent.fix_offered[key] != hook.agent.context:
        opening.try_open(hook.workspace, tell)
