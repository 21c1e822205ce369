"""The plugin's files. tests/live installs them into the real clients."""

import json
import os
import subprocess

from hardwon import clients
from hardwon.clients import installation
from tests import docs
from tests.clients.samples import build
from tests.project import BIN

PLUGIN = docs.ROOT / "plugin"
HOOKS = json.loads((PLUGIN / "hooks/hooks.json").read_text(encoding="utf-8"))["hooks"]


def run(payload, root, path="/usr/bin:/bin"):
    command = HOOKS[payload["hook_event_name"]][0]["hooks"][0]["command"]
    env = os.environ | {"PATH": path, "CLAUDE_PLUGIN_ROOT": str(PLUGIN)}
    options = {"cwd": root, "env": env, "capture_output": True, "text": True}
    done = subprocess.run(command, shell=True, input=json.dumps(payload), **options)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_it_has_the_events_of_both_clients():
    assert HOOKS.keys() == clients.hooks_module("claude").KINDS.keys() | clients.hooks_module("codex").KINDS.keys()


def test_the_skill_and_the_manuals_table_are_current():
    assert docs.PLUGIN_SKILL.read_text(encoding="utf-8") == installation.skill_text(), "run `python -m tests.docs`"
    assert docs.coverage_table() in (docs.ROOT / "docs/clients.md").read_text(encoding="utf-8")


def test_it_says_once_how_to_get_hardwon_and_again_if_it_is_lost(repo):
    start, before = (build("claude", kind, cwd=str(repo.root))[0] for kind in ("start", "before"))
    assert "pipx install" in json.loads(run(start, repo.root))["systemMessage"]
    assert [run(payload, repo.root) for payload in (before, start)] == ["", ""]
    assert run(start, repo.root, f"{BIN}:/usr/bin:/bin") == ""
    assert "pipx install" in run(start, repo.root)


def test_it_tells_codex_from_claude_code_and_stands_back_for_other_entries(project):
    project.rule("dist", "enforce: deny\npaths: dist/**")
    patch = {"command": "*** Begin Patch\n*** Add File: dist/a\n+x\n*** End Patch"}
    payload = build("codex", "before", tool="apply_patch", given=patch, cwd=str(project.root))[0] | {"turn_id": "t"}
    assert '"deny"' in run(payload, project.root, f"{BIN}:/usr/bin:/bin")
    project.run("init", "--agent", "codex")
    assert run(payload, project.root, f"{BIN}:/usr/bin:/bin") == ""
