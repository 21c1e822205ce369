"""Reads Claude Code's hook payloads and writes its answers.

Cursor and Copilot CLI run Claude Code's hooks too, and Codex its plugins, with payloads of their own.
"""

from __future__ import annotations

import os

from hardwon import clients
from hardwon.base.hook_event import HookEvent, HookReply
from hardwon.base.tool_call import FileChange, ToolCall, ToolResult
from hardwon.clients import payload
from hardwon.clients.payload import (
    clip_output,
    join_paragraphs,
    leading_number,
    object_field,
    object_list,
    refusal_reason,
    require_object,
    text_field,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.clients.payload import Json


CAN_ASK = True
SHOWS_NOTICES = True
KINDS = {
    "SessionStart": "start",
    "SubagentStart": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before",
    "PostToolUse": "after",
    "PostToolUseFailure": "after",
    "Stop": "stop",
    "SubagentStop": "stop",
}
_SHARED = {
    "WebFetch": payload.FETCH,
    "WebSearch": payload.WEB_SEARCH,
    "Agent": payload.SUBAGENT,
    "Task": payload.SUBAGENT,
}
_SHARED["Workflow"] = payload.SUBAGENT


def parse_payload(payload: Json, args: list[str]) -> HookEvent | None:
    require_object(payload)
    if guest := _detect_other_client(payload, args):
        return _read_other_client(guest, payload, not args)
    event = text_field(payload, "hook_event_name")
    if event not in KINDS:
        return None
    hook_event = HookEvent(
        KINDS[event],
        "claude",
        text_field(payload, "session_id"),
        cwd=text_field(payload, "cwd"),
        origin=os.environ.get("CLAUDE_PROJECT_DIR", ""),
        subagent=text_field(payload, "agent_id"),
    )
    hook_event.transcript = text_field(payload, "transcript_path")
    if hook_event.kind == "start":
        hook_event.fresh = text_field(payload, "source") not in ("resume", "fork")
    elif hook_event.kind == "stop":
        hook_event.again = payload.get("stop_hook_active") is True
        hook_event.text = "" if event == "SubagentStop" else text_field(payload, "last_assistant_message")
        hook_event.running_tasks = [text_field(task, "id") for task in object_list(payload, "background_tasks")]
        hook_event.scheduled = [text_field(one, "prompt") for one in object_list(payload, "session_crons")]
    elif hook_event.kind == "prompt":
        from hardwon.clients.typed import slash_command_as_words, text_typed_by_person

        prompt = "" if hook_event.subagent else text_field(payload, "prompt")
        hook_event.text, hook_event.request = text_typed_by_person(prompt), slash_command_as_words(prompt)
        if "<task-notification>" in prompt:
            hook_event.ended_tasks = finished_task_exit_codes(prompt)
    else:
        tool, given = text_field(payload, "tool_name"), object_field(payload, "tool_input")
        hook_event.action = to_tool_call(tool, given, hook_event.cwd, text_field(payload, "tool_use_id"))
        if event == "PostToolUseFailure":
            hook_event.result = (
                ToolResult("rejected")
                if payload.get("is_interrupt") is True
                else failure_result(text_field(payload, "error"))
            )
        elif event == "PostToolUse":
            response = object_field(payload, "tool_response")
            output = join_paragraphs(text_field(response, "stdout"), text_field(response, "stderr"))
            hook_event.result = success_result(hook_event.action, response, output)
            if tool == "AskUserQuestion":
                hook_event.answers = [str(answer) for answer in object_field(response, "answers").values()]
    return hook_event


def _detect_other_client(payload: Json, args: list[str]) -> str:
    """Returns which other client sent this payload through Claude Code's hook, or empty if Claude Code sent it.

    It looks at the payload, since one client inherits the environment of another that starts it.
    """
    if "cursor_version" in payload or "conversation_id" in payload:
        return "cursor"
    if clients.PLUGIN in args and _is_codex(payload):
        return "codex"
    if "timestamp" in payload and ("transcript_path" not in payload or "stop_reason" in payload):
        return "copilot"
    return ""


def _is_codex(payload: Json) -> bool:
    if transcript := text_field(payload, "transcript_path"):
        return os.path.basename(transcript).startswith("rollout-")
    return "turn_id" in payload or ("model" in payload and "permission_mode" in payload)


def to_tool_call(tool: str, given: Json, cwd: str, id: str) -> ToolCall:
    call = payload.make_tool_call(
        tool, given, cwd, id, _SHARED.get(tool), *payload.candidate_mcp_tool_names(tool, "mcp__", "__")
    )
    path = text_field(given, "file_path", "notebook_path")
    if tool in ("Bash", "PowerShell", "Monitor"):
        call.command = text_field(given, "command")
    elif tool == "Grep":
        call.reads = payload.searched_files(cwd, text_field(given, "path"), text_field(given, "glob"))
    elif not path:
        return call
    elif tool == "Write":
        call.changes = [FileChange(path, "write", text_field(given, "content"))]
    elif tool in ("Edit", "MultiEdit"):
        call.changes = payload.edits_from_input(path, given)
    elif tool == "NotebookEdit":
        mode = text_field(given, "edit_mode") or "replace"
        cell = text_field(given, "cell_id") if mode == "replace" else ""
        call.changes = [
            FileChange(
                path, "cell" if cell else "edit", text_field(given, "new_source") if mode != "delete" else "", cell
            )
        ]
    elif tool in ("Read", "NotebookRead"):
        call.reads = [path]
    return call


def success_result(call: ToolCall, response: Json, output: str) -> ToolResult:
    if not call.command:
        return ToolResult("ok")
    if response.get("interrupted") is True or text_field(response, "backgroundTaskId", "taskId"):
        result = ToolResult("unknown", clip_output(output))
        if response.get("interrupted") is not True:
            result.goes_on, result.task = True, text_field(response, "backgroundTaskId", "taskId")
        return result
    return ToolResult("ok", clip_output(output), 0)


def failure_result(error: str) -> ToolResult:
    code = leading_number(error.removeprefix("Exit code ")) if error.startswith("Exit code ") else None
    return ToolResult("failed", clip_output(error if code is None else error.partition("\n")[2]), code)


def can_add_context(event: HookEvent) -> bool:
    return event.kind != "stop"  # there it would cause another model request


def format_reply(event: HookEvent, reply: HookReply) -> Json | None:
    printed: Json = {"systemMessage": reply.notice} if reply.notice else {}
    specific: Json = {}
    if event.kind == "stop" and reply.decision:
        printed.update(decision="block", reason=refusal_reason(reply))
    elif event.kind == "before" and reply.decision:
        specific.update(permissionDecision=reply.decision, permissionDecisionReason=reply.reason)
    if reply.context and can_add_context(event):
        specific["additionalContext"] = reply.context
    if specific:
        printed["hookSpecificOutput"] = {"hookEventName": _event_name(event), **specific}
    return printed or None


def _event_name(event: HookEvent) -> str:
    if event.kind == "start":
        return "SubagentStart" if event.subagent else "SessionStart"
    if event.kind == "after":
        return "PostToolUseFailure" if event.result and event.result.status in ("failed", "rejected") else "PostToolUse"
    return "PreToolUse" if event.kind == "before" else "UserPromptSubmit"


def finished_task_exit_codes(message: str) -> dict[str, int]:
    """Returns the exit code of each background task that a notification message reports as finished."""
    found = {}
    for block in message.split("<task-notification>")[1:]:
        task, status, summary = (
            block.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0] for tag in ("task-id", "status", "summary")
        )
        code = leading_number(summary.rpartition("exit code ")[2].rstrip(")."))
        if task and code is not None and status in ("completed", "failed"):
            found[task] = code or int(status == "failed")
    return found


def _read_other_client(client: str, payload: Json, is_project_entry: bool) -> HookEvent | None:
    """Reads a payload that another client sent through Claude Code's hook settings.

    Returns None if that client has a Hardwon hook of its own, which reports the same event.
    """
    from hardwon.clients import registered

    event = clients.hooks_module(client).parse_payload(payload, [])
    return (
        None if event and is_project_entry and registered.has_project_hook(client, event.origin or event.cwd) else event
    )
