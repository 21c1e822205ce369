"""The digest, drafts that cite it, and `forget`."""

import sqlite3
from contextlib import closing

import pytest

from hardwon.base.strings import estimate_tokens
from tests.clients import samples
from tests.inbox.drafting.drafts import NPM, propose, rule_file
from tests.inbox.test_repeats import ASKED, SECRET, pending, stored
from tests.scripted_command import ScriptedCommand
from tests.transcripts import asking_for_tests, task

SAID = ["where is the changeset?", "this one ships to users, so note it for the release"]
CHANGESET = "enforce: remind\nmatch: {when: finish, paths: 'src/**', requires: {changed: '.changeset/*'}}"


@pytest.fixture
def ids(project, home):
    """Of the two messages in SAID."""
    for day, text in enumerate(SAID):
        task(project.root, home, day).say(text).edit(f".changeset/{day}.md")
    task(project.root, home, 2)
    return [one["id"] for one in reversed(digest(project)) if one["text"] in SAID]


def digest(project, *options):
    return project.run("learn", "--digest", *options)["messages"]


def test_it_lists_the_newest_first_with_what_the_agent_did(project, home, ids):
    task(project.root, home, 3).say(f"deploy with {SECRET}")
    listed = digest(project)
    assert [one["at"] for one in listed] == sorted((one["at"] for one in listed), reverse=True)
    assert {"id", "at", "text", "then", "conversation"} == listed[0].keys()
    assert (SECRET in str(listed), "0.md" in listed[-2]["then"]) == (False, True)
    assert SAID[0].encode() not in stored(project)


def test_it_keeps_to_its_limit(project, home):
    for day in range(60):
        task(project.root, home, day)
    text = project.cli("learn", "--digest", "--limit", "300").stdout
    assert (estimate_tokens(text) <= 300, "left out" in text) == (True, True)


@pytest.mark.parametrize("client", ["claude", "codex", "gemini", "copilot", "opencode"])
def test_each_clients_messages_are_read_from_its_transcript(project, tmp_path, client):
    path = samples.transcript(client, tmp_path / "data")
    if client == "claude":
        path = path.with_suffix(".interactive.jsonl")
    if client == "opencode":
        with closing(sqlite3.connect(path)) as database, database:
            database.execute("UPDATE session SET directory = ?", (str(project.root),))
    typed = {" ".join(one.text.split())[:40] for one in samples.moments(client, path) if one.text}
    project.run("learn", path)
    assert typed and {one["text"][:40] for one in digest(project)} <= typed
    assert digest(project) or project.run("review")["proposals"]


@pytest.mark.parametrize("line", ["hardwon learn --digest", "cd . && hardwon --json learn --digest | head"])
def test_an_agent_must_ask_for_it(project, line):
    assert project.conversation().bash(line).decision == "ask"


def test_cited_messages_are_the_evidence_and_leave_the_digest(project, ids):
    proposal = propose(project, rule_file(f"because: [{', '.join(ids)}]\n{CHANGESET}"))
    assert proposal["proof"]["cited"] == {"total": 2, "preceded": 2}
    assert [piece["text"] for piece in project.run("review")["proposals"][0]["evidence"]] == SAID
    assert not {one["id"] for one in digest(project)} & set(ids)
    project.run("review", "--accept", proposal["id"])
    assert "because" not in (project.root / f".hardwon/rules/{proposal['rule']}.md").read_text()


def test_a_cited_item_is_settled(project):
    project.commit({"AGENTS.md": "- You should keep to the package manager that we have.\n"})
    project.run("learn")
    (item,) = pending(project, "instruction")
    propose(project, NPM.replace("enforce:", f"because: [item:{item['id']}]\nenforce:"))
    assert pending(project, "instruction") == []


def test_keep_going_queues_the_drafts_that_pass(project, ids):
    project.write("good.md", rule_file(f"because: [{ids[0]}]\n{CHANGESET}"))
    project.write("unknown.md", NPM.replace("enforce:", "because: [message:999]\nenforce:"))
    project.write("wrong.md", NPM.replace("npm view react", "npm i react"))
    names = ["good.md", "unknown.md", "wrong.md", "missing.md"]
    assert project.cli("propose", *names[:3]).returncode == 1
    assert project.run("review")["proposals"] == []
    done = project.cli("propose", "--keep-going", *names)
    assert (done.returncode, [line.split()[0] for line in done.stdout.splitlines()[:4]]) == (
        1,
        ["queued", "refused", "refused", "refused"],
    )
    assert len(project.run("review")["proposals"]) == 1


def test_a_model_drafts_from_the_digest_and_gets_each_message_once(project, ids, tmp_path, monkeypatch):
    model = ScriptedCommand(tmp_path / "model", monkeypatch)
    model.will_answer([(rule_file(f"because: [{', '.join(ids)}]\n{CHANGESET}"), [])])
    (proposal,) = project.run("learn", "--model", "command", "--yes")["proposals"]
    assert ([piece["text"] for piece in proposal["evidence"]], SAID[0] in model.prompts[0]) == (SAID, True)
    assert project.run("learn", "--model", "command", "--yes")["calls"] == 0


def test_a_forgotten_message_is_never_shown_or_stored_again(project, home):
    private = "add tests for the merger with Initech"
    asking_for_tests(project.root, home, [*ASKED, private])
    (proposal,) = project.run("learn")["proposals"]
    (number,) = [piece["message"] for piece in proposal["evidence"] if piece["text"] == private]
    project.run("forget", f"message:{number}")
    asking_for_tests(project.root, home, ASKED, first_day=10)
    shown = [project.run("learn"), project.run("learn", "--pending"), digest(project)]
    assert ("Initech" in str(shown), b"Initech" in stored(project)) == (False, False)
