"""What every adapter owes the hook."""

import json
import subprocess
import sys

import pytest

from hardwon import clients
from hardwon.base.hook_event import HookReply
from hardwon.base.tool_call import FileChange, ToolCall
from tests.clients.samples import CWD, KINDS, SHELLS, build, damaged, read

every_client = pytest.mark.parametrize("client", clients.NAMES)
REASON = "[Hardwon] Use pnpm ⚠️"


def specific(event, **fields):
    return {"hookSpecificOutput": {"hookEventName": event, **fields}}


@every_client
@pytest.mark.parametrize("kind", KINDS)
def test_each_moment_names_its_conversation_and_folder(client, kind):
    event = read(client, kind)
    assert (event.kind, event.client, event.conversation, event.cwd) == (kind, client, "s1", CWD)
    assert kind != "start" or event.fresh


@every_client
def test_a_prompt_holds_only_typed_words(client):
    assert read(client, "prompt", prompt="<system-reminder>x</system-reminder>\nUse pnpm ").text == "Use pnpm"
    assert read(client, "prompt", prompt=REASON).text == ""


@every_client
def test_a_command_and_its_failure(client):
    assert read(client, "before").action == ToolCall(
        "npm i", cwd=CWD, tools=[SHELLS[client]], input={"command": "npm i"}
    )
    result = read(client, "after").result
    expected = ("unknown", None) if client == "codex" else ("failed", 2)  # Codex's is in its transcript
    assert (result.status, result.exit_code, result.output) == (*expected, "boom")


WRITE, EDIT = [FileChange("a", "write", "new\n")], [FileChange("a", "edit", "new\n", "old\n")]
STRINGS = {"old_string": "old\n", "new_string": "new\n"}
PATCH = "*** Begin Patch\n*** Update File: a\n@@\n-old\n+new\n*** End Patch"


@pytest.mark.parametrize(
    ("client", "tool", "given", "changes"),
    [
        ("claude", "Write", {"file_path": "a", "content": "new\n"}, WRITE),
        ("claude", "Edit", {"file_path": "a", **STRINGS}, EDIT),
        ("claude", "MultiEdit", {"file_path": "a", "edits": [STRINGS, STRINGS]}, EDIT * 2),
        ("claude", "NotebookEdit", {"notebook_path": "a", "new_source": "x"}, [FileChange("a", "edit", "x")]),
        ("codex", "apply_patch", {"command": PATCH}, EDIT),
        ("codex", "Bash", {"command": f"apply_patch <<'EOF'\n{PATCH}\nEOF"}, EDIT),
        ("gemini", "write_file", {"file_path": "a", "content": "new\n"}, WRITE),
        ("gemini", "replace", {"file_path": "a", **STRINGS}, EDIT),
        ("opencode", "write", {"filePath": "a", "content": "new\n"}, WRITE),
        ("opencode", "edit", {"filePath": "a", "oldString": "old\n", "newString": "new\n"}, EDIT),
        ("opencode", "apply_patch", {"patchText": PATCH}, EDIT),
        ("cursor", "Write", {"file_path": "a", "content": "new\n"}, WRITE),
        ("cursor", "StrReplace", {"path": "a", **STRINGS}, EDIT),
        ("cursor", "Delete", {"file_path": "a"}, [FileChange("a", "delete")]),
        ("copilot", "create", {"path": "a", "file_text": "new\n"}, WRITE),
        ("copilot", "edit", {"path": "a", "old_str": "old\n", "new_str": "new\n"}, EDIT),
        ("copilot", "apply_patch", {"input": PATCH}, EDIT),
        ("openclaw", "write", {"path": "a", "content": "new\n"}, WRITE),
        ("openclaw", "edit", {"path": "a", "edits": [{"oldText": "old\n", "newText": "new\n"}]}, EDIT),
        ("openclaw", "apply_patch", {"input": PATCH}, EDIT),
    ],
)
def test_edits_become_changes(client, tool, given, changes):
    assert read(client, "before", tool=tool, given=given).action == ToolCall(
        changes=changes, cwd=CWD, tools=[tool], input=given
    )


@pytest.mark.parametrize(
    ("client", "tool", "given"),
    [
        ("claude", "Edit", {"file_path": "a", "replace_all": True}),
        ("gemini", "replace", {"file_path": "a", "allow_multiple": True}),
        ("gemini", "replace", {"file_path": "a", "expected_replacements": 2}),
        ("opencode", "edit", {"filePath": "a", "replaceAll": True}),
        ("cursor", "StrReplace", {"path": "a", "replace_all": True}),
    ],
)
def test_an_edit_can_replace_every_occurrence(client, tool, given):
    (change,) = read(client, "before", tool=tool, given=given | STRINGS).action.changes
    assert change.replace_all


@pytest.mark.parametrize(
    ("client", "tool", "key"),
    [
        ("claude", "Read", "file_path"),
        ("codex", "view_image", "path"),
        ("gemini", "read_file", "file_path"),
        ("opencode", "read", "filePath"),
        ("cursor", "Read", "file_path"),
        ("copilot", "view", "path"),
        ("openclaw", "read", "path"),
    ],
)
def test_reads(client, tool, key):
    assert read(client, "before", tool=tool, given={key: "a"}).action.reads == ["a"]


