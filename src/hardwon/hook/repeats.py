"""Tells the person, once, of a request or a failure that has come up in three conversations."""

from __future__ import annotations

from hardwon.db import items, proposals
from hardwon.inbox import catching_up
from hardwon.model.strings import one_line
from hardwon.workflows import background, opening

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.db.database import Store
    from hardwon.hook.context import HookContext

_TOLD = 3  # repeats named at a time


def at_start(hook: HookContext, store: Store) -> None:
    """Looks for new repeats as a conversation starts.

    A long history is left to upkeep, whose findings are told when the first turn ends.
    """
    if catching_up.may_find_repeats(store):
        if catching_up.is_quick(store):
            catching_up.with_repeats(store)
        elif hook.book.config.auto_maintain:
            background.claim_today(hook.workspace)
            background.maintain(hook.workspace)
            hook.conversation.awaits_repeats = True
    _tell(hook, store)


def at_end_of_turn(hook: HookContext) -> None:
    hook.conversation.awaits_repeats = False
    opening.try_open(hook.workspace, lambda store: _tell(hook, store))


def _tell(hook: HookContext, store: Store) -> None:
    if not (found := items.untold(store)):
        return
    items.mark_told(store)
    waiting = proposals.list_all(store, "pending")
    lines = []
    for item in found[:_TOLD]:
        what = "you have said this" if item.kind == "request" else "your agent has met this error"
        said = f'{what} in {item.conversations:,} conversations: "{one_line(item.text, 100)}".'
        if any(piece in one.evidence for one in waiting for piece in item.evidence[-1:]):
            lines.append(f"{said} A rule for it waits: run `hardwon review`")
        elif item.status == "pending":
            lines.append(f'{said} For a rule, ask your agent to "use the hardwon skill"')
    hook.notify(lines + ([f"and {len(found) - _TOLD:,} more: run `hardwon learn`"] if len(found) > _TOLD else []))
