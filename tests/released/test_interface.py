"""Commands, flags, JSON keys, routes, MCP tools, hook commands and the Python API of each release are still there."""

import json
import os
import subprocess

import pytest

from tests.clients import samples
from tests.project import BIN
from tests.released import interface, make


@pytest.mark.parametrize("recorded", sorted(interface.FOLDER.glob("*.txt")), ids=lambda path: path.stem)
def test_nothing_that_was_released_is_gone(recorded, repo, clock):
    clock(make.NOW)
    released = recorded.read_text(encoding="utf-8").splitlines()
    assert sorted(set(released) - set(interface.facts(repo))) == []


@pytest.mark.parametrize("client", ["claude", "codex", "gemini", "opencode", "cursor", "copilot", "openclaw"])
def test_the_hook_command_of_the_first_release_still_denies(client, project):
    project.rule("a", "enforce: deny\ncommand: npm", "Use pnpm")
    payload, args = samples.build(client, "before", cwd=str(project.root))
    command = f'PATH="$PATH:$HOME/.local/bin" hardwon-hook {" ".join([client, *args])} 2>/dev/null || true'
    env = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(command, shell=True, env=env, input=json.dumps(payload), capture_output=True, text=True)
    assert "Stopped" in done.stdout
