"""Before a tool runs: the guard, then advice that the call brings up."""

from __future__ import annotations

import os

from hardwon.capture import calls
from hardwon.guard.call import Call
from hardwon.guard.judging import judge
from hardwon.model.tool_call import Result
from hardwon.recall import choosing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.hook.context import Visit


def handle(visit: Visit) -> None:
    action = visit.moment.action
    if action is None:
        return
    action.cwd = action.cwd or visit.moment.cwd
    call = Call(action, visit.workspace.root, visit.book.config.wrappers)
    verdict = judge(visit.book, call, visit.agents, visit.recall("began"))
    visit.changes[f"held {calls.identity(action)}"] = None
    if verdict.matches or verdict.question:
        from hardwon.hook.enforcing import enforce

        enforce(visit, call, verdict)
    visit.attempt(lambda _: _record(visit, call))
    if not visit.reply.decision:
        visit.attempt(lambda _: _advise(visit, call))


def _record(visit: Visit, call: Call) -> None:
    denied = visit.reply.decision == "deny"
    # A client says nothing when the person rejects a call, so one that never ends is taken for rejected.
    visit.changes[visit.own("last")] = "acted" if denied or not (call.line or call.action.changes) else "rejected"
    if call.line and visit.book.has("requires"):
        visit.mark_time(visit.own("call began"))
    paths = [os.path.normpath(call.absolute(change.path)) for change in call.action.changes]
    created = [path for path in paths if not os.path.lexists(path)]
    visit.record_call(Result("denied") if denied else None, created)


def _advise(visit: Visit, call: Call) -> None:
    book = visit.book
    names = [name for edit in call.edits for name in edit.names]
    # Finding what a shell line reads means parsing it, which only a scope that it may reach is worth.
    moves = book.has("scope") and "cd " in call.line
    if not call.line or moves or book.cued("scope", f"{call.cwd}/{call.line}/".casefold()):
        names += call.reads()
    scores = choosing.by_words(book, call.line, "command") | choosing.by_words(book, "\n".join(names[:5]), "path")
    visit.show(scores | choosing.in_scope(book, names), "action")
