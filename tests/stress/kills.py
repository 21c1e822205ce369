"""Kills aimed at the writes of each writing command, and at the migration from format 1.

Afterwards the data must be sound and the guard on. A command that is one step must have happened wholly or not at
all, and running any command again must end just where an undisturbed run does.
"""

import json
import os
import random
import shutil
from collections import Counter
from unittest import mock

from hardwon.store import backups
from tests.project import Project
from tests.released import make
from tests.stress import aiming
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
    ["propose", "../draft.md"],
    ["edit", "guarded", "--unless", "yarn --version", "--yes"],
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
    ["doctor", "--redact", "--yes"],
    ["list"],  # stores what the hooks spooled
]
ON_FORMAT_1 = [["list"], ["record", "mistake", "--problem", "Forgot the cache"], ["maintain"]]
_LINES = "".join(json.dumps({"type": "success", "problem": f"Line {number}"}) + "\n" for number in range(50))
_TABLES = {
    "sqlite_master": "name, sql",
    "pragma_user_version": "*",
    "events": "id, type, problem, target",
    "calls": "id, command, status",
    "items": "id, text, status",
    "totals": "target, type, count",
    "lessons": "id, title, status, rule",
    "proposals": "key, status",
    "notes": "text",
    "features": "slug, status",
    "history WHERE target NOT LIKE 'feature:%'": "target, event_type, end_at",  # a killed distillation leaves its mark
}


def run(folder, count, seed):
    """Goes on until `count` kills have landed inside a write. Those that land elsewhere are judged and counted too."""
    chance, outcomes = random.Random(seed), Counter()
    current, old = _template(folder / "current"), _format_1(folder / "old")
    cases = [(current, command) for command in ONE_STEP + SEVERAL_STEPS] + [(old, one) for one in ON_FORMAT_1]
    with mock.patch.dict(os.environ, HARDWON_NOW="2027-06-01"):
        for number, (template, command) in enumerate(cases):
            before = _state(_copy(template))
            _copy(template).run(*command, stdin=_LINES)  # so that no child has to import
            whole = aiming.run(project := _copy(template), command, _LINES)
            after = _state(project)
            left = len(range(number, count, len(cases)))
            while left:
                # Half are killed just as a write begins, and half a moment into it.
                nth = chance.choice(whole.in_migration if whole.in_migration and left % 2 else range(whole.writes)) + 1
                aim = nth, chance.choice([0, chance.uniform(1e-6, 3e-4)])
                shot = aiming.run(project := _copy(template), command, _LINES, *aim)
                state = _judge(project, command, before, after)
                left -= shot.inside
                outcomes["inside a write" if shot.inside else "elsewhere"] += 1
                outcomes["inside the migration"] += shot.inside and shot.migrating and template is old
                outcomes[state] += shot.inside
            assert project.run("doctor")["report"]["ok"], command
    return outcomes


def _judge(project, command, before, after):
    state = _state(project)
    is_one_step = command[0] in {one[0] for one in ONE_STEP} and command not in SEVERAL_STEPS
    assert not is_one_step or state in (before, after), f"{command} was left half done: {state ^ before}"
    if state != after or not is_one_step:
        project.run(*command, stdin=_LINES)
        assert _state(project) == after, f"{command} did not recover: {_state(project) ^ after}"
    assert project.conversation().bash("yarn add x").decision == "deny"
    assert project.faults() == "", command
    return "left undone" if state == before else "left done" if state == after else "left part done"


def _state(project):
    with project.store() as store:
        assert backups.database_problem(store) == []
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


def _format_1(folder):
    make.unpack(make.FOLDER / "0.1.0", project := Project.create(folder / "template"))
    project.rule("guarded", "enforce: deny\ncommand: yarn", "Use pnpm, not yarn")
    return project


def _template(folder):
    with mock.patch.dict(os.environ, HARDWON_NOW="2027-01-01"):
        project = Project.create(folder / "template")
        project.run("init", "--agent", "claude")
        project.rule("guarded", "enforce: deny\ncommand: yarn", "Use pnpm, not yarn")
        project.rule("spare", title="Write dates in ISO form")
        project.rule("twin", title="Write all dates in the ISO form")
        project.rule("retired")
        project.rule("sign-in-with-db-password-x7k2m9q4", title="Sign in with DB_PASSWORD=x7k2m9q4")
        draft = "enforce: deny\ncommand: bun\nexamples: {match: [bun add x], pass: [pnpm add x]}"
        (folder / "draft.md").write_text(f"---\n{draft}\n---\n# Never run bun\n")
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
