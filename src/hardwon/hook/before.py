"""Before a tool runs: the guard, then advice that the call brings up."""

from __future__ import annotations

from hardwon.capture import calls
from hardwon.guard.judging import judge
from hardwon.model.tool_call import Result
from hardwon.recall import choosing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.effects.call import ResolvedCall
    from hardwon.hook.context import HookContext
    from hardwon.rules.rulebook import Rulebook


def handle(hook: HookContext) -> None:
    action = hook.moment.action
    if action is None:
        return
    action.cwd = action.cwd or hook.moment.cwd
    views = hook.scopes.calls(action)
    call, verdict = views[0][1], judge(*views[0], hook.agents)
    for book, other in views[1:]:
        verdict = verdict.joined(judge(book, other, hook.agents))
    hook.conversation.held[calls.identity(action)] = []
    if "commit" in call.line and hook.conversation.may_have_changed:
        from hardwon.hook.unseen_changes import before_commit

        hook.attempt(lambda _: before_commit(hook, call, verdict))
    if verdict.matches or verdict.question or verdict.asked:
        from hardwon.hook.enforcing import enforce

        enforce(hook, views, verdict)
    if hook.reply.decision != "deny" and (call.edits or action.reads or call.may_read or call.may_change_unseen):
        from hardwon.hook import tracking

        hook.attempt(lambda _: tracking.before(hook, views, verdict))
    hook.attempt(lambda _: _record(hook, call))
    if not hook.reply.decision:
        calls_by_book = dict(views)
        hook.attempt(lambda _: hook.show(lambda book: _concerned(book, calls_by_book[book]), "action"))


def _record(hook: HookContext, call: ResolvedCall) -> None:
    denied = hook.reply.decision == "deny"
    # A client says nothing when the person rejects a call, so one that never ends is taken for rejected.
    hook.agent.last = "acted" if denied or not (call.line or call.action.changes) else "rejected"
    if call.line and hook.book.has("requires"):
        hook.agent.call_began = hook.file_time
    hook.record_call(Result("denied") if denied else None, call)


def _concerned(book: Rulebook, call: ResolvedCall) -> dict[str, float]:
    names = [name for edit in call.edits for name in edit.names]
    # Finding what a shell line reads means parsing it, which only a scope that it may reach is worth.
    moves = book.has("scope") and "cd " in call.line
    if not call.line or moves or book.prefiltered("scope", f"{call.cwd}/{call.line}/".casefold()):
        names += [found[0] for _, found in call.reads]
    names = [name for name in names if not name.startswith("~/")]
    scores = choosing.by_words(book, call.line, "command") | choosing.by_words(book, "\n".join(names[:5]), "path")
    return scores | choosing.in_scope(book, names)
