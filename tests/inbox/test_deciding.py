"""Deciding on many proposals and items at once."""

import pytest

from hardwon.cli import output
from tests.inbox.test_verdict import PRINT, clean, history, prints, propose


@pytest.fixture
def waiting(project):
    """Five proposals, of which the first is disputed."""
    history(project, clean(5) + prints(4))
    propose(project, PRINT, "No printing")
    for tool in ("bower", "grunt", "gulp", "lerna"):
        propose(project, f"command: {tool}\nexamples: {{match: [{tool}], pass: [ls]}}", f"No {tool}")
    return project


def ids(project):
    return sorted(one["id"] for one in project.run("review")["proposals"])


@pytest.mark.parametrize(
    ("words", "left"),
    [
        ("--accept 2 3 4", [1, 5]),
        ("--accept 2,3 --reject 4 5", [1]),
        ("--accept 1-4", [1, 5]),
        ("--accept ALL", [1]),
        ("--accept all --reject 3", [1]),
        ("--reject all --accept 1", []),
        ("--accept 1,3-9", [2]),
    ],
)
def test_lists(waiting, words, left):
    waiting.run("review", *words.split())
    assert ids(waiting) == left


def test_one_line_each_with_the_disputed_last(waiting):
    lines = waiting.cli("review").stdout.splitlines()
    assert lines[0].split() == ["2", "deny", "untried", "agent", "No", "bower", "→", "the", "command", "`bower`"]
    assert lines[4].split()[:3] == ["1", "deny", "disputed"] and "scripts/s3.py" in lines[6]
    assert "command: [bower]" in waiting.cli("review", "--show", "2").stdout


def test_a_failure_stops_nothing_else(waiting):
    found = waiting.run("review", "--accept", "2,99,3", code=1)
    assert ([one["id"] for one in found["accepted"]], [one["id"] for one in found["refused"]]) == ([2, 3], [99])


def test_accepting_is_undone(waiting):
    old = waiting.rule("old", "command: pnpm\nenforce: deny  # why", "Use npm, not pnpm").read_text()
    propose(waiting, "command: npm\nexamples: {match: [npm i], pass: [pnpm i]}", "Use pnpm, not npm")
    waiting.run("review", "--accept", "2,6", "--replace")
    before = (file := waiting.root / ".hardwon/rules/no-bower.md").read_text()
    waiting.run("propose", "-", "--amend", "no-bower", stdin="---\nunless: bower list\n---\n")
    waiting.run("review", "--accept", "7")
    waiting.run("review", "--undo", "7")
    assert file.read_text() == before
    waiting.run("review", "--undo", "2-6")
    assert [path.read_text() for path in waiting.root.glob(".hardwon/rules/*.md") if path.name != "README.md"] == [old]
    assert waiting.run("review", "--accept", "2")["rule"] == "no-bower"


def test_a_rule_that_was_edited_since_is_not_taken_away(waiting):
    file = waiting.root / waiting.run("review", "--accept", "2")["path"]
    file.write_text(file.read_text() + "\nMy reason.\n")
    assert "has changed since" in waiting.run("review", "--undo", "2", code=1)["message"]
    assert "My reason." in file.read_text()


def test_an_agents_all_covers_only_what_the_dialog_showed(waiting):
    asked = waiting.conversation().bash("hardwon review --accept all")
    assert asked.decision == "ask" and "No lerna" in asked.reason and "leaves out what is disputed: 1" in asked.reason
    propose(waiting, "command: rush\nexamples: {match: [rush], pass: [ls]}", "No rush")
    waiting.run("review", "--accept", "all")
    assert ids(waiting) == [1, 6]


def test_on_a_terminal(waiting, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(output, "is_interactive", lambda: True)
        told = waiting.cli("review", stdin="v\nr 2,3\nu\nr 3\nall\nq\n").stdout
    assert "command: [bower]" in told and ids(waiting) == [1]
    assert [one["rule"] for one in waiting.run("list")["items"]] == ["no-bower", "no-gulp", "no-lerna"]


def test_items_in_bulk(project):
    project.commit(
        {"AGENTS.md": "".join(f"- Always keep the {word} module pure.\n" for word in ("cart", "tax", "mail", "user"))}
    )
    project.run("learn")
    done = project.run("learn", "--dismiss", "all", "--keep", "1", "--draft", "2")
    assert (done["kept"], done["dismissed"], len(ids(project))) == ([1], [3, 4], 1)
    project.run("learn", "--undo", "1-4")
    assert (len(project.run("learn", "--pending")["items"]), project.run("list")["items"], ids(project)) == (4, [], [])
