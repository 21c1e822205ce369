import os
import pty
import subprocess

import pytest

from tests.project import BIN


def titles(project):
    return [proposal["title"] for proposal in project.run("review")["proposals"]]


def on_a_terminal(project, args, keys, **variables):
    ours, theirs = pty.openpty()
    child = subprocess.Popen(
        [BIN / "hardwon", *args], cwd=project.root, stdin=theirs, stdout=theirs, env=os.environ | variables
    )
    os.write(ours, keys.encode())
    assert child.wait(120) == 0
    printed = os.read(ours, 1 << 16).decode()
    os.close(ours)
    os.close(theirs)
    return printed


def test_the_story(project):
    chat = project.conversation()
    chat.ran("ls")
    chat.ran("npm install")
    chat.say("No, never use npm here, use pnpm")
    assert "1 proposal to review" in project.conversation().start().notice
    assert "would have stopped 1 of 2 past calls" in project.cli("review", "--show", "all").stdout
    (proposal,) = project.run("review")["proposals"]
    assert proposal["evidence"][0]["text"] == "No, never use npm here, use pnpm"
    assert "npm install" in proposal["draft"]["examples"]["match"]
    planned = project.run("review", "--accept", proposal["id"], "--dry-run")
    assert not (project.root / planned["path"]).exists()
    assert project.run("review", "--accept", proposal["id"])["path"] == planned["path"]
    assert "use pnpm" in project.conversation().bash("cd web && npm i").reason
    shown = project.run("show", f"rule:{planned['rule']}")
    assert (shown["loads"], shown["saves"], shown["origin"]["evidence"]) == (1, 1, proposal["evidence"])
    assert project.run("review", "--accept", proposal["id"], code=1)["reason"] == "already_decided"


def test_a_correction_that_states_no_rule_stays_one_item_however_often_it_is_said(project):
    for chat in (project.conversation(), project.conversation()):
        chat.ran("ls")
        chat.say("No, you put the migration in the wrong folder")
    (item,) = project.run("learn", "--pending")["items"]
    assert (titles(project), item["conversations"], len(item["evidence"])) == ([], 2, 2)


def test_a_rejected_proposal_stays_rejected(project):
    project.conversation().say("Never use npm, use pnpm")
    project.run("review", "--reject", 1)
    project.conversation().say("never use npm here, always use pnpm")
    assert titles(project) == []


def test_saying_a_rule_again_validates_it(project, clock):
    clock("2027-01-01")
    slug = project.run("teach", "Never use npm, use pnpm", "--yes")["rule"]
    clock("2027-03-01")
    assert project.run("show", slug)["confidence"] == 0.3
    project.conversation().say("Never use npm, use pnpm")
    assert (project.run("show", slug)["confidence"], titles(project)) == (0.9, [])
    assert project.run("teach", "never use npm, use pnpm", "--yes")["rule"] == slug


def test_opposites_are_never_merged_and_never_both_in_force(project):
    project.conversation().say("From now on use pnpm, not npm")
    project.conversation().say("From now on use npm, not pnpm")
    assert [one["conflicts"] for one in project.run("review")["proposals"]] == [["proposal:2"], ["proposal:1"]]
    project.run("review", "--accept", 1)
    assert project.run("review", "--accept", 2, code=1)["reason"] == "conflict"
    assert project.run("teach", "use npm, not pnpm", "--yes", code=1)["reason"] == "conflict"
    project.run("review", "--accept", 2, "--replace")
    assert [project.run("check", "--command", f"{tool} i")["decision"] for tool in ("npm", "pnpm")] == ["none", "deny"]


def test_a_draft_that_matches_much_that_nobody_minded_is_an_item(project):
    quiet, chat = project.conversation(), project.conversation()
    for number in range(10):
        quiet.ran(f"docker ps -n {number}")
        chat.ran(f"npm i left-pad{number}")
    chat.say("Never use docker")
    chat.say("Never use npm")
    assert titles(project) == ["Never use npm"]
    assert [one["text"] for one in project.run("learn", "--pending")["items"]] == ["Never use docker"]


def test_on_a_terminal_it_asks_about_each(project):
    project.run("init", "--starter")
    editor = project.write("editor", '#!/bin/sh\nsed -i.old "s/^enforce: .*/enforce: remind/" "$1"\n')
    editor.chmod(0o755)
    order = [proposal["rule"] for proposal in project.run("review")["proposals"]]
    first = project.run("review")["proposals"][0]["draft"]["enforce"]
    on_a_terminal(project, ["review"], "a\ne\na\nr\n" + "s\n" * (len(order) - 3), VISUAL=str(editor))
    assert {one["rule"]: one["enforce"] for one in project.run("list")["items"]} == {
        order[0]: first,
        order[1]: "remind",
    }
    project.run("init", "--starter")
    assert [proposal["rule"] for proposal in project.run("review")["proposals"]] == order[3:]


def test_teach_asks_a_person_and_otherwise_only_proposes(project):
    assert project.run("teach", "don't force push")["path"] is None
    assert project.run("teach", "never use npm", "--dry-run")["draft"]["enforce"] == "deny"
    assert (project.run("list")["items"], len(titles(project))) == ([], 1)
    assert "\x1b[" in on_a_terminal(project, ["teach", "don't force push"], "y\n", NO_COLOR="")
    assert (len(project.run("list")["items"]), titles(project)) == (1, [])
    assert "\x1b[" not in on_a_terminal(project, ["list"], "", NO_COLOR="1")


@pytest.mark.parametrize(
    ("said", "proposals"), [("Always use pnpm", 1), ("From now on always use tabs", 1), ("Never do that again", 0)]
)
def test_a_short_standing_rule_is_proposed_if_it_names_anything(project, said, proposals):
    project.conversation().say(said)
    assert len(project.run("review")["proposals"]) == proposals


def test_teaching_a_rule_again_keeps_what_is_new_in_it(project):
    slug = project.run("teach", "never use npm", "--yes")["rule"]
    for sentence in ("don't use npm", "never use npm, use pnpm", "use pnpm, not npm"):
        assert project.run("teach", sentence, "--yes")["rule"] == slug
    assert project.run("show", slug)["body"] == "Never use npm, use pnpm"


def test_a_taught_rule_is_fresh_and_takes_a_path_in_full(project, clock):
    clock("2026-03-01T22:00:00Z")
    slug = project.run("teach", "Leave the key alone", "--paths", project.root / "key.txt", "--yes")["rule"]
    assert project.run("check", "--path", "key.txt")["decision"] == "deny"
    assert project.run("show", slug)["confidence"] == 0.9


def test_teaching_a_starter_rule_confirms_it(project):
    project.run("init", "--starter")
    (number,) = [one["id"] for one in project.run("review")["proposals"] if "force" in one["title"]]
    project.run("review", "--accept", number)
    assert project.run("teach", "never force push", "--yes")["known"]
