"""The installed programs, in a folder with no git. `./dev windows` runs these on Windows' Python too."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor

import pytest

from hardwon.base import files
from hardwon.clients.settings.command import popen_arguments
from hardwon.inbox.model.calling import Model
from tests.project import Project

ON_WINDOWS = sys.platform == "win32"
HARDWON = shutil.which("hardwon", path=sysconfig.get_path("scripts"))


@pytest.fixture
def project(tmp_path):
    (root := tmp_path / "my shop é").mkdir()
    project = Project(root)
    subprocess.run(
        [HARDWON, "init", "--agent", "claude", "--agent", "codex"], cwd=root, check=True, input=b"", capture_output=True
    )
    project.rule("no-npm", "enforce: deny\ncommand: npm install")
    project.rule("no-env", "enforce: deny\nmatch: [{when: read, paths: [.env, ~/.ssh/**]}]")
    project.rule("migrations", "enforce: deny\npaths: migrations/**\nexamples: {match: [{path: migrations/1.sql}]}")
    return project


def entry(project, file):
    return json.loads((project.root / file).read_text("utf-8"))["hooks"]["PreToolUse"][0]["hooks"][0]


def decision(project, argv, tool, **given):
    payload = project.conversation().payload("PreToolUse", tool_name=tool, tool_input=given)
    done = subprocess.run(argv, input=payload.encode(), cwd=project.root, capture_output=True, check=True)
    return json.loads(done.stdout or "{}").get("hookSpecificOutput", {}).get("permissionDecision", "")


def test_the_installed_entries_deny_a_breach(project):
    claude, codex = entry(project, ".claude/settings.local.json"), entry(project, ".codex/hooks.json")
    argv = [claude["command"], *claude["args"]] if ON_WINDOWS else popen_arguments("claude", claude["command"])
    assert decision(project, argv, "PowerShell", command="NPM.cmd install") == "deny"
    assert decision(project, argv, "PowerShell", command="Get-ChildItem") == ""
    assert decision(project, argv, "Write", file_path=str(project.root / "migrations/2.sql"), content="x") == "deny"
    argv = popen_arguments("codex", codex["commandWindows" if ON_WINDOWS else "command"])
    assert decision(project, argv, "Bash", command="npm install") == "deny"
    assert project.faults() == ""


def test_each_spelling_of_a_path_names_the_file(project, home):
    path = str(project.root / ".env")
    in_git_bash = f"/{path[0].lower()}{path[2:]}".replace("\\", "/") if ON_WINDOWS else path
    talk = project.conversation()
    assert talk.bash(f"cat '{in_git_bash}'").decision == "deny"
    assert talk.tries("PowerShell", command=f"gc '{path}'").decision == "deny"
    assert talk.tries("Read", file_path=str(home / ".ssh/id_rsa")).decision == "deny"
    project.write("package.json", json.dumps({"scripts": {"setup": "npm install"}}))
    assert talk.bash("yarn run setup").decision == "deny"


def test_the_everyday_commands_work(project, home, tmp_path):
    row = {"type": "user", "sessionId": "s", "cwd": str(project.root), "timestamp": "2026-03-01T10:00:00Z"}
    transcript = tmp_path / "talk.jsonl"
    transcript.write_text(json.dumps(row | {"message": {"role": "user", "content": "Never run `make seed`."}}) + "\n")
    assert [one["title"] for one in project.run("learn", transcript)["proposals"]] == ["Never run `make seed`"]
    project.run("review", "--accept", "all")
    assert project.run("teach", "Never edit files in vendor/", "--yes")["draft"]["paths"]
    assert project.run("check", "--path", "vendor/a.js")["decision"] != "none"
    for command in (
        *("list", "show no-npm", "why no-npm", "history no-npm", "search npm", "context", "backtest", "metrics"),
        *(
            "edit no-npm --enforce ask --yes",
            "archive no-npm --reason old",
            "restore no-npm",
            "allow no-npm",
            "note add hello",
        ),
        *("report -o r.html", "audit", "export", "sync", "guide", "maintain", "compact", "patterns", "decay"),
    ):
        assert project.cli(*command.split()).returncode == 0, command
    checks = {check["id"]: check for check in project.run("doctor")["report"]["checks"]}
    assert not (checks["hooks:probe"]["findings"] or checks["hooks:probe"]["skipped"])
    project.run("uninstall")
    assert not (project.root / ".claude/settings.local.json").exists()


def test_a_model_command_runs_in_the_systems_shell(project, tmp_path, monkeypatch):
    rule = "---\nenforce: deny\ncommand: make seed\nexamples: {match: [make seed], pass: [make]}\n---\n# Never seed\n"
    (answer := tmp_path / "answer.json").write_text(json.dumps({"rules": [{"file": rule, "items": [1]}]}))
    monkeypatch.setenv("HARDWON_MODEL_COMMAND", f'{"type" if ON_WINDOWS else "cat"} "{answer}"')
    assert project.run("teach", "Spare the seeds", "--model", "command", "--yes")["title"] == "Never seed"


def test_the_answer_is_kept_when_the_model_command_leaves_a_process_in_its_folder(tmp_path):
    (script := tmp_path / "model.py").write_text(
        "import subprocess, sys\nsubprocess.Popen([sys.executable, '-c', 'import time; time.sleep(3)'])\nprint('done')"
    )
    assert Model("command", f'"{sys.executable}" "{script}"').ask("Spare the seeds").strip() == "done"


def test_lines_appended_at_once_all_arrive(tmp_path):
    path = os.fspath(tmp_path / "spool")
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: files.append(path, f'{{"n": {number}}}\n'), range(200)))
    assert sorted(line["n"] for line in files.read_json_lines(path)) == list(range(200))
