"""A required command that runs in the background counts when the client reports its exit code."""

from __future__ import annotations

from hardwon.guard.prefiltering import for_runs
from hardwon.hook.proving import note_result
from hardwon.model.redaction import redact
from hardwon.model.tool_call import ToolCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.hook.context import HookContext


def note_start(hook: HookContext, action: ToolCall, task: str) -> None:
    began = hook.agent.call_began or hook.file_time
    run = {"command": redact(action.command), "cwd": action.cwd, "tools": action.tools, "began": began}
    hook.conversation.background_runs[task] = run


def note_ends(hook: HookContext) -> None:
    for task, code in hook.moment.ended_tasks.items():
        if run := hook.conversation.background_runs[task]:
            hook.conversation.background_runs[task] = {}
            hook.agent.call_began = run["began"]
            for book, call in hook.scopes.calls(ToolCall(run["command"], cwd=run["cwd"], tools=run["tools"])):
                note_result(hook, book.workspace, call, for_runs(book, call), "failed" if code else "ok", is_late=True)
