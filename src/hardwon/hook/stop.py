"""At the end of a turn: the rules about its reply and its changes, and storing what it left in the spool."""

from __future__ import annotations

from hardwon.guard.judging import by_rules
from hardwon.model.tool_call import ToolCall
from hardwon.model.verdict import Verdict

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
    from hardwon.workflows import opening

    opening.try_open(hook.workspace)


def _check(hook: HookContext) -> None:
    verdicts = []
    for book in hook.scopes.chain() if hook.moment.text else ():
        call = hook.scopes.resolve(book, ToolCall(cwd=hook.moment.cwd))
        call.reply = hook.moment.text
        verdicts.append(by_rules(book, call, hook.agents))
    for root in hook.conversation.changed_roots:
        from hardwon.hook.unseen_changes import at_end_of_turn

        verdicts.append(at_end_of_turn(hook, root))
    verdict = Verdict([match for one in verdicts for match in one.matches])
    verdict.asked = [match for one in verdicts for match in one.asked]
    if verdict.matches or verdict.asked:
        from hardwon.hook.holding import hold

        hold(hook, verdict)
