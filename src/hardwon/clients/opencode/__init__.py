"""Reads what plugin.js sends from OpenCode: a hook's name as the argument, and its `input` and `output`."""

from __future__ import annotations

import os

from hardwon.base.hook_event import MARK, HookEvent, HookReply
from hardwon.base.tool_call import FileChange, ToolCall, ToolResult
from hardwon.clients import payload
from hardwon.clients.payload import (
    clip_output,
    int_field,
    object_field,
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

CAN_ASK = False
SHOWS_NOTICES = True

_KINDS = {
    "session.start": "start",
    "chat.message": "prompt",
    "tool.execute.before": "before",
    "tool.execute.after": "after",
    "message.part.updated": "after",
    "session.compacted": "compacted",
    "session.idle": "stop",
}
_NOT_MCP = ("apply_patch", "plan_enter", "plan_exit")
_SHARED = {"webfetch": payload.FETCH, "websearch": payload.WEB_SEARCH, "task": payload.SUBAGENT}


def parse_payload(payload: Json, args: list[str]) -> HookEvent | None:
    require_object(payload)
    given, output = object_field(payload, "input"), object_field(payload, "output")
    event = object_field(given, "event")
    properties = object_field(event, "properties")
    kind = _KINDS.get(text_field(event, "type") or (args[0] if args else ""))
    if kind is None:
        return None
    session, parent = text_field(properties | given | payload, "sessionID"), text_field(payload, "parentID")
    folder = text_field(payload, "directory")
    hook_event = HookEvent(
        kind, "opencode", parent or session, cwd=folder, origin=folder, subagent=session if parent else ""
    )
    hook_event.fresh, hook_event.again = payload.get("fresh") is True, payload.get("again") is True
    if kind == "prompt" and not parent:
        hook_event.text = user_text_from_parts(object_list(output, "parts"))
    elif kind == "stop":
        hook_event.text = text_field(payload, "reply")
    elif kind == "after" and event:
        part = object_field(properties, "part")
        state = object_field(part, "state")
        if state.get("status") != "error" or text_field(state, "error").startswith(MARK):
            return None
        hook_event.action = to_tool_call(
            text_field(part, "tool"), object_field(state, "input"), folder, text_field(part, "callID")
        )
        hook_event.result = error_result(text_field(state, "error"))
    elif kind in ("before", "after"):
        arguments = object_field(given, "args") or object_field(output, "args")
        hook_event.action = to_tool_call(text_field(given, "tool"), arguments, folder, text_field(given, "callID"))
        hook_event.result = read_result(hook_event.action, output) if kind == "after" else None
    if hook_event.action and "servers" in payload:  # the configured servers settle which names are possible
        prefixes = tuple(f"mcp:{server}:" for server in string_list(payload, "servers"))
        hook_event.action.tools = [
            name for name in hook_event.action.tools if ":" not in name or name.startswith(prefixes)
        ]
    return hook_event


def user_text_from_parts(parts: list[Json]) -> str:
    from hardwon.clients.typed import text_typed_by_person

    words = "\n".join(
        text_field(part, "text") for part in parts if part.get("type") == "text" and not part.get("synthetic")
    )
    # `opencode run` puts quotes around an argument that has a space.
    if " " in words and words[0] == words[-1] == '"' and '"' not in words[1:-1].replace('\\"', ""):
        words = words[1:-1].replace('\\"', '"')
    return text_typed_by_person(words)


def to_tool_call(tool: str, given: Json, cwd: str, id: str) -> ToolCall:
    mcp = [] if tool in _NOT_MCP else payload.candidate_mcp_tool_names(tool, "", "_")
    call = payload.make_tool_call(tool, given, cwd, id, _SHARED.get(tool), *mcp)
    path = text_field(given, "filePath")
    if tool == "bash":
        call.command = text_field(given, "command")
        if folder := text_field(given, "workdir"):
            call.cwd = os.path.join(cwd, folder)
    elif tool in ("apply_patch", "patch"):
        from hardwon.clients.patch import parse_changes

        call.changes = parse_changes(text_field(given, "patchText"))
    elif tool == "write" and path:
        call.changes = [FileChange(path, "write", text_field(given, "content"))]
    elif tool in ("edit", "multiedit") and path:
        call.changes = payload.edits_from_input(path, given)
    elif tool == "read" and path:
        call.reads = [path]
    elif tool == "grep":
        call.reads = payload.searched_files(cwd, text_field(given, "path"), text_field(given, "include"))
    return call


def read_result(call: ToolCall, outcome: Json) -> ToolResult:
    if not call.command:
        return ToolResult("ok")
    code = int_field(object_field(outcome, "metadata"), "exit")
    output = text_field(outcome, "output").partition(f"\n\n{MARK}")[0].removeprefix("(no output)")
    return ToolResult(result_from_exit_code(code), clip_output(output), code)


def error_result(error: str) -> ToolResult:
    error = error.removeprefix("Error: ")
    if error.startswith(("The user rejected permission", "Tool execution aborted")):
        return ToolResult("rejected")
    return ToolResult(
        "denied" if error.startswith((MARK, "The user has specified a rule")) else "failed", clip_output(error)
    )


def can_add_context(event: HookEvent) -> bool:
    if event.result:  # what a tool threw cannot be added to
        return event.result.status in ("ok", "unknown") or event.result.exit_code is not None
    return event.kind in ("start", "prompt")


def format_reply(event: HookEvent, reply: HookReply) -> Json | None:
    fields = {
        "deny": refusal_reason(reply) if reply.decision and event.kind in ("before", "stop") else "",
        "context": reply.context if can_add_context(event) else "",
        "notice": reply.notice,
    }
    return {name: value for name, value in fields.items() if value} or None
