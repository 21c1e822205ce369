"""Payloads and transcripts that real clients wrote, and payloads built in each client's shape."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from hardwon import clients
from hardwon.base.hook_event import HookEvent

RECORDED = Path(__file__).parent / "recorded"
CWD = "/tmp/demo"


def rows(name):
    return [json.loads(line) for line in (RECORDED / name).read_text(encoding="utf-8").splitlines()]


def recorded(client):
    """(name, payload, args) for each recorded payload."""
    for row in rows(f"{client}.payloads.jsonl"):
        name, payload = row["name"], row["payload"]
        if client == "opencode":
            yield name, {**payload, "directory": CWD}, [".".join(name.split(".")[: 3 if "tool." in name else 2])]
        else:
            yield name, payload, [name] if client == "copilot" else []


def transcript(client, folder):
    if client != "opencode":
        return RECORDED / f"{client}.transcript.jsonl"
    folder.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(folder / "opencode.db")) as database:
        database.executescript((RECORDED / "opencode.transcript.sql").read_text(encoding="utf-8"))
    return folder / "opencode.db"


def write_rows(path, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def moments(client, path, bookmark=None, roots=()):
    items = clients.transcripts_module(client).read_events(path, {} if bookmark is None else bookmark, list(roots))
    return [item for item in items if isinstance(item, HookEvent) and item.kind != "scripted"]


def outline(found):
    """A prompt's text, or a call's command or first path with its status and exit code."""
    return [
        event.text
        or (
            event.action.command or next((Path(change.path).name for change in event.action.changes), ""),
            event.result.status,
            event.result.exit_code,
        )
        for event in found
    ]


_EVENTS = {
    "claude": ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUseFailure", "Stop"),
    "codex": ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"),
    "gemini": ("SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent"),
    "opencode": ("session.start", "chat.message", "tool.execute.before", "tool.execute.after", "session.idle"),
    "cursor": ("sessionStart", "beforeSubmitPrompt", "preToolUse", "postToolUse", "stop"),
    "copilot": ("sessionStart", "userPromptSubmitted", "preToolUse", "postToolUse", "agentStop"),
    "openclaw": (
        "session_start",
        "before_prompt_build",
        "before_tool_call",
        "after_tool_call",
        "before_agent_finalize",
    ),
}
KINDS = ("start", "prompt", "before", "after", "stop")
SHELLS = dict(zip(clients.NAMES, ["Bash", "Bash", "run_shell_command", "bash", "Shell", "bash", "exec"], strict=True))
_EXIT_2 = {
    "claude": {"error": "Exit code 2\nboom"},
    "codex": {"tool_response": "boom"},
    "gemini": {"tool_response": {"llmContent": "Output: boom\nExit Code: 2\nProcess Group PGID: 1"}},
    "cursor": {"tool_output": '{"output": "boom", "exitCode": 2}'},
}


def build(client, kind, *, prompt="hello", tool=None, given=None, cwd=CWD):
    """(payload, args). A call is `npm i` unless given, and ends with exit code 2."""
    event = dict(zip(KINDS, _EVENTS[client], strict=True)).get(kind, kind)
    tool, given = tool or SHELLS[client], {"command": "npm i"} if given is None else given
    if client == "opencode":
        output = {"args": given, "parts": [{"type": "text", "text": prompt}], "output": "boom", "metadata": {"exit": 2}}
        return {"directory": cwd, "sessionID": "s1", "fresh": True, "input": {"tool": tool}, "output": output}, [event]
    if client == "openclaw":
        result = {"content": [{"type": "text", "text": "boom"}], "details": {"exitCode": 2}}
        fields = {"prompt": prompt, "toolName": tool, "params": given, "result": result}
        return {"event": fields, "ctx": {"sessionId": "s1", "workspaceDir": cwd}}, [event]
    if client == "copilot":
        result = {"resultType": "success", "textResultForLlm": "boom\n<shellId: 1 completed with exit code 2>"}
        fields = {"prompt": prompt, "toolName": tool, "toolArgs": json.dumps(given), "toolResult": result}
        return {"sessionId": "s1", "cwd": cwd, **fields}, [event]
    who = {"conversation_id": "s1", "cursor_version": "3.0", "workspace_roots": [cwd]}
    who = who if client == "cursor" else {"session_id": "s1", "cwd": cwd}
    return {**who, "hook_event_name": event, "prompt": prompt, "tool_name": tool, "tool_input": given} | _EXIT_2[
        client
    ], []


def read(client, kind, **fields):
    return clients.hooks_module(client).parse_payload(*build(client, kind, **fields))


def damaged(value):
    """Copies of a JSON value, each with one field replaced by a value of another type."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            for odd in (None, 7, "\ud83d\0", [[]], {"text": {}}, *damaged(value[key])):
                copy = value.copy()
                copy[key] = odd
                yield copy
