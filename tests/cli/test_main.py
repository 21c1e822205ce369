import json
import os
import subprocess
import sys

import pytest

import hardwon
from hardwon.base.command_table import COMMANDS
from hardwon.base.errors import HardwonError
from tests.project import BIN, Project


def test_help_leads_with_the_daily_few_hides_aliases_and_imports_little():
    script = "import sys; from hardwon.cli.main import run; run(['--help']); print(*sys.modules)"
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    listed = [line.split()[0] for line in printed.splitlines() if line.startswith("  ") and line.split()[0] in COMMANDS]
    assert listed[:6] == ["init", "learn", "review", "teach", "doctor", "ui"]
    assert len(listed) == 12 and all(name in printed for name in COMMANDS)
    assert "memory:search" not in printed
    assert not {"rich", "yaml", "sqlite3"} & set(printed.split())


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help_and_takes_json(repo, name):
    printed = repo.cli(name, "--help").stdout
    assert "--json" in printed
    assert COMMANDS[name][2][:30] in printed


@pytest.mark.parametrize(
    ("args", "reason"),
    [
        (["lsit"], "unknown_command"),
        (["list", "--nope"], "bad_arguments"),
        (["show"], "bad_arguments"),
        (["list"], "no_workspace"),
    ],
)
def test_a_fault_is_one_object_or_one_line_with_exit_code_1(repo, args, reason):
    assert json.loads(repo.cli(*args, "--json").stdout)["reason"] == reason
    done = repo.cli(*args)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)


def test_alone_it_names_the_next_step(repo):
    steps = [repo.run()["next"]["command"]]
    for args in (["init"], ["init", "--starter"]):
        repo.run(*args)
        steps.append(repo.run()["next"]["command"])
    assert steps == ["hardwon init", "hardwon learn", "hardwon review"]


def test_another_folder(project, tmp_path):
    project.rule("a")
    assert len(Project(tmp_path).run("-C", project.root, "list")["items"]) == 1


def test_completion_in_bash(project):
    project.rule("never-npm")
    script = 'eval "$(hardwon completion bash)"; COMP_WORDS=(hardwon $@); COMP_CWORD=$#;'
    script += "_hardwon_completion hardwon; echo $COMPREPLY"
    env = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}"}
    for words, expected in ((["rev"], "review"), (["review", "--acc"], "--accept"), (["show", "ne"], "never-npm")):
        printed = subprocess.check_output(["bash", "-c", script, "-", *words], env=env, cwd=project.root, text=True)
        assert printed.strip() == expected


def test_the_python_api(project):
    opened = hardwon.open(project.root)
    slug = opened.teach("never use npm, use pnpm")["rule"]
    assert opened.check("sudo npm i")["matches"][0]["rule"] == opened.rules()[0]["rule"] == slug
    assert opened.context("install it with npm")["rules"] == [slug]
    assert opened.show(slug)["saves"] == 0
    assert opened.record("mistake", "Forgot the lockfile") == project.run("list", "events")["items"][0]["id"]
    with pytest.raises(HardwonError, match="no rule"):
        opened.show("rule:missing")
