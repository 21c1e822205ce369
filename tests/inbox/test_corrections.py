import time

import pytest


def pending(project):
    return project.run("learn", "--pending")["items"]


def titles(project):
    return sorted(one["title"] for one in project.run("review")["proposals"])


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("npm install", "we use pnpm"),
        ("npm install", "I told you, pnpm"),
        ("npm install", "no, not like that"),
        ("git commit --no-verify -m wip", "never do that again"),
        ("sed -i s/a/b/ gen/api.py", "never edit those files"),
    ],
)
def test_a_correction_that_needs_its_conversation_is_pending_with_the_call_before_it(project, command, said):
    chat = project.conversation()
    chat.ran("git status")
    chat.ran(command)
    chat.say(said)
    time.sleep(0.002)  # times are kept in milliseconds
    chat.ran("ls later")
    [item] = pending(project)
    assert (item["kind"], item["text"]) == ("correction", said)
    assert item["calls"] == [f"ran: {command}", "ran: git status"]
    assert command in item["context"]
    assert titles(project) == []


def test_each_rule_of_a_list_is_proposed_and_those_that_stay_advice_are_pending(project):
    chat = project.conversation()
    chat.ran("git status")
    chat.say("New rules:\n- never use yarn\n- keep every function under forty lines\n- do not edit `gen/`\n- no wget")
    assert len(titles(project)) == 4
    assert [(one["text"], one["calls"]) for one in pending(project)] == [("keep every function under forty lines", [])]


def test_rejecting_the_advice_drops_its_item(project):
    project.conversation().say("From now on, always explain your reasoning in comments")
    [proposal] = project.run("review")["proposals"]
    assert len(pending(project)) == 1
    project.run("review", "--reject", proposal["id"])
    project.conversation().say("Remember: always explain your reasoning in comments")
    assert pending(project) == []


@pytest.mark.parametrize("said", ["Should we never use yarn here?", "No, never use npm here, use pnpm"])
def test_a_question_and_a_rule_that_the_grammar_enforces_are_not_pending(project, said):
    chat = project.conversation()
    chat.ran("npm install")
    chat.say(said)
    assert pending(project) == []
    assert len(titles(project)) == ("?" not in said)


def test_the_same_words_after_the_same_call_are_one_item(project):
    for command in ("npm install", "npm install", "yarn add left-pad"):
        chat = project.conversation()
        chat.ran(command)
        chat.say("no, not like that")
    assert len(pending(project)) == 2


def test_an_item_goes_once_its_repeat_has_brought_the_grammars_draft_up_for_review(project):
    for expected in ((1, 0), (0, 1)):
        chat = project.conversation()
        chat.ran("npm install")
        chat.say("we use pnpm")
        assert (len(pending(project)), len(titles(project))) == expected


@pytest.mark.parametrize(
    ("fields", "title", "said", "stronger"),
    [
        ("", "Never use `npm`", "I told you, never use `npm`", {"enforce": "deny", "command": ["npm"]}),
        ("enforce: warn\ncommand: npm", "Never use `npm`", "I told you, never use `npm`", {"enforce": "deny"}),
        ("", "Always keep functions small", "I told you, always keep functions small", {"load": "always"}),
    ],
)
def test_a_rule_that_has_to_be_said_again_is_proposed_stronger(project, fields, title, said, stronger):
    project.rule("mine", f"created: 2020-01-01\n{fields}", title)
    chat = project.conversation()
    chat.ran("git status")
    chat.say(said)
    [proposal] = project.run("review")["proposals"]
    assert (proposal["amends"], proposal["origin"]) == ("mine", "ignored")
    project.run("review", "--accept", "all")
    assert stronger.items() <= project.run("show", "mine")["fields"].items()
