"""Reads Cursor's hook payloads, and writes its answers, as its documentation describes them."""

from __future__ import annotations

import os

from hardwon.base.hook_event import HookEvent, HookReply
from hardwon.base.tool_call import FileChange, ToolCall, ToolResult
from hardwon.clients import payload
from hardwon.clients.payload import (
    clip_output,
    decode_object_field,
    int_field,
    join_paragraphs,
    object_list,
    refusal_reason,
    require_object,
    result_from_exit_code,
    string_list,
    text_field,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.clients.payload import Json

CAN_ASK = False  # "ask" is not enforced on preToolUse
SHOWS_NOTICES = False

KINDS = {
    "sessionStart": "start",
    "beforeSubmitPrompt": "prompt",
    "preToolUse": "before",
    "postToolUse": "after",
    "postToolUseFailure": "after",
    "preCompact": "compacted",
    "afterAgentResponse": "reply",
    "stop": "stop",
}
# Names under which the same events can arrive through entries that Hardwon did not write for Cursor.
_ALIASES = {"userPromptSubmit": "prompt", "beforeShellExecution": "before"}
_SHARED = {"Fetch": payload.FETCH, "WebFetch": payload.FETCH, "WebSearch": payload.WEB_SEARCH, "Task": payload.SUBAGENT}


def parse_payload(payload: Json, args: list[str]) -> HookEvent | None:
    require_object(payload)
    event = text_field(payload, "hook_event_name")
    event = event[:1].lower() + event[1:]
    kind = KINDS.get(event) or _ALIASES.get(event)
    parent, conversation = text_field(payload, "parent_agent_id"), text_field(payload, "conversation_id", "session_id")
    if kind is None or (
        kind in ("reply", "stop") and (parent or text_field(payload, "status") in ("aborted", "error"))
    ):
        return None
    origin = _project_folder(string_list(payload, "workspace_roots"))
    hook_event = HookEvent(
        kind, "cursor", parent or conversation, cwd=text_field(payload, "cwd") or origin, origin=origin
    )
    hook_event.transcript = text_field(payload, "transcript_path")
    hook_event.subagent = conversation if parent else ""
    hook_event.fresh, hook_event.again = kind == "start", bool(int_field(payload, "loop_count"))
    if kind == "reply":
        hook_event.text = text_field(payload, "text")
    elif kind == "prompt" and not parent:
        from hardwon.clients.typed import text_typed_by_person

        hook_event.text = text_typed_by_person(text_field(payload, "prompt"))
    elif event == "beforeShellExecution":
        hook_event.action = to_tool_call("Shell", {"command": text_field(payload, "command")}, hook_event.cwd)
    elif kind in ("before", "after"):
        hook_event.action = to_tool_call(
            text_field(payload, "tool_name"), decode_object_field(payload, "tool_input"), hook_event.cwd
        )
        if kind == "after":
            hook_event.result = (
                _success_result(payload, hook_event.action) if event == "postToolUse" else _failure_result(payload)
            )
    return hook_event


def _project_folder(roots: list[str]) -> str:
    """Chooses the project among the folders open in Cursor's window: the first that has a Hardwon workspace."""
    if len(roots) < 2:
        return roots[0] if roots else os.environ.get("CURSOR_PROJECT_DIR", "")
    from hardwon.base.workspace import Workspace

    return next((root for root in roots if "\0" not in root and Workspace.find(root)), roots[0])


def to_tool_call(tool: str, given: Json, cwd: str) -> ToolCall:
    """Converts a Cursor tool's name and input to a `ToolCall`. It has no id, since Cursor's transcripts have none."""
    server, _, name = tool.removeprefix("MCP:").rpartition(":")  # most versions name no server
    call = payload.make_tool_call(
        tool, given, cwd, "", f"mcp:{server}:{name}" if tool.startswith("MCP:") else _SHARED.get(tool)
    )
    path = text_field(given, "file_path", "path", "target_file", "target_notebook")
    if tool in ("Shell", "Bash"):
        payload.set_shell_command(call, text_field(given, "command"))
        if folder := text_field(given, "working_directory", "cwd"):
            call.cwd = os.path.join(cwd, folder)
    elif tool == "Grep":
        call.reads = payload.searched_files(cwd, path, text_field(given, "glob"))
    elif not path:
        return call
    elif tool in ("Write", "Edit", "StrReplace", "MultiEdit", "EditNotebook"):
        whole = [FileChange(path, "write", text_field(given, "content", "contents"))]
        call.changes = (
            payload.edits_from_input(path, given) if object_list(given, "edits") or "new_string" in given else whole
        )
    elif tool == "Delete":
        call.changes = [FileChange(path, "delete")]
    elif tool == "Read":
        call.reads = [path]
    return call


def _success_result(payload: Json, call: ToolCall) -> ToolResult:
    if not call.command:
        return ToolResult("ok")
    outcome = decode_object_field(payload, "tool_output")
    code = int_field(outcome, "exitCode")
    return ToolResult(
        result_from_exit_code(code),
        clip_output(join_paragraphs(text_field(outcome, "output", "stdout"), text_field(outcome, "stderr"))),
        code,
    )


def _failure_result(payload: Json) -> ToolResult:
    if payload.get("is_interrupt") is True:
        return ToolResult("rejected")
    status = "denied" if payload.get("failure_type") == "permission_denied" else "failed"
    return ToolResult(status, clip_output(text_field(payload, "error_message")))


def can_add_context(event: HookEvent) -> bool:
    return event.kind in ("start", "prompt", "after")


def format_reply(event: HookEvent, reply: HookReply) -> Json | None:
    if reply.decision and event.kind == "before":  # agent_message alone is reported not to reach the model
        return {"permission": "deny", "user_message": refusal_reason(reply), "agent_message": refusal_reason(reply)}
    if reply.decision and event.kind == "stop":
        return {"followup_message": refusal_reason(reply)}
    return {"additional_context": reply.context} if reply.context and can_add_context(event) else None
