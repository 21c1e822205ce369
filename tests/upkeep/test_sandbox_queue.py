import json
import shutil
import subprocess

import pytest

from hardwon.base.workspace import Workspace
from hardwon.store import faults
from tests.inbox.drafting.drafts import NPM
from tests.project import BIN

OUTBOX = ".hardwon/local/outbox"
NOTE = {"kind": "note", "at": "2026-01-01T00:00:00Z", "branch": "main", "given": {"text": "Planted"}}
_MOUNT = 'mount --bind "$0" "$0" && mount -o remount,bind,ro "$0" && exec "$@"'


@pytest.fixture
def sandboxed(project):
    """Runs `hardwon` in a mount namespace of its own, in which the project's .git is read-only."""
    prefix = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c", _MOUNT, project.root / ".git"]
    if not shutil.which("unshare") or subprocess.run([*prefix, "true"], capture_output=True).returncode:
        pytest.skip("unshare cannot make a mount namespace here")

    def run(*arguments, stdin="", code=0, cwd=project.root):
        command = [*prefix, BIN / "hardwon", "--json", *arguments]
        done = subprocess.run(command, cwd=cwd, input=stdin, capture_output=True, text=True)
        assert done.returncode == code, done.stdout + done.stderr
        return json.loads(done.stdout)

    return run


def notes(project):
    return [one["text"] for one in project.run("note", "--list")["items"]]


def test_what_an_agent_reports_gets_through(project, sandboxed):
    token = "ghp_" + "a1B2" * 9
    project.rule("money", title="Store money as integers")
    project.run("lesson", "add", "Pin the base image")
    project.run("feature", "start", "f")
    before = project.git("status", "--porcelain", "--untracked-files=all")
    answers = [
        sandboxed("lesson", "add", "Never touch vendored code", "--review", "--paths=v/**", "--evidence", token),
        sandboxed("lesson", "apply", "1"),
        sandboxed("note", f"The deploy key is {token}"),
        sandboxed("loaded", "money", "ghost", "--agent=codex"),
        sandboxed("record", "mistake", "--problem", "Dropped a table"),
        sandboxed("record", "-", stdin='{"type": "success", "solution": "Restored it"}\nnot JSON\n'),
    ]
    assert all(one["queued"] for one in answers)
    assert (answers[3]["missing"], answers[5]["skipped"][0]["line"]) == (["ghost"], 2)
    assert sandboxed("lesson", "add", "Bad", "--content=(", code=1)["reason"] == "bad_rule"
    assert project.git("status", "--porcelain", "--untracked-files=all") == before
    assert not any(token in path.read_text() for path in (project.root / OUTBOX).iterdir())

    assert "The deploy key is" in project.conversation().start().context
    lessons = project.run("list", "lessons")["items"]
    assert [(one["seen"], one["applied"], one["feature"]) for one in lessons] == [(1, 1, "main"), (1, 0, "f")]
    assert project.run("review")["proposals"][0]["draft"]["paths"] == ["v/**"]
    assert project.run("show", "money")["loads"] == 1
    assert [one["type"] for one in project.run("list", "events")["items"]] == ["success", "mistake"]
    assert [path.name for path in (project.root / OUTBOX).iterdir()] == [".gitignore"]


def test_search_works_there(project, sandboxed):
    project.run("lesson", "add", "Count money twice")
    project.rule("money", title="Store money as integers")
    assert {one["id"] for one in sandboxed("search", "money")["results"]} == {"lesson:1", "rule:money"}


def test_a_worktree_without_rules_of_its_own_keeps_the_main_ones(project, sandboxed, tmp_path):
    project.git("commit", "--allow-empty", "-m", "First")
    project.git("worktree", "add", str(tmp_path / "other"))
    other = type(project)(tmp_path / "other")
    sandboxed("note", "From the worktree", cwd=other.root)
    assert (other.git("status", "--porcelain"), notes(other)) == ("", ["From the worktree"])
    assert notes(project) == ["From the worktree"]


def test_a_tracked_file_is_left_alone(project):
    project.write(f"{OUTBOX}/1.jsonl", json.dumps(NOTE))
    project.git("add", "--force", OUTBOX)
    project.write(f"{OUTBOX}/2.jsonl", json.dumps(NOTE | {"given": {"text": "Ours"}}))
    assert notes(project) == ["Ours"]
    assert (project.root / OUTBOX / "1.jsonl").exists()


def test_a_link_is_not_followed(project, sandboxed):
    planted = project.write("elsewhere/outbox/1.jsonl", json.dumps(NOTE))
    (project.root / ".hardwon/local").symlink_to(project.root / "elsewhere")
    assert sandboxed("note", "Ours", code=1)["reason"] == "outside_workspace"
    assert (notes(project), list(planted.parent.iterdir())) == ([], [planted])


@pytest.mark.parametrize(
    "entry",
    [
        {"event": {"type": "override", "target": "rule:money"}},
        NOTE | {"kind": "archive", "given": {"id": "money"}},
        NOTE | {"kind": "record", "given": {"type": "validated", "problem": "x"}},
        NOTE | {"kind": "lesson add", "given": {"title": "Bad", "content": ["("]}},
        NOTE | {"kind": "loaded", "given": {"ids": ["../x"], "agent": "dev"}},
        NOTE | {"given": {"text": ["a list"]}},
        NOTE | {"given": "text"},
        NOTE | {"at": "yesterday"},
    ],
)
def test_only_what_could_be_typed_is_taken(project, entry):
    project.write(f"{OUTBOX}/1.jsonl", f"{json.dumps(entry)}\n{json.dumps(NOTE | {'given': {'text': 'Next'}})}\n")
    assert notes(project) == ["Next"]
    assert project.run("list", "events", "--all")["items"] == project.run("list", "lessons")["items"] == []
    assert len(faults.read(Workspace(str(project.root)))) == 1


def test_a_draft_is_proven_in_the_sandbox_and_queued_after_it(project, sandboxed):
    project.rule("no-make", "enforce: deny\ncommand: make\nscope: [docs/**]")
    chat = project.conversation()
    chat.ran("npm install left-pad")
    chat.say("no, not like that!")
    chat.bash("hardwon propose -")
    assert sandboxed("propose", "-", stdin=NPM.replace(" install|i", ""), code=1)["reason"] == "unproven"
    answer = sandboxed("propose", "-", stdin=NPM)
    assert (answer["queued"], answer["proposals"][0]["proof"]["backtest"]["matched"]) == (True, 1)
    sandboxed("propose", "-", "--amend", "no-make", stdin="---\nunless: make test\nscope: null\n---\n")
    new, amendment = project.run("review")["proposals"]
    assert (new["title"], new["evidence"][0]["text"]) == ("Install with pnpm", "no, not like that!")
    assert amendment["changes"].keys() == {"unless", "scope"}
