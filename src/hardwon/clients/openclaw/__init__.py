"""Reads what plugin.js sends from OpenClaw: a hook's name as the argument, and its `event` and `ctx`."""

from __future__ import annotations

import os

from hardwon.base.hook_event import MARK, HookEvent, HookReply
from hardwon.base.tool_call import FileChange, ToolCall, ToolResult
from hardwon.clients import payload
from hardwon.clients.payload import (
    clip_output,
    content_text,
    int_field,
    object_field,
    refusal_reason,
    require_object,
    result_from_exit_code,
    text_field,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.clients.payload import Json

CAN_ASK = True
SHOWS_NOTICES = True

_KINDS = {
    "session_start": "start",
    "before_prompt_build": "prompt",
    "before_tool_call": "before",
    "after_tool_call": "after",
    "before_agent_finalize": "stop",
}
_SHARED = {"web_fetch": payload.FETCH, "web_search": payload.WEB_SEARCH, "sessions_spawn": payload.SUBAGENT}
_APPROVAL_CHARACTERS = 256


def parse_payload(payload: Json, args: list[str]) -> HookEvent | None:
    require_object(payload)
    kind = _KINDS.get(args[0] if args else "")
    if kind is None:
        return None
    event, context = object_field(payload, "event"), object_field(payload, "ctx")
    folder = os.path.expanduser(text_field(context, "workspaceDir"))
    hook_event = HookEvent(kind, "openclaw", text_field(context, "sessionId", "sessionKey"), cwd=folder, origin=folder)
    hook_event.fresh, hook_event.again = kind == "start", event.get("stopHookActive") is True
    if kind == "prompt" and _is_from_a_person(context):
        from hardwon.clients.typed import text_typed_by_person

        # To continue a held turn it sends a prompt of its own around our reason.
        said = text_field(event, "currentUserMessage" if "currentUserMessage" in event else "prompt")
        hook_event.text = (
            "" if f"\n{MARK} Before you finish" in text_field(event, "prompt") else text_typed_by_person(said)
        )
    elif kind == "stop":
        hook_event.text = text_field(event, "lastAssistantMessage")
    elif kind in ("before", "after"):
        hook_event.action = _read_call(event, folder)
        hook_event.result = _read_result(event, hook_event.action) if kind == "after" else None
    return hook_event


def _is_from_a_person(context: Json) -> bool:
    """Returns whether a person started the turn, and not a heartbeat, a scheduled job or another agent."""
    return (
        text_field(context, "trigger") in ("", "user", "manual")
        and text_field(object_field(context, "inputProvenance"), "kind") in ("", "external_user")
        and ":subagent:" not in text_field(context, "sessionKey")
    )


def _read_call(event: Json, cwd: str) -> ToolCall:
    tool, given, id = text_field(event, "toolName"), object_field(event, "params"), text_field(event, "toolCallId")
    call = payload.make_tool_call(
        tool, given, cwd, id, _SHARED.get(tool), *payload.candidate_mcp_tool_names(tool.removeprefix("mcp__"), "", "__")
    )
    path = text_field(given, "path", "file_path")
    if tool in ("exec", "bash") and event.get("toolKind") != "code_mode_exec":
        call.command = text_field(given, "command", "cmd")
        if folder := text_field(given, "workdir"):
            call.cwd = os.path.join(cwd, folder)
    elif tool == "apply_patch":
        from hardwon.clients.patch import parse_changes

        call.changes = parse_changes(text_field(given, "input", "command"))
    elif tool == "write" and path:
        call.changes = [FileChange(path, "write", text_field(given, "content"))]
    elif tool == "edit" and path:
        call.changes = payload.edits_from_input(path, given)
    elif tool == "read" and path:
        call.reads = [path]
    elif tool == "grep":
        call.reads = payload.searched_files(cwd, path, text_field(given, "glob"))
    return call


def _read_result(event: Json, call: ToolCall) -> ToolResult:
    outcome = object_field(event, "result")
    details = object_field(outcome, "details")
    output = text_field(details, "aggregated") or content_text(outcome, "content") or text_field(event, "error")
    code = int_field(details, "exitCode") if call.command else None
    if code is not None:
        return ToolResult(result_from_exit_code(code), clip_output(output), code)
    if details.get("status") == "blocked" or output.startswith(MARK):
        return ToolResult("denied", clip_output(output))
    if event.get("isError") is True or text_field(event, "error") or details.get("status") in ("error", "failed"):
        return ToolResult("failed", clip_output(output))
    return ToolResult("unknown", clip_output(output)) if call.command else ToolResult("ok")


def can_add_context(event: HookEvent) -> bool:
    return event.kind in ("start", "prompt", "after")


def format_reply(event: HookEvent, reply: HookReply) -> Json | None:
    printed: Json = {"notice": reply.notice} if reply.notice else {}
    if reply.context and can_add_context(event):
        printed["context"] = reply.context
    if reply.decision == "ask" and event.kind == "before":
        printed["requireApproval"] = {"title": "Hardwon", "description": reply.reason[:_APPROVAL_CHARACTERS]}
    elif reply.decision and event.kind == "before":
        printed.update(block=True, blockReason=refusal_reason(reply))
    elif reply.decision and event.kind == "stop":
        printed.update(action="revise", reason=refusal_reason(reply))
    return printed or None
