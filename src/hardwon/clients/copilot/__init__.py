"""Reads Copilot CLI's hook payloads, and writes its answers.

Its own payloads are in camelCase and do not name the event, which is given as an argument. Those for Claude Code's
entries are in snake_case, with Claude Code's names for events and tools but Copilot's for a tool's arguments.
"""

from __future__ import annotations

import os
import time

from hardwon.base.hook_event import HookEvent, HookReply
from hardwon.base.tool_call import FileChange, ToolCall, ToolResult
from hardwon.clients import payload
from hardwon.clients.payload import (
    clip_output,
    decode_object_field,
    leading_number,
    object_field,
    recent_rows_containing,
    refusal_reason,
    require_object,
    result_from_exit_code,
    string_list,
    text_field,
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


def parse_payload(payload: Json, args: list[str]) -> HookEvent | None:
    require_object(payload)
    event = text_field(payload, "hook_event_name") or (args[0] if args else _infer_event_name(payload))
    event = event[:1].lower() + event[1:]
    kind = KINDS.get(event) or _CLAUDE_NAMES.get(event)
    parent = text_field(payload, "parentAgentId", "parent_agent_id")
    if kind is None or (kind == "stop" and parent):
        return None
    hook_event = HookEvent(
        kind,
        "copilot",
        parent or text_field(payload, "sessionId", "session_id"),
        cwd=text_field(payload, "cwd"),
        origin=os.environ.get("COPILOT_PROJECT_DIR", ""),
        subagent=text_field(payload, "agentId", "agent_id") if parent else "",
        fresh=kind == "start" and payload.get("source") != "resume",
        again=payload.get("stop_hook_active") is True,
    )
    hook_event.transcript = text_field(payload, "transcriptPath", "transcript_path")
    if kind == "prompt" and not parent:
        from hardwon.clients.typed import text_typed_by_person

        hook_event.text = text_typed_by_person(text_field(payload, "prompt"))
    elif kind == "stop":
        hook_event.text = _last_reply(hook_event.transcript, "timestamp" in payload)
    elif kind in ("before", "after"):
        given = payload.get("toolArgs", payload.get("tool_input"))
        hook_event.action = to_tool_call(text_field(payload, "toolName", "tool_name"), given, hook_event.cwd)
        if event == "postToolUseFailure":
            hook_event.result = ToolResult("failed", clip_output(text_field(payload, "error")))
        elif kind == "after":
            outcome = object_field(payload, "toolResult") or object_field(payload, "tool_result")
            hook_event.result = read_result(
                hook_event.action, text_field(outcome, "textResultForLlm", "text_result_for_llm")
            )
            if text_field(outcome, "resultType", "result_type") == "failure":
                hook_event.result.status = "failed"
    return hook_event


def _last_reply(transcript: str, is_live: bool) -> str:
    """Reads the agent's reply from the transcript, waiting briefly: Copilot writes it after it starts the hook."""
    deadline = time.monotonic() + (_WRITING_SECONDS if is_live and os.path.isfile(transcript) else 0)
    while (reply := _reply_in_transcript(transcript)) is None and time.monotonic() < deadline:
        time.sleep(0.02)
    return reply or ""


def _reply_in_transcript(transcript: str) -> str | None:
    """Finds this turn's reply in the transcript. The search stops at a prompt, a call or an earlier turn's end."""
    for row in recent_rows_containing(transcript):
        kind, data = row.get("type"), object_field(row, "data")
        if kind == "assistant.message" and "agentId" not in row:
            return None if data.get("toolRequests") else text_field(data, "content")
        if "agentId" not in row and (
            kind == "user.message" or (kind, data.get("hookType")) == ("hook.end", "agentStop")
        ):
            break
    return None


def _infer_event_name(payload: Json) -> str:
    """Infers the event's name from a payload's fields, for the events that Copilot sends without a name.

    A subagent's start is unnamed even in Claude Code's format.
    """
    if "agentName" in payload and "stopReason" not in payload:
        return "subagentStart"
    return "preToolUse" if "toolName" in payload and "toolResult" not in payload and "error" not in payload else ""


def to_tool_call(tool: str, arguments: object, cwd: str) -> ToolCall:
    """Converts a Copilot tool's name and arguments to a `ToolCall`. It has no id, since Copilot gives hooks none."""
    given = decode_object_field({"input": arguments}, "input") or (
        {} if arguments in ({}, "{}", None) else {"input": arguments}
    )
    # A hyphen is more usual in a server's name than in a tool's.
    call = payload.make_tool_call(
        tool, given, cwd, "", _SHARED.get(tool), *reversed(payload.candidate_mcp_tool_names(tool, "", "-"))
    )
    tool, path = tool.lower(), text_field(given, "path", "file_path")
    if tool in ("bash", "powershell"):
        call.command = text_field(given, "command")
    elif tool in ("apply_patch", "edit", "write") and not path:
        from hardwon.clients.patch import parse_changes

        call.changes = parse_changes(text_field(given, "input", "patch"))
    elif tool in ("grep", "rg"):
        places = string_list(given, "paths") or [path or text_field(given, "paths")]
        call.reads = [
            file for place in places for file in payload.searched_files(cwd, place, text_field(given, "glob"))
        ]
    elif not path:
        return call
    elif tool in ("view", "read") or given.get("command") == "view":
        call.reads = [path]
    elif tool in ("create", "write") or given.get("command") == "create":
        call.changes = [FileChange(path, "write", text_field(given, "file_text", "content"))]
    elif tool in ("edit", "str_replace", "str_replace_editor"):
        call.changes = payload.edits_from_input(path, given)
    return call


def read_result(call: ToolCall, output: str) -> ToolResult:
    """Reads a call's result from its output.

    A shell's output ends with `<shellId: 1 completed with exit code 2>`, or `<exited with exit code 2>`.
    """
    if not call.command:
        return ToolResult("ok")
    printed, _, last = output.rstrip().rpartition("\n")
    if not last.startswith("<") or " with exit code " not in last:
        return ToolResult("unknown", clip_output(output))
    code = leading_number(last.rpartition(" ")[2].removesuffix(">"))
    return ToolResult(result_from_exit_code(code), clip_output(printed), code)


def can_add_context(event: HookEvent) -> bool:
    return event.kind not in ("compacted", "stop")


def format_reply(event: HookEvent, reply: HookReply) -> Json | None:
    printed: Json = {"additionalContext": reply.context} if reply.context and can_add_context(event) else {}
    if reply.decision and event.kind == "before":
        printed.update(permissionDecision=reply.decision, permissionDecisionReason=reply.reason)
    elif reply.decision and event.kind == "stop":
        printed.update(decision="block", reason=refusal_reason(reply))
    return printed or None
