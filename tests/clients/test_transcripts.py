"""Each client's history, as the client wrote it."""

import json
import sqlite3
from pathlib import Path

import pytest

from hardwon import clients
from hardwon.clients.transcript import SkippedLine
from tests.clients.samples import CWD, RECORDED, moments, outline, recorded, transcript, write_rows

STORY = [
    "Set up the demo",
    ("echo hello", "ok", 0),
    ("ls missing-file", "failed", 2),
    ("false", "failed", 1),
    ("notes.txt", "ok", None),
    ("notes.txt", "ok", None),
    "No, use pnpm instead of npm",
    ("echo pnpm", "ok", 0),
]
OBSERVED = ["claude", "codex", "gemini", "opencode"]


def as_in_an_editor(path, folder):
    """The recording was made with `claude -p`. The editor's extension marks a person's prompts as "sdk" too."""
    (copy := folder / "editor.jsonl").write_text(path.read_text().replace('"sdk-cli"', '"claude-vscode"'))
    return copy


@pytest.mark.parametrize("client", OBSERVED)
def test_the_recorded_story_matches_what_the_hooks_saw(client, tmp_path):
    path = transcript(client, tmp_path)
    found = moments(client, as_in_an_editor(path, tmp_path) if client == "claude" else path)
    assert outline(found) == STORY
    assert all(event.at > 1.7e9 and event.id for event in found)

    def identity(event):
        return event.conversation, event.text, event.action and (event.action.id, event.action.command)

    hooked = [clients.hooks_module(client).parse_payload(payload, args) for _, payload, args in recorded(client)]
    hooked = [m for m in hooked if m and m.kind in ("prompt", "after") and m.conversation == found[0].conversation]
    assert len(hooked) >= 6
    assert {identity(event) for event in hooked} <= {identity(event) for event in found}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("codex.transcript.direct-tools", STORY),
        ("codex.transcript.with-hook-output", ["Set up the demo", ("echo hello", "ok", 0)]),
        ("claude.transcript.with-hook-output", [("touch blocked.txt", "denied", None), ("echo hello", "ok", 0)]),
        ("claude.transcript", [step for step in STORY if not isinstance(step, str)]),  # `claude -p` is no person
    ],
)
def test_other_recordings(name, expected):
    assert outline(moments(name.split(".")[0], RECORDED / f"{name}.jsonl")) == expected


def test_copilot_with_a_subagent():
    found = moments("copilot", RECORDED / "copilot.transcript.jsonl")
    assert outline(found)[:4] == [
        "Set up",
        ("echo hello", "ok", 0),
        ("ls missing", "failed", 2),
        ("echo DENY1", "denied", None),
    ]
    assert [event.text for event in found if event.kind == "prompt"] == ["Set up"]
    assert [event.action.command for event in found if event.subagent] == ["echo insub"]


@pytest.mark.parametrize("client", [*OBSERVED, "copilot"])
def test_only_its_own_reader_recognises_a_transcript(client, tmp_path):
    readers = {name: reader for name in clients.NAMES if (reader := clients.transcripts_module(name))}
    path = transcript(client, tmp_path)
    assert [name for name, reader in readers.items() if reader.recognises(path)] == [client]
    (notes := tmp_path / "notes.md").write_text("# Never use npm\n")
    assert not readers[client].recognises(notes)
    assert not readers[client].recognises(tmp_path / "gone")


def claude_user(content, **fields):
    return {"type": "user", "sessionId": "s", "gitBranch": "main", "message": {"content": content}, **fields}


def test_claude_keeps_only_what_a_person_typed(tmp_path):
    call = {"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "npm i"}}
    refusal = (
        "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nuse pnpm"
    )
    path = write_rows(
        tmp_path / "t.jsonl",
        *(claude_user("never x", **{flag: True}) for flag in ("isMeta", "isSidechain", "isCompactSummary")),
        claude_user("never x", origin={"kind": "task-notification"}),
        {"type": "queue-operation", "content": "never x"},
        claude_user([{"type": "text", "text": "look"}, {"type": "image"}]),
        {"type": "assistant", "message": {"content": [call]}},
        claude_user([{"type": "tool_result", "tool_use_id": "t", "is_error": True, "content": refusal}]),
        {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "and hurry"}},
    )
    found = moments("claude", path)
    assert outline(found) == ["look", ("npm i", "rejected", None), "use pnpm", "and hurry"]
    assert found[0].branch == "main"


def codex_call(id, script, output):
    arguments = json.dumps({"command": ["bash", "-lc", script]})
    yield {"type": "function_call", "name": "shell", "arguments": arguments, "call_id": id}
    yield {"type": "function_call_output", "call_id": id, "output": output}


