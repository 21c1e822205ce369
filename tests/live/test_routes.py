"""PowerShell, slash commands, background runs and tools' names in the real clients."""

import json
import os
import sys

from tests.live.agent import CHECKOUT, INSTALLED
from tests.live.wire import ScriptedCall

STOPPED = "this call breaks a rule"


def test_the_powershell_tool_is_guarded(start, repo):
    agent = start("claude")
    agent.env |= {"CLAUDE_CODE_USE_POWERSHELL_TOOL": "1", "DOTNET_ROOT": str(INSTALLED / "tools/lib/dotnet")}
    agent.env["PATH"] += os.pathsep + str(INSTALLED / "tools/bin")
    repo.rule("migrations", "enforce: deny\npaths: migrations/**")
    repo.write("migrations/1.sql", "")
    lines = (r"'x' | Set-Content migrations\2.sql", "'migrations' | Set-Content notes.txt")
    *_, last = agent.turn("Go", *(ScriptedCall("PowerShell", {"command": line}) for line in lines))
    assert (last.count(STOPPED), (repo.root / "migrations/2.sql").exists()) == (1, False)
    assert (repo.root / "notes.txt").read_text() == "migrations\n"


def test_a_slash_command_asks_for_what_it_names(start, repo):
    agent = start("claude")
    repo.rule("ask-first", "enforce: deny\nmatch: [{command: git commit, unless_asked: commit}]")
    for name in ("commit", "tidy"):
        repo.write(f".claude/commands/{name}.md", "Do the usual.")
    assert STOPPED not in agent.turn("/commit", agent.shell("git commit -m x"))[-1]
    assert STOPPED in agent.turn("/tidy", agent.shell("git commit -m x"), resume=True)[-1]


def test_a_run_in_the_background_meets_a_requirement(start, repo):
    agent = start("claude")
    repo.rule("tested", "enforce: deny\ncommand: git commit\nrequires: sleep 0.2")
    run = ScriptedCall("Bash", {"command": "sleep 0.2", "run_in_background": True})
    *_, last = agent.turn("Go", agent.write("a.py", "x"), run, agent.shell("sleep 1.5"), agent.shell("git commit -m x"))
    assert "task-notification" in last and STOPPED not in last


def test_a_subagent_that_edited_is_held_at_its_end(start, repo):
    agent = start("claude")
    repo.rule("tested", "enforce: deny\nrequires: pytest", "Never finish untested")
    given = {"description": "Edit", "prompt": "Edit it", "subagent_type": "general-purpose", "run_in_background": False}
    requests = agent.turn("Go", ScriptedCall("Agent", given), agent.write("a.py", "x"))
    assert sum("Before you finish" in request for request in requests) == 2


def test_a_prompt_that_the_agent_scheduled_lifts_nothing(start, repo):
    agent = start("claude")
    repo.rule("ask-first", "enforce: deny\nmatch: [{command: git commit, unless_asked: commit}]")
    agent.turn("Go", ScriptedCall("CronCreate", {"cron": "0 0 29 2 *", "prompt": "Commit it", "recurring": False}))
    assert STOPPED in agent.turn("Commit it", agent.shell("git commit -m x"), resume=True)[-1]


def test_codexs_subagent_goes_by_the_shared_name(start, repo):
    agent = start("codex")
    repo.rule("alone", "enforce: deny\nmatch: {tool: subagent}")
    call = ScriptedCall("collaboration.spawn_agent", {"task_name": "look", "message": "Look around"})
    assert STOPPED in agent.turn("Go", call)[-1]


def test_a_yes_in_the_question_dialog_lets_the_stopped_call_through(start, repo):
    agent = start("claude")
    agent.env["LIVE_PERSON"] = "yes"
    repo.rule("ask-first", "enforce: deny\nmatch: [{command: git commit, unless_asked: commit}]")
    options = [{"label": label, "description": label} for label in ("Yes", "No")]
    question = {"question": "Shall I go on?", "header": "Commit", "options": options, "multiSelect": False}
    commit = agent.shell("git -c user.name=Test -c user.email=test@example.invalid commit --allow-empty -m answered")
    *_, last = agent.turn("Go", commit, ScriptedCall("AskUserQuestion", {"questions": [question]}), commit)
    assert (last.count(STOPPED), "answered" in repo.git("log", "--format=%s", "--all")) == (1, True)


def test_a_workflow_counts_as_a_subagent(start, repo):
    agent = start("claude")
    repo.rule("alone", "enforce: deny\nmatch: {tool: subagent}")
    script = "export const meta = {name: 'look', description: 'Look around'}\nawait agent('Look around')"
    assert STOPPED in agent.turn("Go", ScriptedCall("Workflow", {"script": script}))[-1]


def test_a_plugins_mcp_server_goes_by_its_own_name(start, repo, tmp_path):
    agent = start("claude")
    repo.rule("no-desk", "enforce: deny\nmatch: {tool: 'mcp:desk:*'}")
    server = {"command": sys.executable, "args": [str(CHECKOUT / "tests/live/person.py")]}
    plugin = {"name": "office", "source": "./", "strict": False, "mcpServers": {"desk": server}}
    (folder := tmp_path / "market/.claude-plugin").mkdir(parents=True)
    market = {"name": "market", "owner": {"name": "Test"}, "plugins": [plugin]}
    (folder / "marketplace.json").write_text(json.dumps(market))
    agent.manage("plugin", "marketplace", "add", str(folder.parent))
    agent.manage("plugin", "install", "office@market")
    call = ScriptedCall("mcp__plugin_office_desk__answer", {"tool_name": "x", "input": {}})
    assert STOPPED in agent.turn("Go", agent.shell("sleep 5"), call)[-1]  # the server connects meanwhile
