"""Reads Codex's hook payloads, and writes its answers. Codex ignores an answer that has an unknown key."""

from __future__ import annotations

import os

from hardwon.base.hook_event import HookEvent, HookReply
from hardwon.base.tool_call import ToolCall, ToolResult
from hardwon.clients import payload
from hardwon.clients.payload import (
    clip_output,
    int_field,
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

CAN_ASK = False
SHOWS_NOTICES = True

KINDS = {
    "SessionStart": "start",
    "SubagentStart": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before",
    "PostToolUse": "after",
    "PostCompact": "compacted",
    "Stop": "stop",
}
_EVENTS = {"start": "SessionStart", "prompt": "UserPromptSubmit", "before": "PreToolUse", "after": "PostToolUse"}
_SHELL_TOOLS = ("Bash", "shell", "shell_command", "exec_command", "local_shell", "container.exec")
_SHELLS = ("sh", "bash", "zsh", "dash", "fish")


def parse_payload(payload: Json, args: list[str]) -> HookEvent | None:
    require_object(payload)
    kind = KINDS.get(text_field(payload, "hook_event_name"))
    if kind is None or (kind == "before" and _is_duplicate_patch_event(payload)):
        return None
    event = HookEvent(
        kind,
        "codex",
        text_field(payload, "session_id"),
        cwd=text_field(payload, "cwd"),
        subagent=text_field(payload, "agent_id"),
    )
    event.transcript = text_field(payload, "transcript_path")
    event.origin = _process_working_folder()
    if kind == "start":
        event.fresh = text_field(payload, "source") != "resume"
    elif kind == "stop":
        event.again = payload.get("stop_hook_active") is True
        event.text = text_field(payload, "last_assistant_message")
    elif kind == "prompt":
        from hardwon.clients.typed import text_typed_by_person

        event.text = "" if event.subagent else text_typed_by_person(text_field(payload, "prompt"))
    elif kind != "compacted":
        tool, given = text_field(payload, "tool_name"), object_field(payload, "tool_input")
        id = text_field(payload, "parent_tool_use_id" if _is_duplicate_patch_event(payload) else "tool_use_id")
        event.action = to_tool_call(tool, given, event.cwd, id)
        if kind == "after":
            event.result = _read_result(payload, event.action)
    return event


def _is_duplicate_patch_event(payload: Json) -> bool:
    """Returns whether this is the second event for a patch that was sent through the shell.

    Codex announces such a patch as Bash and then as apply_patch. Only the first is judged, and the transcript has its
    id.
    """
    return (
        payload.get("tool_name") == "apply_patch"
        and "workspace_cwd" in payload
        and bool(text_field(payload, "parent_tool_use_id"))
    )


def to_tool_call(tool: str, given: Json, cwd: str, id: str) -> ToolCall:
    # The tool's namespace may stand before its name, as in `collaborationspawn_agent`.
    shared = payload.SUBAGENT if tool.endswith("spawn_agent") and not tool.startswith("mcp__") else None
    call = payload.make_tool_call(tool, given, cwd, id, shared, *payload.candidate_mcp_tool_names(tool, "mcp__", "__"))
    argv = string_list(given, "command")
    if tool == "apply_patch" or argv[:1] == ["apply_patch"]:
        from hardwon.clients.patch import parse_changes

        call.changes = parse_changes(argv[-1] if argv else text_field(given, "command", "input", "patch"))
    elif tool in _SHELL_TOOLS:
        if argv:
            call.command = _join_command(argv)
        else:
            payload.set_shell_command(call, text_field(given, "command", "cmd"))
        if "*** Begin Patch" in call.command:
            from hardwon.clients.patch import add_shell_patch_changes

            add_shell_patch_changes(call)
    elif tool == "view_image" and (path := text_field(given, "path")):
        call.reads = [path]
    return call


def _join_command(argv: list[str]) -> str:
    program = argv[0].replace("\\", "/").rpartition("/")[2].removesuffix(".exe")
    if len(argv) > 2 and program in _SHELLS and argv[-2] in ("-c", "-lc"):
        return argv[-1]
    import shlex

    return shlex.join(argv)


def _process_working_folder() -> str:
    """Returns this process's folder. Codex starts a hook where the conversation began."""
    try:
        return os.getcwd()
    except OSError:
        return ""


def _read_result(payload: Json, call: ToolCall) -> ToolResult:
    if not call.command:  # a patch that fails fires no event
        return ToolResult("failed" if object_field(payload, "tool_response").get("isError") is True else "ok")
    code = _find_exit_code(text_field(payload, "transcript_path"), call.id)
    return ToolResult(result_from_exit_code(code), clip_output(text_field(payload, "tool_response")), code)


def _find_exit_code(transcript: str, id: str) -> int | None:
    """Finds a command's exit code near the end of the transcript, since the payload has none."""
    items = (
        object_field(object_field(row, "payload"), "item")
        for row in recent_rows_containing(transcript, "item_completed", id)
    )
    return next((int_field(item, "exit_code") for item in items if item.get("id") == id), None)


def can_add_context(event: HookEvent) -> bool:
    return event.kind in _EVENTS


def format_reply(hook_event: HookEvent, reply: HookReply) -> Json | None:
    printed: Json = {"systemMessage": reply.notice} if reply.notice else {}
    specific: Json = {}
    if hook_event.kind == "stop" and reply.decision:
        printed.update(decision="block", reason=refusal_reason(reply))
    elif hook_event.kind == "before" and reply.decision:
        specific.update(permissionDecision="deny", permissionDecisionReason=refusal_reason(reply))
    if reply.context and can_add_context(hook_event):
        specific["additionalContext"] = reply.context
    if specific:
        event = "SubagentStart" if hook_event.kind == "start" and hook_event.subagent else _EVENTS[hook_event.kind]
        printed["hookSpecificOutput"] = {"hookEventName": event, **specific}
    return printed or None
