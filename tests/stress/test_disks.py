"""A full disk and a read-only one, on a real file system that a child process mounts for itself."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.project import Project

UNSHARE = ["unshare", "--map-root-user", "--mount"]


def full(folder):
    filler = folder / "filler"
    subprocess.run(["sh", "-c", 'cat /dev/zero > "$0"', filler], capture_output=True)
    return filler.unlink


def read_only(folder):
    subprocess.run(["mount", "-o", "remount,ro", folder], check=True)
    return lambda: subprocess.run(["mount", "-o", "remount,rw", folder], check=True)


def play(trouble, folder):
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "scratch", folder], check=True)
    project = Project.create(folder / "repo")
    project.run("init", "--agent", "claude")
    project.run("record", "mistake", "--problem", "before")
    file = project.rule("a", "enforce: deny\ncommand: npm")  # not compiled yet
    relieve = trouble(folder)
    payload = project.conversation().payload("PreToolUse", tool_name="Bash", tool_input={"command": "npm i"})
    assert '"deny"' in project.spawn("claude", program="hardwon-hook", stdin=payload).stdout
    assert project.run("check", "--command", "npm i")["decision"] == "deny"
    assert [rule["title"] for rule in project.run("list")["items"]] == ["a"]
    assert [event["problem"] for event in project.run("list", "events")["items"]] == ["before"]
    assert project.run("doctor")["report"]["ok"]
    for command in (["record", "mistake", "--problem", "during"], ["archive", "a", "--reason", "x"]):
        assert project.run(*command, code=1)["reason"] in ("cannot_write", "io_error")
    relieve()
    assert file.exists()
    assert [event["problem"] for event in project.run("list", "events")["items"]] == ["before"]
    assert project.run("doctor")["report"]["ok"]


@pytest.mark.parametrize("trouble", ["full", "read_only"])
def test_the_guard_holds_commands_fail_clearly_and_nothing_is_lost(trouble, tmp_path):
    if subprocess.run(" ".join([*UNSHARE, "true"]), shell=True, capture_output=True).returncode:
        pytest.skip("cannot make a mount namespace here")
    script = f"import sys; from tests.stress.test_disks import *; play({trouble}, Path(sys.argv[1]))"
    command = [*UNSHARE, sys.executable, "-c", script, tmp_path]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
