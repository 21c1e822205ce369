"""What is particular to one client's hooks."""

import pytest

from hardwon import clients
from hardwon.base.hook_event import HookReply
from hardwon.base.tool_call import ToolResult
from tests.clients.samples import RECORDED, build, recorded, write_rows

NO_FILE = "ls: cannot access 'missing-file': No such file or directory"


def played(client, name, **fields):
    payload, args = next((payload, args) for known, payload, args in recorded(client) if known == name)
    return clients.hooks_module(client).parse_payload(payload | fields, args)


@pytest.mark.parametrize(
    ("client", "name", "result"),
    [
        ("claude", "PostToolUse.shell-ok", ToolResult("ok", "hello", 0)),
        ("claude", "PostToolUseFailure.shell-fail", ToolResult("failed", NO_FILE, 2)),
        ("claude", "PostToolUseFailure.shell-fail-silent", ToolResult("failed", "", 1)),
        ("codex", "PostToolUse.shell-ok", ToolResult("ok", "hello\n", 0)),
        ("codex", "PostToolUse.shell-fail", ToolResult("failed", f"{NO_FILE}\n", 2)),
        ("codex", "PostToolUse.shell-fail-silent", ToolResult("failed", "", 1)),
        ("codex", "PostToolUse.edit", ToolResult("ok")),
        ("gemini", "AfterTool.shell-ok", ToolResult("ok", "hello", 0)),
        ("gemini", "AfterTool.shell-fail", ToolResult("failed", NO_FILE, 2)),
        ("gemini", "AfterTool.shell-fail-silent", ToolResult("failed", "", 1)),
        ("gemini", "AfterTool.read-fail", ToolResult("failed", "File not found: /tmp/demo/nope")),
        ("opencode", "tool.execute.after.shell-ok", ToolResult("ok", "hello\n", 0)),
        ("opencode", "tool.execute.after.shell-fail-silent", ToolResult("failed", "", 1)),
        ("opencode", "event.message.part.updated.tool-error", ToolResult("failed", "File not found: /tmp/demo/nope")),
        ("copilot", "postToolUse", ToolResult("ok", "hello", 0)),
        ("copilot", "postToolUseFailure", ToolResult("failed", "Path does not exist")),
    ],
)
def test_recorded_results(client, name, result):
    assert played(client, name, transcript_path=str(RECORDED / "codex.transcript.jsonl")).result == result


@pytest.mark.parametrize(("client", "name"), [("claude", "Stop"), ("codex", "Stop"), ("gemini", "AfterAgent")])
def test_the_end_of_a_turn_has_the_last_reply(client, name):
    assert played(client, name).text == "Done."


def test_copilots_last_reply_comes_from_its_transcript(tmp_path):
    def reply(*rows):
        path = write_rows(tmp_path / "events.jsonl", *rows)
        return clients.hooks_module("copilot").parse_payload({"transcriptPath": str(path)}, ["agentStop"]).text

    prompt, answer = ({"type": f"{who}.message", "data": {"content": who}} for who in ("user", "assistant"))
    assert reply(prompt, answer, {**prompt, "agentId": "a1"}) == "assistant"
    assert reply(prompt, answer, prompt) == ""


def test_a_client_that_names_its_servers_gives_one_mcp_name():
    context = {"server_name": "my_db", "tool_name": "run_sql"}
    event = played("gemini", "BeforeTool.mcp", tool_name="mcp_my_db_run_sql", mcp_context=context)
    assert event.action.tools == ["mcp:my_db:run_sql", "mcp_my_db_run_sql"]
    event = played("opencode", "tool.execute.before.mcp", input={"tool": "my_db_run_sql"}, servers=["my_db"])
    assert event.action.tools == ["mcp:my_db:run_sql", "my_db_run_sql"]
    assert played("opencode", "tool.execute.before.mcp", servers=[]).action.tools == ["demo_ping"]


def test_output_that_looks_like_a_failure_is_none():
    assert (
        played("claude", "PostToolUse.shell-ok", tool_response={"stdout": "Exit code 1\nerror"}).result.status == "ok"
    )
    output = "<untrusted_context>\nOutput: error\nExit Code: 3\nfine\nProcess Group PGID: 1\n</untrusted_context>"
    assert played("gemini", "AfterTool.shell-ok", tool_response={"llmContent": output}).result.status == "ok"


