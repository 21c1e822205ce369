"""After a tool has run: its result, and what that proves."""

from __future__ import annotations

from hardwon.guard.prefiltering import for_runs
from hardwon.inbox.capture import calls, fixes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.hook.context import HookContext


def handle(hook: HookContext) -> None:
    action, result = hook.moment.action, hook.moment.result
    if action is None or result is None:
        return
    action.cwd = action.cwd or hook.moment.cwd
    key, has_run = calls.window_key(action), result.status not in ("rejected", "denied")
    began, hook.conversation.calls_began[key] = hook.conversation.calls_began[key], []
    if began and has_run and hook.book.compiled_at >= began[0]:
        from hardwon.hook import rule_changes

        hook.attempt(lambda _: rule_changes.keep_approved(hook, *began))
    hook.record_call(result)
    hook.agent.last = result.status if result.status in ("failed", "rejected") else "acted"
    # If a call that was held ran after all, the person let it through.
    held = hook.conversation.held[calls.identity(action)] if has_run else []
    if held or ((action.command or not (action.changes or action.reads)) and hook.conversation.may_have_changed):
        from hardwon.hook import tracking

        hook.attempt(lambda _: tracking.after(hook, key, result, bool(held)))
    if not has_run:
        return
    if hook.moment.answers and hook.agent.just_stopped:
        from hardwon.hook import turn

        turn.take_answers(hook)
    views = hook.scopes.calls(action)
    for slug in held:
        if book := next((book for book, _ in views if book.get(slug)), None):
            hook.record(
                "override", book.get_many([slug])[0], book.workspace.root, problem=calls.clipped(action.command, 500)
            )
    hook.conversation.held[calls.identity(action)] = []
    if hook.workspace.captures:
        hook.attempt(_follow_failures)
    for book, call in views:
        if rules := for_runs(book, call):
            from hardwon.hook.proving import note_result

            note_result(hook, book.workspace, call, rules, result.status)
            if result.task:
                from hardwon.hook import background_runs

                background_runs.note_start(hook, action, result.task)


def _follow_failures(hook: HookContext) -> None:
    error = fixes.error_of(hook.moment)
    failure, fix = fixes.follow(hook.agent.failure or None, hook.moment, error)
    hook.agent.failure = failure or {}
    hook.entries += [fix] if fix else []
    if error and hook.moment.action:
        from hardwon.hook.fixing import offer_fix

        offer_fix(hook, error, hook.moment.action.command)