@pytest.mark.parametrize(
    ("client", "tool", "place", "only"),
    [
        ("claude", "Grep", "path", "glob"),
        ("gemini", "grep_search", "dir_path", "include_pattern"),
        ("opencode", "grep", "path", "include"),
        ("cursor", "Grep", "file_path", "glob"),
        ("copilot", "grep", "paths", "glob"),
        ("openclaw", "grep", "path", "glob"),
    ],
)
def test_a_search_reads_the_files_that_it_names(client, tool, place, only, tmp_path):
    def reads(given):
        return read(client, "before", tool=tool, given={"pattern": "KEY", **given}, cwd=str(tmp_path)).action.reads

    (tmp_path / "web").mkdir()
    assert reads({place: "web/.env"}) == reads({place: "web", only: "**/.env*"}) == ["web/.env"]
    assert reads({}) == reads({place: "web"}) == reads({only: "*.{ts,tsx}"}) == reads({only: "!.env"}) == []


@pytest.mark.parametrize(
    ("client", "tool", "shared"),
    [
        ("claude", "WebFetch", ["fetch"]),
        ("claude", "WebSearch", ["web_search"]),
        ("claude", "Agent", ["subagent"]),
        ("claude", "mcp__my_db__run_sql", ["mcp:my_db:run_sql"]),
        ("codex", "mcp__db__run", ["mcp:db:run"]),
        ("gemini", "google_web_search", ["web_search"]),
        ("gemini", "mcp_db_run", ["mcp:db:run"]),
        ("opencode", "webfetch", ["fetch"]),
        ("opencode", "db_run", ["mcp:db:run"]),
        ("cursor", "Task", ["subagent"]),
        ("cursor", "MCP:run", ["mcp::run"]),
        ("copilot", "web_search", []),
        ("copilot", "my-db-run_sql", ["mcp:my-db:run_sql", "mcp:my:db-run_sql"]),
        ("openclaw", "web_fetch", ["fetch"]),
        ("openclaw", "db__run", ["mcp:db:run"]),
    ],
)
def test_a_tool_has_its_shared_names_and_then_its_own(client, tool, shared):
    action = read(client, "before", tool=tool, given={"url": "x"}).action
    assert (action.tools, action.input) == ([*shared, tool], {"url": "x"})


@pytest.mark.parametrize(
    ("client", "key"),
    [("gemini", "dir_path"), ("opencode", "workdir"), ("cursor", "working_directory"), ("openclaw", "workdir")],
)
def test_a_command_can_have_a_folder_of_its_own(client, key):
    assert read(client, "before", given={"command": "ls", key: "web"}).action.cwd == f"{CWD}/web"


@every_client
def test_what_is_unknown_is_ignored(client):
    assert read(client, "SomethingNew") is None
    action = read(client, "before", tool="mcp__db__run", given={"command": "npm i", "path": "a"}).action
    assert (action.command, action.changes, action.reads) == ("", [], [])
    with pytest.raises(ValueError, match="not a JSON object"):
        clients.hooks_module(client).parse_payload([], [])


@every_client
@pytest.mark.parametrize("kind", KINDS)
def test_oddly_typed_fields_give_storable_text(client, kind):
    payload, args = build(client, kind)
    for odd in damaged(payload):
        if event := clients.hooks_module(client).parse_payload(odd, args):
            action = event.action or ToolCall()
            assert (event.conversation + event.cwd + event.text + action.command + action.id + ".").encode()


REFUSALS = {
    "claude": specific("PreToolUse", permissionDecision="deny", permissionDecisionReason=REASON),
    "codex": specific("PreToolUse", permissionDecision="deny", permissionDecisionReason=REASON),
    "gemini": {"decision": "deny", "reason": REASON},
    "opencode": {"deny": REASON},
    "cursor": {"permission": "deny", "user_message": REASON, "agent_message": REASON},
    "copilot": {"permissionDecision": "deny", "permissionDecisionReason": REASON},
    "openclaw": {"block": True, "blockReason": REASON},
}
QUESTIONS = {
    "claude": specific("PreToolUse", permissionDecision="ask", permissionDecisionReason=REASON),
    "copilot": {"permissionDecision": "ask", "permissionDecisionReason": REASON},
    "openclaw": {"requireApproval": {"title": "Hardwon", "description": REASON}},
}
HOLDS = {
    "opencode": {"deny": REASON},
    "cursor": {"followup_message": REASON},
    "openclaw": {"action": "revise", "reason": REASON},
}


@every_client
def test_refusing_asking_and_holding_back(client):
    hooks, before = clients.hooks_module(client), read(client, "before")
    assert hooks.format_reply(before, HookReply("deny", REASON)) == REFUSALS[client]
    held = hooks.format_reply(read(client, "stop"), HookReply("deny", REASON))
    assert held == HOLDS.get(client, {"decision": "block", "reason": REASON})
    asked = hooks.format_reply(before, HookReply("ask", REASON))
    if hooks.CAN_ASK:
        assert asked == QUESTIONS[client]
    else:
        assert asked.keys() == REFUSALS[client].keys()
        assert "deny" in str(asked)
        assert "ask the user" in str(asked)


@every_client
@pytest.mark.parametrize("kind", KINDS)
def test_context_is_sent_only_where_it_arrives_and_nothing_is_allowed(client, kind):
    hooks, event = clients.hooks_module(client), read(client, kind)
    assert hooks.format_reply(event, HookReply()) is None
    printed = json.dumps(hooks.format_reply(event, HookReply(context="Use pnpm")))
    assert ("Use pnpm" in printed) is hooks.can_add_context(event)
    assert hooks.can_add_context(event) or kind in ("before", "stop")
    assert "allow" not in printed


@every_client
def test_the_hook_side_imports_nothing_slow(client):
    code = (
        "import sys, json; from hardwon import clients; before = set(sys.modules);"
        f"clients.hooks_module({client!r}).parse_payload(*{build(client, 'before')!r});"
        "print(*set(sys.modules) - before)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert [name for name in loaded if not name.startswith("hardwon")] == []