def test_a_command_left_running_has_not_succeeded():
    assert played("claude", "PostToolUse.shell-ok", tool_response={"backgroundTaskId": "b1"}).result.status == "unknown"


@pytest.mark.parametrize(
    ("source", "fresh"), [("startup", True), ("clear", True), ("compact", True), ("resume", False)]
)
@pytest.mark.parametrize("client", ["claude", "codex", "gemini"])
def test_only_a_resumed_conversation_remembers(client, source, fresh):
    assert played(client, "SessionStart.startup", source=source).fresh is fresh


@pytest.mark.parametrize("client", ["claude", "codex"])
def test_a_subagent_starts_afresh_and_types_nothing(client):
    start = played(client, "SessionStart.startup", hook_event_name="SubagentStart", agent_id="a1")
    assert (start.kind, start.subagent, start.fresh) == ("start", "a1", True)
    assert (
        clients.hooks_module(client).format_reply(start, HookReply(context="x"))["hookSpecificOutput"]["hookEventName"]
        == "SubagentStart"
    )
    assert played(client, "UserPromptSubmit", agent_id="a1").text == ""


@pytest.mark.parametrize("name", ["PostToolUse.shell-ok", "PostToolUseFailure.shell-fail", "PreToolUse.edit"])
def test_claude_is_answered_under_the_event_it_sent(name):
    answer = clients.hooks_module("claude").format_reply(played("claude", name), HookReply(context="x"))
    assert answer["hookSpecificOutput"]["hookEventName"] == name.split(".")[0]


def test_geminis_routine_compression_check_is_no_compaction():
    assert played("gemini", "SessionEnd", hook_event_name="PreCompress", trigger="auto") is None
    assert played("gemini", "SessionEnd", hook_event_name="PreCompress", trigger="manual").kind == "compacted"


def test_a_codex_patch_sent_through_the_shell_counts_once():
    repeated = {"parent_tool_use_id": "exec-1", "workspace_cwd": "/tmp/demo"}
    assert played("codex", "PreToolUse.edit", **repeated) is None
    assert played("codex", "PostToolUse.edit", **repeated).action.id == "exec-1"


@pytest.mark.parametrize(
    "context",
    [{"trigger": "heartbeat"}, {"inputProvenance": {"kind": "inter_session"}}, {"sessionKey": "a:subagent:1"}],
)
def test_openclaw_turns_that_no_person_started(context):
    payload, args = build("openclaw", "prompt")
    payload["ctx"] |= context
    assert clients.hooks_module("openclaw").parse_payload(payload, args).text == ""


def test_copilot_gives_the_same_moments_through_claudes_entries():
    own = [
        clients.hooks_module("copilot").parse_payload(payload, args)
        for name, payload, args in recorded("copilot")
        if name != "claude"
    ]
    lent = [
        clients.hooks_module("claude").parse_payload(payload, [])
        for name, payload, _ in recorded("copilot")
        if name == "claude"
    ]
    # Its own entry refused one call, which then never reached Claude Code's.
    own = [event for event in own if event and not (event.action and "DENY1" in event.action.command)]
    lent = list(filter(None, lent))
    for action in [event.action for event in own + lent if event.action]:
        del action.tools[-1]  # there it uses Claude Code's names
    assert lent == own
    assert [event.text for event in own if event.kind == "prompt"] == ["Set up", ""]
    assert {event.conversation for event in own} == {own[0].conversation}


@pytest.mark.parametrize("client", ["cursor", "copilot"])
def test_claudes_entries_stand_back_for_a_clients_own(client, repo):
    payload, _ = build("claude" if client == "copilot" else client, "before", cwd=str(repo.root / "web"))
    payload["timestamp"] = "2026-01-01T00:00:00Z"
    event = clients.hooks_module("claude").parse_payload(payload, [])
    assert (event.client, event.action.command) == (client, "npm i")
    clients.setup_module(client).install(repo.root, "/bin/hardwon-hook")
    assert clients.hooks_module("claude").parse_payload(payload, []) is None
    assert clients.hooks_module(client).parse_payload(payload, []) == event
