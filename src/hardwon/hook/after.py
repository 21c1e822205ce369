"""After a tool has run: its result, and what that proves."""

from __future__ import annotations

from hardwon.capture import calls, fixes
from hardwon.guard.call import Call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.hook.context import Visit


def handle(visit: Visit) -> None:
    action, result = visit.moment.action, visit.moment.result
    if action is None or result is None:
        return
    action.cwd = action.cwd or visit.moment.cwd
    visit.record_call(result)
    visit.changes[visit.own("last")] = result.status if result.status in ("failed", "rejected") else "acted"
    if result.status in ("rejected", "denied"):
        return
    held = f"held {calls.identity(action)}"
    for rule in visit.book.some(visit.recall(held) or []):  # it ran after all, so the person let it through
        visit.record("override", rule, problem=calls.clipped(action.command, 500))
    visit.changes[held] = None
    visit.attempt(_follow_failures)
    if result.status not in ("ok", "failed") or not action.command or not visit.book.has("requires"):
        return
    call = Call(action, visit.workspace.root, visit.book.config.wrappers)
    if rules := visit.book.cued("requires", call.cue_text):
        from hardwon.guard.requirements import Requirements

        requirements = Requirements(visit.workspace)
        for rule in rules:
            if result.status == "ok":
                requirements.note_success(rule, call, visit.recall(visit.own("call began")))
            else:
                requirements.note_failure(rule, call)


def _follow_failures(visit: Visit) -> None:
    error = fixes.error_of(visit.moment)
    visit.changes[visit.own("failure")], fix = fixes.follow(visit.recall(visit.own("failure")), visit.moment, error)
    visit.entries += [fix] if fix else []
    if error and visit.moment.action:
        from hardwon.hook.fixing import offer_fix

        offer_fix(visit, error, visit.moment.action.command)
