"""Copilot CLI's hook payloads and answers.

Its own payloads are in camelCase and do not name the event, which is given as an argument. Those for Claude Code's
entries are in snake_case, with Claude Code's names for events and tools but Copilot's for a tool's arguments.
"""

from __future__ import annotations

import os

from hardwon import clients
from hardwon.clients.payload import by_exit_code, clip, embedded, leading_number, readable, refusal, table, text
from hardwon.model.hook_event import HookEvent, Reply
from hardwon.model.tool_call import FileChange, Result, ToolCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.clients.payload import Json

CAN_ASK = True
CONTEXT_BYTES = 9000
FILES = clients.FILES["copilot"]

KINDS = {
    "sessionStart": "start",
    "subagentStart": "start",
    "userPromptSubmitted": "prompt",
    "preToolUse": "before",
    "postToolUse": "after",
    "postToolUseFailure": "after",
    "preCompact": "compacted",
    "agentStop": "stop",
}
_CLAUDE_NAMES = {"userPromptSubmit": "prompt", "stop": "stop"}


def read(payload: Json, args: list[str]) -> HookEvent | None:
    readable(payload)
    event = text(payload, "hook_event_name") or (args[0] if args else _unnamed_event(payload))
    event = event[:1].lower() + event[1:]
    kind = KINDS.get(event) or _CLAUDE_NAMES.get(event)
    parent = text(payload, "parentAgentId", "parent_agent_id")
    if kind is None or (kind == "stop" and parent):
        return None
    moment = HookEvent(
        kind,
        "copilot",
        parent or text(payload, "sessionId", "session_id"),
        cwd=text(payload, "cwd"),
        origin=os.environ.get("COPILOT_PROJECT_DIR", ""),
        subagent=text(payload, "agentId", "agent_id") if parent else "",
        fresh=kind == "start" and payload.get("source") != "resume",
        again=payload.get("stop_hook_active") is True,
    )
    if kind == "prompt" and not parent:
        from hardwon.clients.typed import typed

        moment.text = typed(text(payload, "prompt"))
    elif kind in ("before", "after"):
        given = payload.get("toolArgs", payload.get("tool_input"))
        moment.action = action(text(payload, "toolName", "tool_name"), given, moment.cwd)
        if event == "postToolUseFailure":
            moment.result = Result("failed", clip(text(payload, "error")))
        elif kind == "after":
            outcome = table(payload, "toolResult") or table(payload, "tool_result")
            moment.result = finished(moment.action, text(outcome, "textResultForLlm", "text_result_for_llm"))
            if text(outcome, "resultType", "result_type") == "failure":
                moment.result.status = "failed"
    return moment


def _unnamed_event(payload: Json) -> str:
    """A subagent's start is unnamed even in Claude Code's format. The guard's event is told by its fields too."""
    if "agentName" in payload and "stopReason" not in payload:
        return "subagentStart"
    return "preToolUse" if "toolName" in payload and "toolResult" not in payload and "error" not in payload else ""


def action(tool: str, arguments: object, cwd: str) -> ToolCall:
    """Without an id, since hooks are given none."""
    call, tool = ToolCall(cwd=cwd), tool.lower()
    given = embedded({"input": arguments}, "input") or {"input": arguments}
    path = text(given, "path", "file_path")
    if tool in ("bash", "powershell"):
        call.command = text(given, "command")
    elif tool in ("apply_patch", "edit", "write") and not path:
        from hardwon.clients.patch import changes

        call.changes = changes(text(given, "input", "patch"))
    elif not path:
        return call
    elif tool in ("view", "read") or given.get("command") == "view":
        call.reads = [path]
    elif tool in ("create", "write") or given.get("command") == "create":
        call.changes = [FileChange(path, "write", text(given, "file_text", "content"))]
    elif tool in ("edit", "str_replace", "str_replace_editor"):
        call.changes = [
            FileChange(path, "edit", text(given, "new_str", "new_string"), text(given, "old_str", "old_string"))
        ]
    return call


def finished(call: ToolCall, output: str) -> Result:
    """A shell's output ends with `<shellId: 1 completed with exit code 2>`, or `<exited with exit code 2>`."""
    if not call.command:
        return Result("ok")
    printed, _, last = output.rstrip().rpartition("\n")
    if not last.startswith("<") or " with exit code " not in last:
        return Result("unknown", clip(output))
    code = leading_number(last.rpartition(" ")[2].removesuffix(">"))
    return Result(by_exit_code(code), clip(printed), code)


def carries_context(moment: HookEvent) -> bool:
    return moment.kind not in ("compacted", "stop")


def answer(moment: HookEvent, reply: Reply) -> Json | None:
    printed: Json = {"additionalContext": reply.context} if reply.context and carries_context(moment) else {}
    if reply.decision and moment.kind == "before":
        printed.update(permissionDecision=reply.decision, permissionDecisionReason=reply.reason)
    elif reply.decision and moment.kind == "stop":
        printed.update(decision="block", reason=refusal(reply))
    return printed or None
