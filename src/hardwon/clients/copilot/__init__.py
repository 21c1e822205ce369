"""Copilot CLI's hook payloads and answers.

Its own payloads are in camelCase and do not name the event, which is given as an argument. Those for Claude Code's
entries are in snake_case, with Claude Code's names for events and tools but Copilot's for a tool's arguments.
"""

from __future__ import annotations

import os
import time

from hardwon.base.hook_event import HookEvent, Reply
from hardwon.base.tool_call import FileChange, Result, ToolCall
from hardwon.clients import payload
from hardwon.clients.payload import (
    by_exit_code,
    clip,
    embedded,
    latest_rows,
    leading_number,
    readable,
    refusal,
    strings,
    table,
    text,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.clients.payload import Json

CAN_ASK = True
SHOWS_NOTICES = False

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
_WRITING_SECONDS = 1.0
_CLAUDE_NAMES = {"userPromptSubmit": "prompt", "stop": "stop"}
_SHARED = {
    "web_fetch": payload.FETCH,
    "WebFetch": payload.FETCH,
    "web_search": payload.WEB_SEARCH,
    "WebSearch": payload.WEB_SEARCH,
    "task": payload.SUBAGENT,
    "Task": payload.SUBAGENT,
    "Agent": payload.SUBAGENT,
}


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
    moment.transcript = text(payload, "transcriptPath", "transcript_path")
    if kind == "prompt" and not parent:
        from hardwon.clients.typed import typed

        moment.text = typed(text(payload, "prompt"))
    elif kind == "stop":
        moment.text = _last_reply(moment.transcript, "timestamp" in payload)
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


def _last_reply(transcript: str, is_live: bool) -> str:
    """The payload has none, and Copilot writes it to the transcript a moment after it starts the hook."""
    deadline = time.monotonic() + _WRITING_SECONDS * (is_live and os.path.isfile(transcript))
    while (reply := _written_reply(transcript)) is None and time.monotonic() < deadline:
        time.sleep(0.02)
    return reply or ""


def _written_reply(transcript: str) -> str | None:
    """The search ends at a prompt, a call or an earlier end of turn, so an older message is never taken for it."""
    for row in latest_rows(transcript):
        kind, data = row.get("type"), table(row, "data")
        if kind == "assistant.message" and "agentId" not in row:
            return None if data.get("toolRequests") else text(data, "content")
        if "agentId" not in row and (
            kind == "user.message" or (kind, data.get("hookType")) == ("hook.end", "agentStop")
        ):
            break
    return None


def _unnamed_event(payload: Json) -> str:
    """Tells an unnamed event by its fields.

    A subagent's start is unnamed even in Claude Code's format. The guard's event is told by its fields too.
    """
    if "agentName" in payload and "stopReason" not in payload:
        return "subagentStart"
    return "preToolUse" if "toolName" in payload and "toolResult" not in payload and "error" not in payload else ""


def action(tool: str, arguments: object, cwd: str) -> ToolCall:
    """Builds the call for a tool. It has no id, since hooks are given none."""
    given = embedded({"input": arguments}, "input") or ({} if arguments in ({}, "{}", None) else {"input": arguments})
    # A hyphen is more usual in a server's name than in a tool's.
    call = payload.named_call(tool, given, cwd, "", _SHARED.get(tool), *reversed(payload.mcp_names(tool, "", "-")))
    tool, path = tool.lower(), text(given, "path", "file_path")
    if tool in ("bash", "powershell"):
        call.command = text(given, "command")
    elif tool in ("apply_patch", "edit", "write") and not path:
        from hardwon.clients.patch import changes

        call.changes = changes(text(given, "input", "patch"))
    elif tool in ("grep", "rg"):
        places = strings(given, "paths") or [path or text(given, "paths")]
        call.reads = [file for place in places for file in payload.searched(cwd, place, text(given, "glob"))]
    elif not path:
        return call
    elif tool in ("view", "read") or given.get("command") == "view":
        call.reads = [path]
    elif tool in ("create", "write") or given.get("command") == "create":
        call.changes = [FileChange(path, "write", text(given, "file_text", "content"))]
    elif tool in ("edit", "str_replace", "str_replace_editor"):
        call.changes = payload.replacements(path, given)
    return call


def finished(call: ToolCall, output: str) -> Result:
    """Reads a call's result from its output.

    A shell's output ends with `<shellId: 1 completed with exit code 2>`, or `<exited with exit code 2>`.
    """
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
