"""Cursor, through a stand-in. The real client is not run."""

import json

import pytest

from tests.clients.stand_in import StandIn
from tests.project import Project

NO_NPM = "enforce: deny\ncommand: npm"


@pytest.fixture
def cursor(repo):
    repo.run("init", "--agent", "cursor")
    repo.rule("no-npm", NO_NPM, "Use pnpm")
    return StandIn("cursor", repo.root)


@pytest.mark.parametrize(
    "inits",
    [
        ["--agent cursor"],
        ["--agent cursor --shared"],
        ["--agent claude"],
        ["--agent claude --shared"],
        ["--agent claude --shared", "--agent claude --agent cursor", "--global --agent claude --agent cursor"],
        ["--agent gemini", "--global --agent claude --agent cursor"],
    ],
)
def test_a_rule_holds_once_by_whichever_entries(inits, repo):
    for options in inits:
        repo.run("init", *options.split())
    repo.rule("no-npm", NO_NPM)
    cursor = StandIn("cursor", repo.root)
    assert (cursor.denials("echo `date` $HOME; npm i"), cursor.denials("ls")) == (1, 0)


def test_a_project_that_is_second_in_the_window_has_its_rules(cursor, tmp_path):
    roots = [str(Project.create(tmp_path / "other").root), str(cursor.root)]
    (answer,) = cursor.send("before", {"workspace_roots": roots})
    assert answer["permission"] == "deny"


def test_a_reply_is_sent_back_once_and_is_not_stored(cursor, repo):
    repo.rule("claims", "enforce: deny\nmatch: {when: reply, content: tests pass}", "Do not claim")
    cursor.send("prompt")
    for reply in ("The tests pass", "I ran nothing"):
        assert cursor.send("afterAgentResponse", {"text": reply}) == []
    assert cursor.send("stop") == []
    cursor.send("afterAgentResponse", {"text": "Marvellous, the tests pass"})
    (answer,) = cursor.send("stop")
    assert "Do not claim" in answer["followup_message"]
    assert cursor.send("stop") == []
    assert not [path for path in repo.root.rglob("*") if path.is_file() and b"Marvellous" in path.read_bytes()]


def test_a_warning_reaches_the_model_after_a_failure(cursor, repo):
    repo.rule("no-yarn", "enforce: warn\ncommand: yarn", "Yarn is slow here")
    assert cursor.send("before", given={"command": "yarn"}) == []
    (answer,) = cursor.send("postToolUseFailure", {"error_message": "boom"}, given={"command": "yarn"})
    assert "Yarn is slow here" in answer["additional_context"]


def test_a_subagent_is_guarded_and_its_prompt_is_no_correction(cursor, repo):
    child = {"conversation_id": "child", "parent_agent_id": "s1"}
    cursor.send("prompt", child, prompt="No, never use yarn here, use bun")
    assert cursor.send("before", child)[0]["permission"] == "deny"
    assert repo.run("review")["proposals"] == []


def test_the_mcp_server_is_told_the_project(repo):
    repo.run("init", "--agent", "cursor", "--mcp")
    server = json.loads((repo.root / ".cursor/mcp.json").read_text())["mcpServers"]["hardwon"]
    assert server["args"] == ["mcp", "-C", "${workspaceFolder}"]


def test_the_model_passes_on_a_notice_for_the_person(cursor, repo):
    repo.rule("broken", "enforce: [")
    (answer,) = cursor.send("start")
    assert "broken.md" in answer["additional_context"].partition("Tell the person")[2]
