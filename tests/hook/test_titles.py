"""No rule is silent, none is told twice, and none reads as its opposite."""

import json
import re
import time

import pytest

from hardwon.hook import main as hook
from tests.clients import samples


def titles(context):
    return re.findall(r"(?m)^- (.*)", context)


def test_the_start_lists_titles_after_the_standing_rules_and_advice_first(project):
    project.rule("a-ban", "enforce: deny\ncommand: npm\npriority: 5", "Never use npm")
    project.rule("b-scoped", "scope: web/**", "Indent by two")
    project.rule("c-advice", "triggers: [invoice]", "Keep money in whole cents", "Floats round badly.")
    project.rule("d-standing", "load: always", "Answer briefly", "No preamble.")
    project.rule("e-theirs", "agents: codex", "Only for Codex")
    project.rule("f-elsewhere", "branches: release/*", "Only on a release branch")
    chat = project.conversation()
    told = chat.start().context
    assert titles(told) == ["Keep money in whole cents", "Indent by two [in web/**]", "Never use npm"]
    assert ("No preamble." in told, "Floats" in told, "left out" in told) == (True, False, False)
    assert project.run("show", "c-advice")["loads"] == 0
    assert "Floats round badly." in chat.say("Fix the invoice").context
    assert project.run("show", "c-advice")["loads"] == 1
    assert titles(chat.start("resume").context) == []
    assert len(titles(chat.start("compact").context)) == 3
    assert len(titles(chat.send("SubagentStart", agent_id="one").context)) == 3


@pytest.mark.parametrize("budget", [60, 150, 1000])
def test_titles_keep_to_the_budget_and_the_rest_are_counted(project, budget):
    project.write(".hardwon/config.toml", f"budget = {budget}")
    project.rule("standing", "load: always", "Answer briefly")
    for number in range(300):
        project.rule(f"rule-{number}", f"priority: {int(number == 200)}", f"Größe {number} is a habit of ours")
    told = project.conversation().start().context
    told = told[told.index("[Hardwon] This project's rules") :]
    assert titles(told)[0] == "Größe 200 is a habit of ours"
    assert budget * 4 - 50 < len(told.encode()) <= budget * 4
    assert f"({300 - len(titles(told))} more rules left out" in told


def test_a_rule_that_is_taught_during_a_conversation_is_named_at_the_next_prompt(project):
    project.rule("old", title="Keep money in whole cents")
    chat = project.conversation()
    chat.start()
    time.sleep(0.02)
    project.rule("new", title="Prefer small named types")
    assert [titles(chat.say("go on").context) for _ in range(2)] == [["Prefer small named types"], []]


@pytest.mark.parametrize(("budget", "sentences", "limit"), [(1000, 300, "budget of 1,000"), (9000, 700, "client")])
def test_a_rule_that_is_too_long_is_shown_once_by_title_and_path(project, budget, sentences, limit):
    project.write(".hardwon/config.toml", f"budget = {budget}")
    project.rule("long", "triggers: [invoice]", "The billing handbook", "Round half up. " * sentences)
    chat = project.conversation()
    told = chat.say("Fix the invoice").context
    assert "The billing handbook (rule:long)\nToo long to show here. Read .hardwon/rules/long.md" in told
    assert chat.say("Fix the invoice").context == ""
    assert limit in project.cli("doctor").stdout
    assert limit in project.cli("why", "long").stdout


