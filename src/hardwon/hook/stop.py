"""At the end of a turn: the rules about its reply and its changes, and storing a long spool."""

from __future__ import annotations

from hardwon.hook import reply
from hardwon.state import spool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.hook.context import HookContext


def handle(hook: HookContext) -> None:
    hook.agent.last = "acted"
    hook.attempt(lambda _: hook.close_windows())
    hook.attempt(_check)
    hook.flush()
    if hook.conversation.awaits_repeats:
        from hardwon.hook import repeats

        hook.attempt(repeats.at_end_of_turn)
    # Loading the database costs more than all the rest. A few entries can wait for the next command or start.
    if spool.is_long(hook.workspace):
        from hardwon.workflows import opening

        opening.try_open(hook.workspace)


def _check(hook: HookContext) -> None:
    verdict, conversation = reply.verdict(hook), hook.conversation
    conversation.stashed_roots = []
    for root in conversation.changed_roots:
        from hardwon.hook.unseen_changes import at_end_of_turn

        found = at_end_of_turn(hook, root)
        verdict.matches += found.matches
        verdict.asked += found.asked
        verdict.unknown += found.unknown
    conversation.is_unchecked = False
    if verdict.unjudged:
        from hardwon.hook import unjudged

        unjudged.report(hook, verdict)
    if verdict.matches or verdict.asked:
        from hardwon.hook.holding import hold

        hold(hook, verdict.with_matches(verdict.matches))
