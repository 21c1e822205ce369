import re
import shlex

import pytest

from tests.exchange import state

COMMANDS = ["DROP TABLE a", "psql -c 'drop  table a'", "echo a # wip", "ls\nmake clean", "make clean", "make cleaner"]


def hookify(project, fields, name="guard"):
    project.write(
        f".claude/hookify.{name}.local.md", f"---\nname: {name}\n{fields}\n---\n\n**Careful**\n\nAsk first.\n"
    )


def conditions(*rows):
    return "conditions:" + "".join("\n  - field: {}\n    operator: {}\n    pattern: {}".format(*row) for row in rows)


def decision(project, *args):
    return project.run("check", *args)["decision"]


@pytest.mark.parametrize(
    ("written", "pattern"),
    [
        (r"drop\s+table", r"drop\s+table"),
        (r'"drop\s+table"', r"drop\s+table"),
        (r'"drop\\s+table"', r"drop\s+table"),
        (r'"\bclean\b"', r"\bclean\b"),
        ("'^make clean$'", "^make clean$"),
        ("a # wip", "a # wip"),
        ("[dm]ake", "[dm]ake"),
    ],
)
def test_a_command_pattern_matches_what_it_did(project, written, pattern):
    hookify(project, f"event: bash\naction: block\npattern: {written}")
    assert project.run("migrate", "--yes")["skipped"] == []
    stopped = [line for line in COMMANDS if decision(project, "--command", line) == "deny"]
    assert stopped == [line for line in COMMANDS if re.search(pattern, line, re.IGNORECASE)] != []


def test_conditions_must_all_hold(project):
    rows = [("file_path", "regex_match", r"\.tsx?$"), ("file_path", "not_contains", "tests/")]
    hookify(project, "event: file\n" + conditions(*rows, ("new_text", "contains", "console.log(")), "logs")
    hookify(project, "event: bash\n" + conditions(("command", "contains", "push"), ("command", "ends_with", "-f")))
    project.run("migrate")
    edits = [("a/b.ts", "console.log(1)"), ("b.js", "console.log(1)"), ("tests/b.ts", "console.log(1)"), ("b.ts", "1")]
    assert [decision(project, "--path", path, "--content", text) for path, text in edits] == ["warn", *["none"] * 3]
    lines = ["git push -f", "git push", "tail -f"]
    assert [decision(project, "--command", line) for line in lines] == ["warn", "none", "none"]


def test_conditions_on_old_text_missing_text_and_a_files_name(project):
    hookify(project, "event: file\naction: block\n" + conditions(("old_text", "contains", "def test_")), "tests")
    rows = [("file_path", "regex_match", r"v\d+\w*\.py$"), ("new_text", "not_contains", "SPDX")]
    hookify(project, "event: file\naction: block\n" + conditions(*rows), "licence")
    assert project.run("migrate", "--yes")["skipped"] == []
    project.write("a.py", "def test_a(): ...")
    writes = [("a.py", "pass"), ("v1a.py", "x"), ("v1a.py", "# SPDX"), ("b.py", "x")]
    assert [project.conversation().writes(*one).decision for one in writes] == ["deny", "deny", "", ""]


def test_conditions_at_a_turns_end(project):
    rows = conditions(("transcript", "not_contains", "npm test|pytest"))
    hookify(project, f"event: stop\naction: block\n{rows}", "tests")
    hookify(project, "event: stop\naction: block\n" + conditions(("reason", "contains", "should work")), "hedge")
    assert project.run("migrate", "--yes")["skipped"] == []
    chat = project.conversation()
    chat.say("Change it")
    chat.wrote("a.py", "1")
    assert "rule:tests" in chat.stop().reason
    chat.say("Again")
    chat.wrote("a.py", "2")
    chat.ran("pytest")
    assert chat.stop(reply="Done.").decision == ""
    assert "rule:hedge" in chat.stop(reply="It should work.").reason


def test_one_confirmation_keeps_blocking_rules_blocking(project):
    hookify(project, "event: bash\naction: block\npattern: make clean")
    done = project.run("migrate")
    assert decision(project, "--command", "make clean") == "warn"
    project.run(*shlex.split(done["hint"])[1:])
    assert project.conversation().bash("make clean").decision == "deny"


@pytest.mark.parametrize(("answer", "level"), [("y\n", "deny"), ("n\n", "warn")])
def test_a_terminal_asks_once(project, terminal, answer, level):
    for name in ("one", "two"):
        hookify(project, f"event: bash\naction: block\npattern: make {name}", name)
    assert project.cli("migrate", stdin=answer).stdout.count("Keep these rules blocking?") == 1
    assert [rule.enforce for rule in state.rules(project).values()] == [level] * 2


def test_a_disabled_rule_goes_to_the_archive(project):
    hookify(project, "enabled: False\nevent: bash\npattern: make clean")
    assert project.run("migrate", "--yes")["counts"]["archived_rules"] == 1
    assert decision(project, "--command", "make clean") == "none"
    project.run("restore", "guard")
    assert decision(project, "--command", "make clean") == "warn"


@pytest.mark.parametrize(
    ("fields", "line"),
    [
        ("event: prompt\naction: block\npattern: .*", 3),
        ("event: bash\naction: block\npattern: make(?! test)", 5),
        ("event: bash\naction: approve\npattern: ls", 4),
        ("event: bash\n" + conditions(("command", "contains", "commit"), ("command", "not_contains", "-s")), 4),
        ("event: file\n" + conditions(("file_path", "regex_match", r"v\w+/a"), ("new_text", "contains", "a")), 4),
    ],
)
def test_what_cannot_be_said_is_named_and_matches_nothing(project, fields, line):
    hookify(project, fields)
    assert state.places(project.run("migrate", "--yes")) == [(".claude/hookify.guard.local.md", line)]
    assert all(rule.is_advice for rule in state.rules(project).values())
    assert "Ask first." in project.cli("show", "guard").stdout


def test_init_suggests_migrating_until_it_is_done(project):
    hookify(project, "event: bash\naction: block\npattern: x")
    project.run("migrate", "--dry-run")
    assert "hardwon migrate" in project.cli("init").stdout
    project.run("migrate", "--yes")
    assert "hardwon migrate" not in project.cli("init").stdout
    project.write(".cursor/rules/style.mdc", "Use tabs.\n")
    assert "hardwon migrate" in project.cli("init").stdout
