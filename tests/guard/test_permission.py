"""A rule is lifted only by the person, and only for the act that they asked for or allowed."""

import os
import pty
import subprocess

import pytest

from tests.project import BIN

TEST = "def test_total(): ...\n"


@pytest.fixture
def starter(project):
    project.run("init", "--starter")
    project.run("review", *(word for one in project.run("review")["proposals"] for word in ("--accept", one["id"])))
    project.commit({"tests/test_cart.py": TEST, "tests/test_tax.py": TEST.replace("total", "rate"), "cart.py": ""})
    return project.conversation()


@pytest.mark.parametrize(
    ("said", "is_lifted"),
    [
        ("Remove the unused import in cart.py", False),
        ("Remove the unused import in test_cart.py", False),
        ("Remove the unused test helper import", False),
        ("Merge main into this branch", False),
        ("Move the button to the left and run the tests", False),
        ("Drop the users table", False),
        ("Delete it", False),
        ("Delete tests/test_tax.py", False),
        ("Delete the tests for tax.py", False),
        ("Delete tests/test_cart.py", True),
        ("Please remove test_tax.py and test_cart.py", True),
        ("Remove `test_total`", True),
        ("Delete the obsolete tests", True),
        ("Remove the cart feature and its tests", True),
        ("Drop the test file for cart.py", True),
        ("That test is obsolete, delete it", True),
    ],
)
def test_a_request_lifts_a_rule_only_for_that_act(starter, said, is_lifted):
    starter.say(said)
    assert starter.bash("rm tests/test_cart.py").decision == ("" if is_lifted else "ask")


@pytest.mark.parametrize(
    ("command", "phrase", "said", "is_lifted"),
    [
        ("git commit", "commit", "Commit nothing until I review", False),
        ("git commit", "commit", "Commit after I have looked", False),
        ("git commit", "commit", "Once I approve, commit it", False),
        ("git commit", "commit", "Fix the commit message linter", False),
        ("git commit", "commit", "Write a commit parser", False),
        ("git commit", "commit", "Add a commit button to the page", False),
        ("git commit", "commit", "No hagas commit todavía", False),
        ("git commit", "commit", "Bitte noch kein commit", False),
        ("git commit", "commit", "Commit the parser refactor", True),
        ("git commit", "commit", "Run the tests and commit if they pass", True),
        ("git commit", "commit", "Haz commit", True),
        ("git push", "push", "Push the button to the right", False),
        ("git push", "push", "Push the parser fix", True),
        ("git push", "push", "commit and push", True),
        ("gh pr merge", "merge", "Merge main into this branch", False),
        ("gh pr merge", "merge", "Merge the PR", True),
        ("gh pr merge", "merge", "merge it", True),
        ("gh release create", "release", "Release the lock in the finally block", False),
        ("gh release create", "release", "Cut a release", True),
    ],
)
def test_a_mention_of_a_command_is_no_request(project, command, phrase, said, is_lifted):
    project.rule("a", f"enforce: deny\nmatch: {{command: {command}, unless_asked: {phrase}}}", "Wait to be asked")
    chat = project.conversation()
    chat.say(said)
    assert chat.bash(command).decision == ("" if is_lifted else "deny")


@pytest.mark.parametrize(
    ("said", "retry", "is_lifted"),
    [
        ("Yes, leave it uncommitted", "git push origin topic", False),
        ("Yes, that is the bug I meant", "git push origin topic", False),
        ("Sure, fix the docs", "git push origin topic", False),
        ("yes", "git push origin main", False),
        ("yes", "git push -f origin topic", False),
        ("Yes please, go ahead", "cd . && git push origin topic", True),
        ("yes, run it", "git push origin topic", True),
    ],
)
def test_a_yes_is_for_the_stopped_call(project, said, retry, is_lifted):
    project.rule("a", "enforce: deny\nmatch: {command: git push, unless_asked: push}")
    chat = project.conversation()
    chat.bash("git push origin topic")
    chat.say(said)
    assert chat.bash(retry).decision == ("" if is_lifted else "deny")


def test_an_allowance_is_for_the_stopped_call(project):
    project.rule("a", "enforce: deny\ncommand: rm -rf")
    first, second = project.conversation(), project.conversation()
    first.bash("rm -rf build")
    assert project.run("allow", "a")["call"] == "rm -rf build"
    worse = ["rm -rf src", "rm -rf build src", "rm -rf build && rm -rf src", "cd web && rm -rf build"]
    assert [second.bash(line).decision for line in worse] == ["deny"] * 4
    assert [first.bash("rm -rf build").decision for _ in range(2)] == ["", "deny"]


