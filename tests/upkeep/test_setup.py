import json
import os
import subprocess
from pathlib import Path

import pytest

from hardwon.rules import configfile
from hardwon.upkeep import setup
from tests.project import BIN, Project

OWN = Path(__file__).parents[2]


def test_init_goes_to_the_top_keeps_settings_out_of_git_and_says_what_is_next(repo):
    repo.write("web/a.txt", "")
    printed = Project(repo.root / "web").cli("init", "--agent", "claude").stdout
    assert all(text in printed for text in ("Claude Code", ".claude/settings.local.json", "hardwon learn"))
    assert repo.git("status", "--short").split() == ["??", ".hardwon/", "??", "web/"]


def test_init_finds_the_clients_in_use(repo, home):
    (home / ".codex").mkdir()
    repo.write(".gemini/settings.json", "{}")
    repo.git("add", ".")
    found = {one["client"]: " ".join(one["warnings"]) for one in repo.run("init")["clients"]}
    assert "approve" in found["codex"].lower()
    assert "--shared" in found["gemini"]


def test_uninstall_undoes_init_and_keeps_the_rules(repo):
    exclude = (repo.root / ".git/info/exclude").read_bytes()
    for _ in range(2):
        repo.run("init", "--agent", "claude", "--mcp")
    repo.run("uninstall")
    assert sorted(path.name for path in repo.root.iterdir()) == [".git", ".hardwon"]
    assert (repo.root / ".git/info/exclude").read_bytes() == exclude


def test_shared_settings_do_no_harm_where_hardwon_is_absent(repo):
    repo.run("init", "--agent", "claude", "--shared")
    assert ".claude/" in repo.git("status", "--short")
    command = json.loads((repo.root / ".claude/settings.json").read_text())["hooks"]["PreToolUse"][0]["hooks"][0][
        "command"
    ]
    env = {"PATH": "/usr/bin:/bin", "HOME": os.environ["HOME"]}
    done = subprocess.run(command, shell=True, input="{}", capture_output=True, text=True, env=env)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_drift_is_found_and_mended_without_touching_the_config(project):
    config = project.write(".hardwon/config.toml", "budget = 5\n")
    (project.root / ".hardwon/rules/_archived/.gitkeep").unlink()
    assert "rules/_archived/.gitkeep is missing" in project.cli("doctor").stdout
    project.run("init")
    assert (project.run("doctor")["report"]["failedCount"], config.read_text()) == (0, "budget = 5\n")


def test_doctor_repoints_hooks_whose_program_moved(project):
    settings = project.root / ".claude/settings.local.json"
    good = settings.read_text()
    settings.write_text(good.replace(os.path.dirname(setup.hook_executable_path()), "/gone"))
    assert "no longer exists" in project.cli("doctor").stdout
    project.run("doctor", "--fix")
    assert settings.read_text() == good


def test_our_own_workspace_is_what_init_makes_and_its_rules_hold(repo):
    subprocess.run(["cp", "-R", OWN / ".hardwon", repo.root], check=True)
    assert repo.run("init", "--agent", "claude")["created"] == []
    for name in configfile.SCAFFOLD.keys() - {"config.toml"}:
        assert (repo.root / ".hardwon" / name).read_text() == configfile.SCAFFOLD[name]
    assert repo.run("doctor")["report"]["failedCount"] == 0
    assert len(repo.run("list")["items"]) >= 3


def test_one_clients_broken_settings_do_not_cost_the_others_their_hooks(repo):
    broken = repo.write(".codex/hooks.json", "{ nope")
    done = repo.cli("init", "--agent", "codex", "--agent", "gemini")
    assert done.returncode and "hooks.json" in done.stderr and "all the same: Gemini" in done.stderr
    assert (broken.read_text(), repo.run()["clients"]) == ("{ nope", ["gemini"])


@pytest.mark.parametrize("client", ["claude", "gemini", "opencode", "cursor"])
def test_fresh_shared_entries_are_healthy_where_hardwon_is_on_the_path(repo, client, monkeypatch):
    monkeypatch.setenv("PATH", str(BIN), prepend=os.pathsep)
    (installed,) = repo.run("init", "--agent", client, "--shared")["clients"]
    assert not [warning for warning in installed["warnings"] if "hardwon-hook" in warning]


def test_the_skill_stays_while_a_client_uses_it(repo):
    repo.run("init", "--agent", "claude", "--agent", "codex", "--agent", "gemini")
    skills = [repo.root / f"{folder}/skills/hardwon/SKILL.md" for folder in (".claude", ".agents")]
    assert all(path.read_text().startswith("---\nname: hardwon") for path in skills)
    repo.run("uninstall", "--agent", "claude", "--agent", "codex")
    assert [path.exists() for path in skills] == [False, True]
    repo.run("uninstall")
    assert not (repo.root / ".agents").exists()


def test_a_skill_of_the_users_own_is_left_alone(repo):
    own = repo.write(".claude/skills/hardwon/SKILL.md", "my notes on hardwon")
    repo.run("init", "--agent", "claude")
    repo.run("uninstall")
    assert own.read_text() == "my notes on hardwon"
