"""Before a tool runs: the guard, then advice that the call brings up."""

from __future__ import annotations

import os

from hardwon.capture import calls
from hardwon.effects.call import ResolvedCall
from hardwon.guard.judging import judge
from hardwon.model.tool_call import Result
from hardwon.recall import choosing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.hook.context import HookContext


def handle(hook: HookContext) -> None:
    action = hook.moment.action
    if action is None:
        return
    action.cwd = action.cwd or hook.moment.cwd
    call = ResolvedCall(action, hook.workspace.root, hook.book.config.wrappers)
    verdict = judge(hook.book, call, hook.agents, hook.conversation.began or None)
    hook.conversation.held[calls.identity(action)] = []
    if verdict.matches or verdict.question:
        from hardwon.hook.enforcing import enforce

        enforce(hook, call, verdict)
    hook.attempt(lambda _: _record(hook, call))
    if not hook.reply.decision:
        hook.attempt(lambda _: _advise(hook, call))


def _record(hook: HookContext, call: ResolvedCall) -> None:
    denied = hook.reply.decision == "deny"
    # A client says nothing when the person rejects a call, so one that never ends is taken for rejected.
    hook.agent.last = "acted" if denied or not (call.line or call.action.changes) else "rejected"
    if call.line and hook.book.has("requires"):
        hook.agent.call_began = hook.file_time
    paths = [os.path.normpath(call.absolute(change.path)) for change in call.action.changes]
    created = [path for path in paths if not os.path.lexists(path)]
    hook.record_call(Result("denied") if denied else None, created)


def _advise(hook: HookContext, call: ResolvedCall) -> None:
    book = hook.book
    names = [name for edit in call.edits for name in edit.names]
    # Finding what a shell line reads means parsing it, which only a scope that it may reach is worth.
    moves = book.has("scope") and "cd " in call.line
    if not call.line or moves or book.prefiltered("scope", f"{call.cwd}/{call.line}/".casefold()):
        names += call.reads()
    scores = choosing.by_words(book, call.line, "command") | choosing.by_words(book, "\n".join(names[:5]), "path")
    hook.show(scores | choosing.in_scope(book, names), "action")