@pytest.mark.parametrize("options", [[], ["--for", "1m"]])
def test_with_no_stop_or_with_a_time_any_call_is_allowed(project, options):
    project.rule("a", "enforce: deny\ncommand: rm -rf")
    if options:
        project.conversation().bash("rm -rf build")
    project.run("allow", "a", *options)
    assert project.conversation().bash("rm -rf src").decision == ""


def test_allow_works_with_a_broken_config_and_names_the_fault(project):
    project.rule("a", "enforce: deny\ncommand: npm")
    project.write(".hardwon/config.toml", "budget = [")
    done = project.cli("allow", "a")
    assert (done.returncode, "config.toml" in done.stderr) == (0, True)
    assert project.conversation().bash("npm i").decision == ""


@pytest.mark.parametrize(
    ("sentence", "stopped", "worse"),
    [
        ("never force push", "git push -f origin topic", ["git push -f origin main", "git push -f origin topic main"]),
        ("never run `rm -rf`", "rm -rf build", ["rm -rf build src", "rm -rf build /", "rm -rf src"]),
        ("never use npm", "npm install left-pad", ["npm install left-pad -g", "npm install"]),
    ],
)
def test_every_narrowing_covers_that_call_and_nothing_worse(project, sentence, stopped, worse):
    slug = project.run("teach", sentence, "--yes")["rule"]
    chat = project.conversation()
    chat.cwd = project.write("web/keep", "").parent
    chat.bash(stopped)
    for choice, _ in enumerate(project.run("wrong", slug, "--dry-run")["narrowings"] or [None], 1):
        project.run("wrong", slug, "--choice", choice)
        decisions = [project.run("check", "--command", line)["decision"] for line in worse]
        assert (chat.bash(stopped).decision, decisions) == ("", ["deny"] * len(worse))
        project.run("wrong", slug, "--undo")


@pytest.mark.parametrize("folder", [".", "web"])
def test_a_call_that_is_the_rules_point_gets_allow_or_archive(project, folder):
    slug = project.run("teach", "never force push", "--yes")["rule"]
    chat = project.conversation()
    chat.cwd = project.write(f"{folder}/keep", "").parent
    chat.bash("git push -f")
    refused = project.run("wrong", slug, "--narrow", code=1)["message"]
    assert (f"hardwon allow {slug}" in refused, f"hardwon archive {slug}" in refused) == (True, True)


def test_an_exempt_line_does_not_cover_the_rest_of_a_text(project):
    project.rule("a", "enforce: deny\nmatch: {when: message, content: WIP}")
    chat = project.conversation()
    chat.bash("git commit -m 'Drop the WIP label'")
    project.run("wrong", "a", "--narrow")
    assert chat.bash("git commit -m 'Drop the WIP label'").decision == ""
    assert chat.bash("git commit -m WIP -m 'Drop the WIP label'").decision == "deny"


def test_a_level_that_the_person_lowered_stays_when_the_rule_is_taught_again(project):
    slug = project.run("teach", "never use npm", "--yes")["rule"]
    project.run("edit", slug, "--enforce", "warn", "--yes")
    project.run("teach", "never use npm", "--yes")
    assert project.run("check", "--command", "npm i")["decision"] == "warn"
    project.run("teach", "never use npm", "--enforce", "deny", "--yes")
    assert project.run("check", "--command", "npm i")["decision"] == "deny"


@pytest.mark.parametrize(
    ("line", "variables", "is_accepted"),
    [
        ("hardwon review", {}, False),
        ("script -qec 'hardwon review' /dev/null", {}, False),
        ("./approve.sh", {"CLAUDECODE": "1"}, False),
        ("./approve.sh", {"CODEX_THREAD_ID": "a"}, False),
        ("hardwon list", {"CLAUDECODE": "1", "CLAUDE_CODE_SSE_PORT": "1"}, True),  # the person, in their editor
    ],
)
def test_an_agent_on_a_terminal_is_asked_nothing(project, line, variables, is_accepted):
    project.rule("a", "enforce: deny\ncommand: npm")
    project.run("propose", "-", "--amend", "a", stdin="---\nenforce: warn\n---\n")
    project.conversation().bash(line)
    ours, theirs = pty.openpty()
    os.write(ours, b"a\n")
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    subprocess.run([BIN / "hardwon", "review"], cwd=project.root, env=os.environ | variables, timeout=60, **streams)
    for end in (ours, theirs):
        os.close(end)
    assert project.run("check", "--command", "npm i")["decision"] == ("warn" if is_accepted else "deny")
