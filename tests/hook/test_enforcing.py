import json
import os

import pytest

NO_NPM = "enforce: deny\ncommand: npm install"


def counts(project, slug="a"):
    shown = project.run("show", slug)
    return {name: shown[name] for name in ("saves", "overrides", "warnings", "violations") if shown[name]}


def test_one_save_for_each_rule_and_conversation(project):
    project.rule("a", NO_NPM, "Use pnpm", "It keeps one lockfile.")
    chat = project.conversation()
    assert all("It keeps one lockfile." in chat.bash(line).reason for line in ("npm install", "sudo npm install"))
    project.conversation().bash("npm install")
    assert counts(project) == {"saves": 2}


def test_allow_lets_one_call_through_and_undoes_the_save(project):
    project.rule("a", NO_NPM)
    project.rule("b", "enforce: deny\ncommand: yarn")
    chat = project.conversation()
    assert "hardwon allow a" in chat.bash("npm install").reason
    project.run("allow", "rule:a")
    assert chat.bash("npm install && yarn").decision == "deny"  # leave is not spent on a call that cannot run
    assert chat.bash("npm install").printed == {}
    chat.finishes()
    assert counts(project) == {"overrides": 1}
    assert chat.bash("npm install").decision == "deny"


def test_allow_for_a_while(project, clock):
    project.rule("a", NO_NPM)
    clock("2027-01-01T10:00")
    project.run("allow", "a", "--for", "10m")
    chat = project.conversation()
    assert [chat.bash("npm install").decision for _ in range(2)] == ["", ""]
    clock("2027-01-01T10:11")
    assert chat.bash("npm install").decision == "deny"
    assert project.run("allow", "a", "--for", "soon", code=1)["reason"] == "bad_arguments"


def test_an_ask_is_a_save_unless_the_person_lets_it_run(project):
    project.rule("a", "enforce: ask\ncommand: terraform apply")
    assert project.conversation().bash("terraform apply").decision == "ask"
    project.conversation().ran("terraform apply")
    assert counts(project) == {"saves": 1, "overrides": 1}


def test_a_warning_reaches_the_model_again_only_for_another_file_or_after_a_gap(project, clock):
    project.rule("a", "content: 'print\\('", "Use the logger")
    clock("2027-01-01T10:00")
    chat = project.conversation()
    answers = [chat.writes(path, "print(1)") for path in ("a.py", "a.py", "b.py")]
    clock("2027-01-01T11:00")
    answers.append(chat.writes("a.py", "print(1)"))
    assert ["Use the logger" in answer.context for answer in answers] == [True, False, True, True]
    assert {answer.decision for answer in answers} == {""}
    assert counts(project) == {"warnings": 1, "violations": 3}


def test_a_warning_beside_a_refusal_gives_both_texts(project):
    project.rule("a", NO_NPM, "Use pnpm")
    project.rule("b", "command: sudo", "Avoid sudo")
    reason = project.conversation().bash("sudo npm install").reason
    assert reason.index("Use pnpm") < reason.index("Avoid sudo")
    assert counts(project, "b") == {}


def test_a_reminder_holds_a_call_once_and_counts_as_a_load(project):
    project.rule("a", "enforce: remind\ncommand: git commit", "Write imperative subjects")
    chat = project.conversation()
    assert "Write imperative subjects" in chat.bash("git commit -m x").reason
    assert chat.bash("git commit -m x").printed == {}
    assert project.conversation().bash("git commit -m x").decision == "deny"
    assert (project.run("show", "a")["loads"], counts(project)) == (2, {})


def test_a_wrong_firing_becomes_a_pass_example(project):
    file = project.rule("a", "# ours\n" + NO_NPM)
    project.conversation().bash("npm install -g corepack")
    assert project.run("wrong", "a")["still_fires"]
    assert "# ours" in file.read_text()
    shown = project.run("show", "a")
    assert (shown["fields"]["examples"], shown["saves"], shown["wrong"]) == (
        {"pass": ["npm install -g corepack"]},
        0,
        1,
    )
    assert "should pass npm install -g corepack" in project.cli("doctor").stdout


def test_hardwon_off_silences_every_hook(project, monkeypatch):
    project.rule("a", NO_NPM + "\nload: always")
    monkeypatch.setenv("HARDWON_OFF", "1")
    chat = project.conversation()
    assert [chat.start().printed, chat.say("No, never do that").printed, chat.bash("npm install").printed] == [{}] * 3
    assert project.run("list", "events", "--all")["items"] == []


@pytest.mark.parametrize("variables", [{"LC_ALL": "C", "PYTHONUTF8": "0"}, {"PYTHONIOENCODING": "cp1252"}])
def test_text_is_intact_in_any_locale_and_carries_no_escape_codes(project, variables):
    project.rule("a", NO_NPM, "⚠️ não \x1b[2Juse npm")
    payload = project.conversation().payload("PreToolUse", tool_name="Bash", tool_input={"command": "npm install é"})
    env = os.environ | variables
    answer = json.loads(project.spawn("claude", program="hardwon-hook", stdin=payload, env=env).stdout)
    for text in (answer["hookSpecificOutput"]["permissionDecisionReason"], project.spawn("list", env=env).stdout):
        assert "⚠️ não" in text
        assert "\x1b" not in text


def test_many_long_rules_stay_under_the_clients_limit(project):
    for number in range(12):
        project.rule(f"a{number}", NO_NPM, body="é" * 1500)
    reason = project.conversation().bash("npm install").reason
    assert len(reason.encode()) < 9000
    assert all(f"rule:a{number}" in reason for number in range(12))
