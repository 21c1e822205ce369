"""SIGKILL at a random moment of each writing command.

Afterwards the data must be sound and the guard on. A command that is one step must have happened wholly or not at
all, and running any command again must end just where an undisturbed run does.
"""

import json
import os
import random
import shutil
import signal
import time
from collections import Counter
from unittest import mock

from hardwon.db import backups
from tests.project import Project
from tests.stress.load import HISTORY

ONE_STEP = [
    ["record", "mistake", "--problem", "Forgot the seed"],
    ["record", "-"],
    ["feedback", "this is perfect, exactly what I needed"],
    ["note", "We ship on Tuesday"],
    ["loaded", "rule:spare", "--agent", "dev"],
    ["lesson", "add", "Rotate keys monthly"],
    ["lesson", "apply", "lesson:2"],
    ["merge", "rule:spare", "rule:twin"],
    ["feature", "start", "search"],
    ["teach", "never run terraform apply", "--yes"],
    ["review", "--accept", "1"],
    ["review", "--reject", "1"],
    ["archive", "rule:spare", "--reason", "unused"],
    ["restore", "rule:retired"],
    ["confirm", "rule:spare"],
    ["wrong", "rule:guarded"],
    ["import", "../pack.json", "--yes"],
    ["migrate"],
    ["sync"],
]
SEVERAL_STEPS = [
    ["init", "--agent", "gemini", "--starter"],
    ["uninstall"],
    ["learn", HISTORY],
    ["promote"],
    ["feature", "close", "cart", "--verdict", "PASS"],
    ["distill"],
    ["allow", "spare"],
    ["forget", "event:1"],
    ["track"],
    ["decay"],
    ["compact"],
    ["maintain", "--force"],
    ["doctor", "--fix"],
    ["list"],  # stores what the hooks spooled
]
_LINES = "".join(json.dumps({"type": "success", "problem": f"Line {number}"}) + "\n" for number in range(50))
_TABLES = {
    "totals": "target, type, count",
    "lessons": "id, title, status, rule",
    "proposals": "key, status",
    "notes": "text",
    "features": "slug, status",
    "history WHERE target NOT LIKE 'feature:%'": "target, event_type, end_at",  # a killed distillation leaves its mark
}


def run(folder, count, seed):
    chance, outcomes = random.Random(seed), Counter()
    commands = chance.sample(ONE_STEP + SEVERAL_STEPS, len(ONE_STEP + SEVERAL_STEPS))
    template = _template(folder)
    with mock.patch.dict(os.environ, HARDWON_NOW="2027-06-01"):
        before = _state(_copy(template))
        for number, command in enumerate(commands[:count]):
            _copy(template).run(*command, stdin=_LINES)  # so that no kill is spent on imports
            project = _copy(template)
            seconds, _ = _run_for(project, command, None)
            after = _state(project)
            for _ in range(number, count, len(commands)):
                while not _run_for(project := _copy(template), command, chance.uniform(0, seconds))[1]:
                    seconds *= 0.95  # it finished first, which is no kill
                outcomes[_judge(project, command, before, after)] += 1
    return outcomes


def _judge(project, command, before, after):
    state = _state(project)
    assert command not in ONE_STEP or state in (before, after), f"{command} was left half done"
    if state != after or command not in ONE_STEP:
        project.run(*command, stdin=_LINES)
        assert _state(project) == after, f"{command} did not recover: {_state(project) ^ after}"
    assert project.conversation().bash("yarn add x").decision == "deny"
    assert (project.run("doctor")["report"]["ok"], project.faults()) == (True, ""), command
    return "not begun" if state == before else "finished" if state == after else "part done"


def _run_for(project, command, seconds):
    """How long the command ran in a child process, and whether the kill ended it."""
    start = time.perf_counter()
    if not (child := os.fork()):
        try:
            project.cli(*command, stdin=_LINES)
        finally:
            os._exit(0)
    if seconds is not None:
        time.sleep(seconds)
        os.kill(child, signal.SIGKILL)
    killed = os.WIFSIGNALED(os.waitpid(child, 0)[1])
    return time.perf_counter() - start, killed


def _state(project):
    with project.store() as store:
        assert backups.damage(store) == []
        rows = {
            (table, *row)
            for table, columns in _TABLES.items()
            for row in store.db.execute(f"SELECT {columns} FROM {table}")
        }
    # A temporary file is hidden, and nothing reads it.
    paths = [path for path in project.root.rglob("*") if path.is_file() and path.suffix != ".tmp"]
    names = {path.relative_to(project.root): path for path in paths}
    return rows | {(str(name), path.read_text()) for name, path in names.items() if name.parts[0] != ".git"}


def _copy(template):
    root = template.root.with_name("copy")
    shutil.rmtree(root, ignore_errors=True)
    return Project(shutil.copytree(template.root, root))


def _template(folder):
    with mock.patch.dict(os.environ, HARDWON_NOW="2027-01-01"):
        project = Project.create(folder / "template")
        project.run("init", "--agent", "claude")
        project.rule("guarded", "enforce: deny\ncommand: yarn", "Use pnpm, not yarn")
        project.rule("spare", title="Write dates in ISO form")
        project.rule("twin", title="Write all dates in the ISO form")
        project.rule("retired")
        project.write(".cursor/rules/tabs.mdc", "---\ndescription: Indent with tabs\n---\nThe whole team does.\n")
        project.write("AGENTS.md", "# Ours\n")
        pack = [{"id": f"R-{n}", "type": "MUST", "rule": text} for n, text in enumerate(["Sign tags", "Vendor fonts"])]
        (folder / "pack.json").write_text(json.dumps(pack))
        project.run("record", "mistake", "--problem", "Ran `yarn add` and got a second lockfile")
        project.run("archive", "retired", "--reason", "old")
        for title in ["Seed the database first", "Pin base containers"] * 3:
            project.run("lesson", "add", title, "--feature", "cart")
        project.run("feature", "close", "login", "--verdict", "PASS", "--no-distill")
        chat = project.conversation("first")
        chat.bash("yarn --version")
        chat.say("Never force push")  # left in the spool
    return project