@pytest.mark.parametrize(
    ("files", "client", "is_loaded"),
    [
        ({"CLAUDE.md": "RULE"}, "claude", True),
        ({"AGENTS.md": "RULE"}, "claude", True),
        ({"AGENTS.md": "RULE", "CLAUDE.md": "Be brief."}, "claude", False),
        ({"AGENTS.md": "RULE", "CLAUDE.md": "@AGENTS.md"}, "claude", True),
        ({"AGENTS.md": "RULE", "CLAUDE.md": "See `@AGENTS.md`"}, "claude", False),
        ({".claude/rules/money.md": "RULE"}, "claude", True),
        ({".claude/rules/money.md": "---\npaths: [billing/**]\n---\nRULE"}, "claude", False),
        ({"CLAUDE.md": "<!--\nRULE\n-->"}, "claude", False),
        ({"web/CLAUDE.md": "RULE"}, "claude", False),
        ({"CLAUDE.md": "RULE"}, "codex", False),
        ({"AGENTS.md": "\ufeff# Rules\r\n\r\nRULE\r\n"}, "codex", True),
        ({"AGENTS.md": "Be brief.\n" * 4000 + "RULE"}, "codex", False),
        ({"AGENTS.md": "RULE", "AGENTS.override.md": "Be brief."}, "codex", False),
        ({"AGENTS.md": "RULE"}, "gemini", False),
        ({"GEMINI.md": "RULE"}, "gemini", True),
    ],
)
def test_text_that_the_client_loads_is_not_shown_again(project, files, client, is_loaded):
    project.rule("money", "triggers: [invoice]", "Keep money in `int` cents", "Floats round badly.")
    for name, text in files.items():
        project.write(name, text.replace("RULE", "- **Keep** money in int cents; floats\n  round badly"))
    told = []
    for kind, fields in (("start", {}), ("prompt", {"prompt": "Fix the invoice"})):
        payload, args = samples.build(client, kind, cwd=str(project.root), **fields)
        told.append("Keep money" in hook.handle_payload([client, *args], json.dumps(payload).encode()))
    assert told == [not is_loaded] * 2
    assert project.run("show", "money")["loads"] == 1


@pytest.mark.parametrize("line", ["Never use npm for installs", "Use npm for installs in the docs folder only"])
def test_a_part_of_another_sentence_is_not_the_rule(project, line):
    project.rule("npm", title="Use npm for installs")
    project.write("CLAUDE.md", line)
    assert titles(project.conversation().start().context) == ["Use npm for installs"]


def test_what_sync_wrote_is_not_shown_again_but_a_stop_still_gives_its_reason(project):
    project.rule("npm", "type: NEVER\nenforce: deny\ncommand: npm\nload: always", "Use pnpm", "It is faster.")
    project.rule("web", "scope: web/**", "Indent by two spaces")
    project.run("sync", "CLAUDE.md")
    project.rule("later", title="Prefer small named types")
    chat = project.conversation()
    told = chat.start().context
    assert (titles(told), "pnpm" in told) == (["Prefer small named types"], False)
    assert "It is faster." in chat.bash("npm i").reason


def test_a_file_that_changed_after_the_start_is_not_taken_as_loaded(project):
    project.rule("money", "triggers: [invoice]", "Keep money in whole cents")
    chat = project.conversation()
    chat.start()
    time.sleep(0.02)
    project.run("sync", "CLAUDE.md")
    assert "whole cents" in chat.say("Fix the invoice").context


@pytest.mark.parametrize(
    ("fields", "title", "told"),
    [
        ("command: npm", "Use pnpm", "Use pnpm (rule:a) [forbids `npm`]"),
        ("command: npm\nunless: npm view", "Use pnpm, not npm", "Use pnpm, not npm (rule:a)"),
        ("command: npm", "Never use npm", "NEVER: Never use npm (rule:a)"),
        ("", "Deploys on Fridays", "Deploys on Fridays (rule:a) [a prohibition]"),
    ],
)
def test_a_ban_never_reads_as_the_opposite_of_its_title(project, fields, title, told):
    project.rule("a", f"type: NEVER\nload: always\n{fields}", title)
    assert project.conversation().start().context.endswith(f"\n{told}")
    project.run("sync")
    for text in ((project.root / "AGENTS.md").read_text(), project.run("context", "--all")["text"]):
        assert (title in text, "NEVER" in text) == (True, title.startswith("Never"))
