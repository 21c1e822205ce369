"""0.1.0 is installed from git and used, and this version is installed over it in the middle of a conversation."""

import json
import os
import re
import shutil
import subprocess
import sysconfig
import venv
from pathlib import Path

import pytest

from hardwon import __version__
from tests.released import make
from tests.released.test_released import known_then
from tests.transcripts import asking_for_tests

ROOT = Path(__file__).parents[2]
RELEASED = "46f42ad"
SECRET = "Zq8xLm3vT9quokka77"


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


class User:
    """Has only the installed programs, and the hook commands that `init` registered."""

    def __init__(self, folder, project):
        self.folder, self.project, self.calls = folder, project, 0
        venv.create(folder)
        # The dependencies are borrowed, so that the test needs no network.
        (next(folder.glob("lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))

    def install(self, package):
        options = ["--no-index", "--no-deps", "--no-build-isolation", "--upgrade"]
        run(self.folder / "bin/python", "-m", "pip", "install", *options, package)
        return run(self.folder / "bin/hardwon", "--version").stdout

    def cli(self, *arguments):
        return json.loads(run(self.folder / "bin/hardwon", "--json", *arguments, cwd=self.project.root).stdout)

    def hook(self, event, **fields):
        hooks = json.loads(self.settings)["hooks"]
        payload = self.project.conversation("running").payload(event, **fields)
        environment = os.environ | {"CLAUDE_PROJECT_DIR": str(self.project.root)}
        done = run(hooks[event][0]["hooks"][0]["command"], shell=True, input=payload, env=environment)
        assert done.stderr == ""
        return done.stdout

    def tries(self, command):
        self.calls += 1
        self.call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": f"call-{self.calls}"}
        return self.hook("PreToolUse", **self.call)

    def finishes(self):
        return self.hook("PostToolUse", **self.call, tool_response={"stdout": "", "stderr": ""})

    @property
    def settings(self):
        return (self.project.root / ".claude/settings.local.json").read_text()


def test_hooks_rules_and_history_survive(repo, tmp_path):
    known = subprocess.run(["git", "rev-parse", f"{RELEASED}^{{commit}}"], cwd=ROOT, capture_output=True, text=True)
    if known.returncode:
        pytest.skip("this copy lacks the commit of 0.1.0")
    user = User(tmp_path / "venv", repo)
    assert "0.1.0" in user.install(f"git+{ROOT.as_uri()}@{known.stdout.strip()}")
    user.cli("init", "--agent", "claude")
    repo.write(".hardwon/config.toml", "auto_maintain = false\n")
    repo.rule("tests", "enforce: deny # by hand\ncommand: git commit\nrequires: pytest", "Test before committing")
    repo.rule("dates", "load: always", "Write dates in ISO form")
    repo.rule("old", title="Squash migrations weekly")
    repo.commit()
    assert "ISO form" in user.hook("SessionStart", source="startup")
    for command in ("npm install", f"SECRET_KEY_BASE={SECRET} rails s"):
        assert user.tries(command) == user.finishes() == ""
    user.hook("UserPromptSubmit", prompt="No, never use npm here, use pnpm")
    user.hook("UserPromptSubmit", prompt="Never force push")
    user.cli("review", "--accept", "1")
    user.cli("archive", "old", "--reason", "unused")
    assert '"deny"' in user.tries("npm ci")
    user.cli("maintain")
    questions = [["list", "rules", "--all"], ["list", "events", "--all"], ["history"]]
    answers = [user.cli(*question) for question in questions]
    rules = {path: path.read_bytes() for path in repo.root.glob(".hardwon/**/*.md")}
    settings = user.settings
    assert user.tries("pytest") == ""  # still running during the upgrade

    source = tmp_path / "source"
    shutil.copytree(ROOT / "src", source / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    assert __version__ in user.install(source)

    assert user.finishes() == ""
    assert user.tries("git commit -m x") == ""  # the run that began under 0.1.0 counts
    assert [known_then(user.cli(*question), then) for question, then in zip(questions, answers, strict=True)] == answers
    assert '"deny"' in user.tries("npm ci")
    assert user.hook("Stop") == ""
    assert "ISO form" not in user.hook("UserPromptSubmit", prompt="Go on with the dates")  # shown already
    assert user.cli("show", "never-use-npm-here-use-pnpm")["saves"] == 1
    assert ({path: path.read_bytes() for path in rules}, user.settings) == (rules, settings)
    user.cli("review", "--accept", "2")
    assert '"deny"' in user.tries("git push --force")

    user.cli("init", "--agent", "claude")
    assert "doctor --redact" in str(user.cli("doctor"))
    assert user.cli("doctor", "--redact", "--yes")["redacted"]
    assert (user.cli("doctor")["report"]["failedCount"], repo.faults()) == (0, "")
    stored = [path.read_bytes() for path in repo.root.glob(".git/hardwon/**/*") if path.is_file()]
    assert not any(re.search(SECRET.encode(), data, re.IGNORECASE) for data in stored)


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_repeats_are_found_in_a_migrated_database(repo, home, release):
    make.unpack(make.FOLDER / release, repo)
    asking_for_tests(repo.root, home, ["does it need tests?", "please add tests", "you forgot the tests"])
    assert "request" in [one["origin"] for one in repo.run("learn")["proposals"]]


def test_a_transcript_that_0_2_read_is_read_once_more_and_nothing_counts_twice(project, home):
    asking_for_tests(project.root, home, ["does it need tests?", "please add tests", "you forgot the tests"])
    calls = project.run("learn")["counts"]["call"]
    with project.store() as store:
        store.db.executescript(
            """DELETE FROM messages; DELETE FROM proposals; DELETE FROM items;
            UPDATE marks SET value = replace(value, '"locates"', '"unknown"')"""
        )
    learned = project.run("learn")
    assert (learned["counts"].get("call"), [one["backtest"]["actions"] for one in learned["proposals"]]) == (
        None,
        [calls],
    )
