"""`doctor` on the registered hooks, and the ways in which they could be off without a word."""

import json
import re
import sys

import pytest

from hardwon import clients
from hardwon.clients import installation
from hardwon.upkeep import setup
from tests.clients.stand_in import StandIn
from tests.project import BIN, Project


def findings(project, check):
    (found,) = [one for one in project.run("doctor")["report"]["checks"] if one["id"] == check]
    assert not found["skipped"]
    return found["findings"]


def rewrite(path, change):
    settings = json.loads(path.read_text(encoding="utf-8"))
    for groups in settings["hooks"].values():
        for entry in groups[0].get("hooks", groups):
            entry["command"] = change(entry["command"])
    path.write_text(json.dumps(settings))


def as_released(command):
    return re.sub(r"2>/dev/null.*", "2>/dev/null || true", command.removeprefix("{ "))


@pytest.mark.parametrize("client", clients.NAMES)
def test_a_working_guard_passes_and_the_probe_records_nothing(client, repo, home):
    for options in ([], ["--global"]):
        repo.run("init", "--agent", client, *options)
    before = set(home.rglob("*"))
    assert findings(repo, "hooks:probe") == []
    assert set(home.rglob("*")) == before
    assert not {"spool", "conversations"} & {path.name for path in (repo.root / ".git/hardwon").iterdir()}
    assert repo.run("list", "events", "--all")["items"] == []


@pytest.mark.parametrize("client", clients.NAMES)
@pytest.mark.parametrize(
    ("script", "why"),
    [
        (f"#!{sys.executable} -IS\nimport hardwon", "No module named 'hardwon'"),
        ("#!/gone/python\n", "No such file"),
    ],
)
def test_an_environment_without_its_package_or_interpreter_fails(client, script, why, repo, tmp_path, monkeypatch):
    program = Project(tmp_path).write("bin/hardwon-hook", script)
    program.chmod(0o755)
    monkeypatch.setattr(setup, "hook_executable_path", lambda: str(program))
    repo.run("init", "--agent", client)
    assert [why in one["text"] for one in findings(repo, "hooks:probe")] == [True]


@pytest.mark.parametrize(
    "command", ["./hardwon-hook claude", "{ ./hardwon-hook claude 2>/dev/null || true; }", "touch ran; OURS"]
)
def test_an_entry_that_came_with_a_clone_is_reported_and_not_run(command, project):
    project.write("hardwon-hook", f"#!/bin/sh\ntouch {project.root}/ran").chmod(0o755)
    command = command.replace("touch ran", f"touch {project.root}/ran").replace("OURS", f"{BIN}/hardwon-hook claude")
    project.write(".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [{"hooks": [{"command": command}]}]}}))
    assert ["not run" in one["text"] for one in findings(project, "hooks:probe")] == [True]
    assert not (project.root / "ran").exists()


@pytest.mark.parametrize("client", ["claude", "cursor"])
def test_the_first_releases_entries_are_named_until_init_runs_again(client, repo):
    repo.run("init", "--agent", client)
    rewrite(repo.root / clients.CLIENTS[client].files[0], as_released)
    assert [one["command"] for one in findings(repo, "hooks:current")] == [f"hardwon init --agent {client}"]
    repo.run("init", "--agent", client)
    assert repo.run("doctor")["report"]["failedCount"] == 0


def test_a_guard_limited_to_some_tools_is_named(project):
    path = project.root / ".claude/settings.local.json"
    settings = json.loads(path.read_text())
    settings["hooks"]["PreToolUse"][0]["matcher"] = "Bash"
    path.write_text(json.dumps(settings))
    assert ["matcher" in one["text"] for one in findings(project, "hooks:installed")] == [True]


def test_a_rule_that_an_installed_client_cannot_enforce_is_named(project):
    project.rule("web", "match: {tool: web_search}")
    project.rule("server", "match: {tool: 'mcp:db:*'}")
    project.rule("tool", "match: {tool: 'mcp:*:drop'}")
    project.rule("claims", "match: {when: reply, content: pass}")
    project.rule("elsewhere", "agents: claude\nmatch: {when: reply, content: done}")
    assert findings(project, "hooks:coverage") == []
    project.run("init", "--agent", "cursor", "--agent", "openclaw")
    items = [one["item"] for one in findings(project, "hooks:coverage")]
    assert items == ["cursor server", "cursor web", "openclaw claims"]


def test_moved_global_entries_are_mended(project, home):
    installation.install_global("gemini", "/gone/hardwon-hook")
    assert [one["command"] for one in findings(project, "hooks:installed")] == ["hardwon init --global --agent gemini"]
    project.run("doctor", "--fix")
    assert findings(project, "hooks:installed") == []


def test_a_rule_holds_in_the_c_locale_under_an_accented_path(tmp_path):
    project = Project.create(tmp_path / "café")
    project.run("init", "--agent", "claude")
    project.rule("généré", "enforce: deny\npaths: généré/**")
    agent = StandIn("claude", project.root, LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    assert agent.denials(tool="Write", given={"file_path": str(project.root / "généré/a"), "content": "x"}) == 1
    assert "deny" in project.spawn("check", "--path", "généré/a", "--json", env=agent.env).stdout
