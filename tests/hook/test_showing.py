import pytest


def test_a_rule_is_shown_once_then_after_a_compaction_then_to_a_subagent(project):
    project.rule("money", "triggers: [invoice]", "Keep money in whole cents")
    chat = project.conversation()
    assert "(rule:money)" not in chat.start().context
    assert ["whole cents" in chat.say("Fix the invoice total").context for _ in range(5)] == [True] + [False] * 4
    chat.start("resume")
    assert chat.say("Fix the invoice total").context == ""
    chat.start("compact")
    assert "whole cents" in chat.say("Fix the invoice total").context
    assert project.run("show", "money")["loads"] == 2
    project.rule("always", "load: always", "Answer briefly")
    assert "Answer briefly" in chat.say("go on").context
    assert "Answer briefly" in chat.send("SubagentStart", agent_id="helper").context
    assert chat.say("go on").context == ""


def test_under_a_small_budget_the_important_rule_is_whole_and_the_rest_are_counted(project):
    for number in range(300):
        project.rule(f"old-{number}", "load: always\ncreated: 2020-01-01", body="An old habit. " * 5 + "END")
    project.rule("vital", "load: always\npriority: 1", body="Never drop the production database. END")
    found = project.run("context", "--budget", 150)
    assert (found["rules"][0], found["tokens"] <= 150) == ("vital", True)
    assert found["text"].count("END") == len(found["rules"])
    assert f"{301 - len(found['rules'])} more rules left out" in found["text"]
    project.write(".hardwon/config.toml", "budget = 100000")
    chat = project.conversation()
    assert 8000 < len(chat.start().context) < 10_000
    assert chat.say("go on").context == ""
    assert "filled the budget" in str(project.run("why", "old-99")["reasons"])


def test_confidence_ranks_rules_of_one_priority(project, clock):
    clock("2027-01-01")
    for slug in "ab":
        project.rule(slug, "load: always\ncreated: 2026-01-01")
    assert project.run("context")["rules"] == ["a", "b"]
    project.run("confirm", "b")
    assert project.run("context")["rules"] == ["b", "a"]


@pytest.mark.parametrize(
    "touch",
    [
        lambda chat: chat.tries("Read", file_path=str(chat.cwd / "src/billing/tax.py")),
        lambda chat: chat.writes("src/billing/tax.py"),
        lambda chat: chat.bash("sed -n 1,20p src/billing/tax.py"),
        lambda chat: chat.bash("cd src && cat billing/tax.py"),
        lambda chat: chat.say("Look at `src/billing/tax.py`."),
    ],
)
def test_scope_brings_a_rule_up_at_the_first_touch_and_never_stops_it(project, touch):
    project.rule("money", "scope: src/billing/**\nenforce: deny", "Keep amounts in whole cents")
    chat = project.conversation()
    assert chat.writes("src/shop/cart.py").printed == {}
    first, second = touch(chat), touch(chat)
    assert (first.decision, "whole cents" in first.context, second.printed) == ("", True, {})


def test_chinese_is_found_by_part_of_its_sentence(project):
    project.rule("a", title="提交代码之前必须运行数据库迁移")
    assert project.run("context", "--prompt", "数据库迁移")["rules"] == ["a"]


def test_why_explains_each_kind_of_absence(project):
    rules = {
        "shown": ("load: always", "shown at the start"),
        "fired": ("enforce: deny\ncommand: npm", "It stopped, or asked about: npm i"),
        "quiet": ("command: yarn", "No call matched"),
        "elsewhere": ("scope: docs/**", "no file in docs/**"),
        "theirs": ("load: always\nagents: codex", "only for the agents codex"),
        "broken": ("enforce: maybe", "broken.md:2"),
    }
    for slug, (fields, _) in rules.items():
        project.rule(slug, fields)
    assert "No hook has run" in project.cli("why", "shown").stdout
    chat = project.conversation()
    chat.start()
    chat.bash("npm i")
    for slug, (_, reason) in rules.items():
        assert reason in project.cli("why", slug).stdout


def test_notes_come_back_at_each_start_until_cleared(project):
    project.run("note", "We ship on Tuesday", "--type", "decision")
    chat = project.conversation()
    assert ["ship on Tuesday" in chat.start(source).context for source in ("startup", "resume", "compact")] == [
        True,
        False,
        True,
    ]
    project.run("note", "--clear")
    assert "Notes from earlier" not in project.conversation().start().context
