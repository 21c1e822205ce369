"""Reads Gemini CLI's hook payloads, and writes its answers."""

from __future__ import annotations

import os

from hardwon.base.hook_event import HookEvent, HookReply
from hardwon.base.tool_call import FileChange, ToolCall, ToolResult
from hardwon.clients import payload
from hardwon.clients.payload import (
    clip_output,
    content_text,
    leading_number,
    object_field,
    refusal_reason,
    require_object,
    string_list,
    text_field,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.clients.payload import Json

CAN_ASK = False  # its "ask" ends a headless run, and a payload does not say whether a person is there
SHOWS_NOTICES = True

KINDS = {
    "SessionStart": "start",
    "BeforeAgent": "prompt",
    "BeforeTool": "before",
    "AfterTool": "after",
    "PreCompress": "compacted",
    "AfterAgent": "stop",
}
_EVENTS = {"start": "SessionStart", "prompt": "BeforeAgent", "after": "AfterTool"}
_SHARED = {"web_fetch": payload.FETCH, "google_web_search": payload.WEB_SEARCH, "invoke_agent": payload.SUBAGENT}
_FOOTER = ("Error", "Exit Code", "Signal", "Background PIDs", "Process Group PGID")


def parse_payload(payload: Json, args: list[str]) -> HookEvent | None:
    require_object(payload)
    kind = KINDS.get(text_field(payload, "hook_event_name"))
    # The automatic PreCompress fires before every request, whether or not anything is compressed.
    if kind is None or (kind == "compacted" and payload.get("trigger") == "auto"):
        return None
    origin = os.environ.get("GEMINI_PROJECT_DIR", "")
    event = HookEvent(kind, "gemini", text_field(payload, "session_id"), cwd=text_field(payload, "cwd"), origin=origin)
    event.transcript = text_field(payload, "transcript_path")
    if kind == "start":
        event.fresh = text_field(payload, "source") != "resume"
    elif kind == "stop":
        event.again = payload.get("stop_hook_active") is True
        event.text = text_field(payload, "prompt_response")
    elif kind == "prompt":
        from hardwon.clients.typed import text_typed_by_person

        event.text = text_typed_by_person(text_field(payload, "prompt"))
    elif kind != "compacted":
        event.action = to_tool_call(text_field(payload, "tool_name"), object_field(payload, "tool_input"), event.cwd)
        if server := text_field(context := object_field(payload, "mcp_context"), "server_name"):
            event.action.tools[:-1] = [f"mcp:{server}:{text_field(context, 'tool_name')}"]
        if kind == "after":
            response = object_field(payload, "tool_response")
            error = text_field(object_field(response, "error"), "message") or text_field(response, "error")
            event.result = read_result(event.action, content_text(response, "llmContent"), error)
    return event


def to_tool_call(tool: str, given: Json, cwd: str) -> ToolCall:
    """Converts a Gemini tool's name and input to a `ToolCall`. It has no id, since Gemini gives hooks none."""
    call = payload.make_tool_call(
        tool, given, cwd, "", _SHARED.get(tool), *payload.candidate_mcp_tool_names(tool, "mcp_", "_")
    )
    path = text_field(given, "file_path", "absolute_path")
    if tool == "run_shell_command":
        payload.set_shell_command(call, text_field(given, "command"))
        if folder := text_field(given, "dir_path", "directory"):
            call.cwd = os.path.join(cwd, folder)
    elif tool == "write_file" and path:
        call.changes = [FileChange(path, "write", text_field(given, "content"))]
    elif tool == "replace" and path:
        call.changes = payload.edits_from_input(path, given)
    elif tool == "read_file" and path:
        call.reads = [path]
    elif tool == "read_many_files":
        call.reads = string_list(given, "include") or string_list(given, "paths")
    elif tool in ("grep_search", "search_file_content"):
        call.reads = payload.searched_files(
            cwd, text_field(given, "dir_path", "path"), text_field(given, "include_pattern", "include")
        )
    return call


def read_result(call: ToolCall, output: str, error: str) -> ToolResult:
    if not call.command:
        return ToolResult("failed", clip_output(error)) if error else ToolResult("ok")
    output = output.partition("\n\n<hook_context>")[0].strip()
    lines = output.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>").split("\n")
    # Only the last lines, in their fixed order, are the client's: the command may print the same words.
    footer = {}
    for name in reversed(_FOOTER):
        if len(lines) > 1 and lines[-1].startswith(f"{name}: "):
            footer[name] = lines.pop()[len(name) + 2 :]
    printed = clip_output("\n".join(lines).removeprefix("Output: ").removeprefix("(empty)"))
    code = leading_number(footer.get("Exit Code", ""))
    if code or error or footer.get("Signal", "(none)") != "(none)":
        return ToolResult("failed", printed or clip_output(error), code)
    if lines[0].startswith("Command ") and not footer:  # cancelled, timed out or moved to the background
        return ToolResult("unknown", printed)
    return ToolResult("ok", printed, 0)


def can_add_context(event: HookEvent) -> bool:
    return event.kind in _EVENTS


def format_reply(event: HookEvent, reply: HookReply) -> Json | None:
    printed: Json = {"systemMessage": reply.notice} if reply.notice else {}
    if reply.decision and event.kind in ("before", "stop"):
        printed.update(decision="deny" if event.kind == "before" else "block", reason=refusal_reason(reply))
    if reply.context and can_add_context(event):
        printed["hookSpecificOutput"] = {"hookEventName": _EVENTS[event.kind], "additionalContext": reply.context}
    return printed or None
