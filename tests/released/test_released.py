"""What a release stored opens whole, and answers as it did. A release's folder never changes."""

import json
import os
import subprocess

import pytest

from hardwon.store import database
from tests.project import BIN
from tests.released import make


@pytest.fixture(params=sorted(path.parent.name for path in make.FOLDER.glob("*/answers.json")))
def release(request, repo, clock):
    clock(make.NOW)
    make.unpack(make.FOLDER / request.param, repo)
    return make.FOLDER / request.param


def known_then(now, then):
    """Less the keys that later versions have added, and a search's scores, which depend on all that is indexed."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: then[key] if key == "score" else known_then(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(known_then, now, then))
    return now


def test_it_answers_as_it_did(release, repo):
    for question, then in json.loads((release / "answers.json").read_text(encoding="utf-8")).items():
        assert known_then(repo.run(*question.split()), then) == then, question
    assert (repo.run("doctor")["report"]["ok"], repo.faults()) == (True, "")


def test_each_format_has_a_release():
    heads = [path.read_bytes()[:100] for path in make.FOLDER.glob("*/private/hardwon.db")]
    versions = {int.from_bytes(head[60:64]) for head in heads}  # where SQLite keeps user_version
    assert versions == set(range(1, database.latest_format() + 1))


def test_the_hook_command_that_it_installed_still_guards(release, repo):
    [entry] = json.loads((repo.root / ".claude/settings.json").read_text())["hooks"]["PreToolUse"]
    payload = repo.conversation().payload("PreToolUse", tool_name="Bash", tool_input={"command": "rtk npm i"})
    env = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    command = entry["hooks"][0]["command"]
    done = subprocess.run(command, shell=True, cwd=repo.root, env=env, input=payload, capture_output=True, text=True)
    assert json.loads(done.stdout)["hookSpecificOutput"]["permissionDecision"] == "deny"