@pytest.mark.parametrize("envelope", [True, False])
def test_older_codex(tmp_path, envelope):
    def message(words):
        return {"type": "message", "role": "user", "content": [{"type": "input_text", "text": words}]}

    meta = {"id": "s", "timestamp": "2025-11-01T10:00:00Z", "instructions": None, "git": {"branch": "dev"}}
    items = [
        message("<environment_context><cwd>/a</cwd></environment_context>"),
        message("go"),
        *codex_call("1", "ls", json.dumps({"output": "Exit code: 9", "metadata": {"exit_code": 0}})),
        *codex_call("2", "make", "failed in sandbox X with execution error: sandbox denied exec error, exit code: 2, "),
        *codex_call("3", "tox", "Exit code: 1\nWall time: 1 seconds\nOutput:\nboom"),
        *codex_call("4", "npm i", "exec command rejected by user"),
    ]
    rows = [meta, *items]
    if envelope:
        rows = [{"type": "response_item", "payload": item} for item in items]
        rows.insert(0, {"type": "session_meta", "payload": {**meta, "cwd": "/a"}})
        rows.insert(3, {"type": "event_msg", "payload": {"type": "user_message", "message": "go"}})
    found = moments("codex", write_rows(tmp_path / "t.jsonl", *rows))
    assert outline(found) == [
        "go",
        ("ls", "ok", 0),
        ("make", "failed", 2),
        ("tox", "failed", 1),
        ("npm i", "rejected", None),
    ]
    assert {(event.conversation, event.cwd, event.branch) for event in found} == {("s", "/a", "dev")}


def test_a_codex_subagent_types_nothing(tmp_path):
    meta = {"type": "session_meta", "payload": {"id": "child", "session_id": "s", "source": {"subagent": "review"}}}
    rows = [{"type": "user_message", "message": "never x"}, *codex_call("1", "ls", "Exit code: 0\nOutput:\n")]
    path = write_rows(tmp_path / "t.jsonl", meta, *({"type": "event_msg", "payload": row} for row in rows))
    assert [(m.kind, m.conversation, m.subagent) for m in moments("codex", path)] == [("after", "s", "child")]


def test_older_gemini_is_one_object(tmp_path):
    path, bookmark, messages = tmp_path / "session.json", {}, []
    for words in ("one", "two"):
        messages.append({"id": words, "type": "user", "content": words})
        path.write_text(json.dumps({"sessionId": "s", "projectHash": "h", "messages": messages}, indent=2))
        assert clients.transcripts_module("gemini").recognises(path)
        assert outline(moments("gemini", path, bookmark)) == [words]


def test_cursor(home):
    call = {"type": "tool_use", "name": "Shell", "input": {"command": "npm i"}}
    path = write_rows(
        home / ".cursor/projects/tmp-demo/agent-transcripts/s/s.jsonl",
        {"role": "user", "message": {"content": [{"type": "text", "text": "never x <user_query>\ngo\n</user_query>"}]}},
        {"role": "assistant", "message": {"content": [call]}},
    )
    assert clients.transcripts_module("cursor").find_transcripts([Path(CWD)]) == [path]
    assert outline(moments("cursor", path)) == ["go", ("npm i", "unknown", None)]


def test_opencode_is_read_by_project_and_by_change(home):
    path, bookmark, reader = (
        transcript("opencode", home / ".local/share/opencode"),
        {},
        clients.transcripts_module("opencode"),
    )
    assert (reader.find_transcripts([Path(CWD)]), reader.find_transcripts([Path("/tmp/dem")])) == ([path], [])
    assert moments("opencode", path, roots=[Path("/tmp/dem")]) == []
    assert outline(moments("opencode", path, bookmark, [Path(CWD)])) == STORY
    assert moments("opencode", path, bookmark) == []
    database = sqlite3.connect(path, isolation_level=None)
    database.execute("UPDATE part SET time_updated = 2e12, data = '{torn' WHERE rowid = 1")
    database.execute("UPDATE part SET time_updated = 2e12 WHERE data LIKE '%echo pnpm%'")
    database.close()
    skipped, again, _ = reader.read_events(path, json.loads(json.dumps(bookmark)), [])
    assert isinstance(skipped, SkippedLine)
    assert again.action.command == "echo pnpm"


def place(client, base, cwd):
    name = "".join(letter if letter.isascii() and letter.isalnum() else "-" for letter in cwd)
    own = cwd.encode().hex()[-24:]
    if client == "claude":
        return write_rows(base / f"projects/{name}/{own}.jsonl", {"type": "summary"}, claude_user("go", cwd=cwd))
    if client == "codex":
        return write_rows(base / f"sessions/2026/{own}.jsonl", {"type": "session_meta", "payload": {"cwd": cwd}})
    if client == "copilot":
        start = {"type": "session.start", "data": {"context": {"cwd": cwd}}}
        return write_rows(base / f"session-state/{own}/events.jsonl", start)
    path = write_rows(base / f".gemini/tmp/{own}/chats/session.jsonl", {"sessionId": "s", "projectHash": "h"})
    (path.parents[1] / ".project_root").write_text(cwd, encoding="utf-8")
    return path


@pytest.mark.parametrize(
    ("client", "variable"),
    [
        ("claude", "CLAUDE_CONFIG_DIR"),
        ("codex", "CODEX_HOME"),
        ("gemini", "GEMINI_CLI_HOME"),
        ("copilot", "COPILOT_HOME"),
    ],
)
def test_find_takes_subfolders_and_worktrees_but_no_sibling(client, variable, tmp_path, monkeypatch):
    monkeypatch.setenv(variable, str(tmp_path))
    ours = [place(client, tmp_path, cwd) for cwd in ("/Ann é/repo", "/Ann é/repo/two", "/trees/fix")]
    place(client, tmp_path, "/Ann é/repo-two")
    assert sorted(
        clients.transcripts_module(client).find_transcripts([Path("/Ann é/repo"), Path("/trees/fix")])
    ) == sorted(ours)
