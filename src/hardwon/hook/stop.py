"""At the end of a turn: the rules about its reply and its changes, and storing a long spool."""

from __future__ import annotations

from hardwon.hook import reply
from hardwon.model.verdict import Verdict
from hardwon.state import spool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.hook.context import HookContext


def handle(hook: HookContext) -> None:
    hook.agent.last = "acted"
    # Our own flag backs the client's, which not every client sets.
    if not (hook.moment.again or hook.conversation.turn_held):
        hook.attempt(_check)
    hook.attempt(lambda _: hook.close_windows())
    hook.flush()
    if hook.conversation.awaits_repeats:
        from hardwon.hook import repeats

        hook.attempt(repeats.at_end_of_turn)
    # Loading the database costs more than all the rest. A few entries can wait for the next command or start.
    if spool.is_long(hook.workspace):
        from hardwon.workflows import opening

        opening.try_open(hook.workspace)


def _check(hook: HookContext) -> None:
    verdicts = [reply.verdict(hook)]
    for root in hook.conversation.changed_roots:
        from hardwon.hook.unseen_changes import at_end_of_turn

        verdicts.append(at_end_of_turn(hook, root))
    verdict = Verdict([match for one in verdicts for match in one.matches])
    verdict.asked = [match for one in verdicts for match in one.asked]
    if verdict.matches or verdict.asked:
        from hardwon.hook.holding import hold

        hold(hook, verdict)
