"""The learning-loop skill's seventeen scripts, by their own names and arguments."""

import json
import sqlite3
import subprocess
from contextlib import closing

import pytest

from tests.learning import rule_files, see
from tests.measuring import NO_NPM, event, record
from tests.project import BIN, Project

# Each script's arguments after the workspace, a key of its JSON with the value, and a piece of its plain text.
SCRIPTS = {
    "init": ([], "created", [], "Found the workspace"),
    "extract": (["2026-03-12"], "files", ["memory/2026-03-12.md"], "cron has no PATH"),
    "detect-patterns": (["30"], "days", 30, "2 events"),
    "confidence-decay": (["--dry-run"], "dry_run", True, "stale"),
    "export-rules": (["--category", "ops"], "ok", True, '"exported_rules_count": 1'),
    "import-rules": (["{pack}", "--trust", "0.1", "--dry-run"], "dry_run", True, "Would"),
    "promote-rules": (["--dry-run"], "promoted_count", 1, "Would promote"),
    "self-audit": ([], "ok", True, "Grade"),
    "update-metrics": ([], "tracked", True, "2026-W11"),
    "feedback-detector": (["this is perfect, exactly what I needed"], "should_capture", True, '"signal_score"'),
    "track-violations": ([], "violations", 1, "Nothing new"),
    "track-applications": ([], "linked", 1, "Nothing new"),
    "rule-check": (["deploy the shop on Friday"], "decision", "warn", "Never deploy on Friday"),
    "guard": (["deploy the shop on Friday"], "decision", "warn", "Logged as G-"),
    "archive-events": (["10"], "archived", 1, "older than 10 days"),
    "wal-capture": (["decision", "We ship on Tuesday"], "id", 1, "Kept note 1"),
    "inject-rules": (["ops,auth"], "rules", ["friday"], "## NEVER"),
}


@pytest.fixture
def project(tmp_path, clock):
    clock("2026-03-15T12:00:00Z")
    project = Project.create(tmp_path / "Ann O'Neil é")
    project.run("init", "--agent", "claude")
    project.write(".hardwon/config.toml", "auto_maintain = false\n")
    project.rule("friday", "type: NEVER\ncategory: ops\ncreated: 2026-03-01", "Never deploy on Friday")
    project.rule("npm", NO_NPM.format("deny") + "\ncategory: tooling", "Use pnpm")
    return project


@pytest.mark.parametrize("named", [True, False], ids=["from outside", "from inside"])
@pytest.mark.parametrize("script", SCRIPTS)
def test_each_script_in_a_path_with_an_apostrophe(project, tmp_path, script, named):
    project.write("memory/2026-03-12.md", "Lesson: cron has no PATH")
    pack = project.write("pack.json", json.dumps([{"type": "MUST", "rule": "Index foreign keys"}]))
    record(project, event("mistake", "2026-03-13", "Deployed on Friday"), event("success", "2026-03-01"))
    see(project, "Pin the base image")
    arguments, key, value, said = SCRIPTS[script]
    words = [script, *[project.root] * named, *(word.format(pack=pack) for word in arguments)]
    caller = Project(tmp_path) if named else project
    assert caller.run(*words)[key] == value
    done = caller.cli(*words)
    assert (done.returncode, said in done.stdout, project.faults()) == (0, True, "")


def test_a_folder_that_shares_an_arguments_name_is_not_the_workspace(project):
    for name in ("ops", "30"):
        (project.root / name).mkdir()
    assert project.run("inject-rules", "ops")["rules"] == ["friday"]
    assert project.run("inject-rules", ".")["rules"] == ["friday", "npm"]
    assert project.run("detect-patterns", "30")["days"] == 30
    assert Project(project.root.parent).run("inject-rules", project.root.name)["rules"] == ["friday", "npm"]


@pytest.mark.parametrize(
    "words",
    [
        ["self-audit", "/no/such/folder"],
        ["extract", "./nowhere"],
        ["detect-patterns", ".", "many"],
        ["archive-events", ".", "-1"],
        ["guard", "."],
        ["guard", ".", "--save", "G-0"],
        ["wal-capture", ".", "gossip", "text"],
    ],
)
def test_bad_arguments_are_exit_1(project, words):
    assert project.run(*words, code=1)["reason"] != "internal_error"


def test_inject_rules_groups_by_type(project):
    for kind in ("PREFER", "CHECK", "MUST"):
        project.rule(kind.lower(), f"type: {kind}")
    headings = [line for line in project.cli("inject-rules", "all").stdout.splitlines() if line.startswith("## ")]
    assert headings == ["## MUST", "## NEVER", "## CHECK", "## PREFER"]


def test_promote_rules_types_a_lesson_by_its_wording(project):
    titles = {
        "Always pin the base image": "MUST",
        "Never log passwords": "NEVER",
        "Check free space before an export": "CHECK",
        "Prefer short status reports": "PREFER",
    }
    for title in titles:
        lesson = see(project, title, times=1)
        for _ in range(3):
            project.run("lesson", "apply", lesson)
    project.run("promote-rules", "--dry-run")
    assert rule_files(project) == ["friday", "npm"]
    assert {one["title"]: one["type"] for one in project.run("promote-rules")["promoted"]} == titles
    assert project.run("promote-rules")["promoted"] == []


@pytest.mark.parametrize(
    ("action", "decision"),
    [
        ("npm install left-pad", "deny"),
        ("I am about to run `npm install` in web/", "deny"),
        ("run npm install, then the tests", "deny"),
        ("run pnpm install instead of npm install", "warn"),
        ("deploy on Friday", "warn"),
        ("the and of the", "none"),
    ],
)
def test_the_guard_blocks(project, action, decision):
    assert project.run("guard", action, "--exit-code", code=4 * (decision == "deny"))["decision"] == decision


def test_rule_check_writes_nothing_and_a_logged_check_is_credited_once(project):
    project.run("rule-check", "deploy on Friday")
    assert project.run("list", "events", "--all")["items"] == []
    name = project.run("guard", "deploy on Friday")["id"]
    assert project.run("show", "friday")["saves"] == 0
    assert [project.run("guard", project.root, "--save", one)["credited"] for one in (name, name.lower())] == [
        ["friday"],
        [],
    ]
    assert [project.run("show", "friday")[key] for key in ("saves", "confidence")] == [1, 0.9]


def test_a_captured_note_is_read_back_at_the_start_and_after_a_compaction(project):
    project.run("wal-capture", project.root, "correction", "It's Postgres, not MySQL")
    chat = project.conversation()
    assert all(
        "CORRECTION: It's Postgres, not MySQL" in chat.start(source).context for source in ("startup", "compact")
    )


def test_a_lock_held_for_ten_seconds_is_exit_3_for_writers_while_readers_go_on(project):
    writers = [
        ["track-violations"],
        ["archive-events"],
        ["confidence-decay"],
        ["wal-capture", "fact", "x"],
        ["maintain"],
    ]
    writers += [["guard", "deploy on Friday"], ["record", "mistake", "--problem", "x"]]
    record(project, event("mistake", "2026-03-13", "Deployed on Friday"))
    with closing(sqlite3.connect(project.root / ".git/hardwon/hardwon.db", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        options = {"cwd": project.root, "stdout": subprocess.PIPE}
        waiting = [subprocess.Popen([BIN / "hardwon", "--json", *words], **options) for words in writers]
        for reader in ("update-metrics", "detect-patterns", "self-audit", "inject-rules", "extract"):
            project.run(reader)
        ends = [(json.loads(one.communicate()[0])["reason"], one.returncode) for one in waiting]
    assert ends == [("locked", 3)] * len(writers)
