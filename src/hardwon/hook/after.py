"""After a tool has run: its result, and what that proves."""

from __future__ import annotations

from hardwon.capture import calls, fixes
from hardwon.effects.call import ResolvedCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.hook.context import HookContext


def handle(hook: HookContext) -> None:
    action, result = hook.moment.action, hook.moment.result
    if action is None or result is None:
        return
    action.cwd = action.cwd or hook.moment.cwd
    hook.record_call(result)
    hook.agent.last = result.status if result.status in ("failed", "rejected") else "acted"
    if result.status in ("rejected", "denied"):
        return
    held = calls.identity(action)
    for rule in hook.book.get_many(hook.conversation.held[held]):  # it ran after all, so the person let it through
        hook.record("override", rule, problem=calls.clipped(action.command, 500))
    hook.conversation.held[held] = []
    hook.attempt(_follow_failures)
    if result.status not in ("ok", "failed") or not action.command or not hook.book.has("requires"):
        return
    call = ResolvedCall(action, hook.workspace.root, hook.book.config.wrappers)
    if rules := hook.book.prefiltered("requires", call.prefilter_text):
        from hardwon.guard.requirements import Requirements

        requirements = Requirements(hook.workspace)
        for rule in rules:
            if result.status == "ok":
                requirements.note_success(rule, call, hook.agent.call_began or None)
            else:
                requirements.note_failure(rule, call)


def _follow_failures(hook: HookContext) -> None:
    error = fixes.error_of(hook.moment)
    failure, fix = fixes.follow(hook.agent.failure or None, hook.moment, error)
    hook.agent.failure = failure or {}
    hook.entries += [fix] if fix else []
    if error and hook.moment.action:
        from hardwon.hook.fixing import offer_fix

        offer_fix(hook, error, hook.moment.action.command)
