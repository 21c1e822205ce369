import json
import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("args", "stdin"),
    [
        (["claude"], ""),
        (["claude"], '{"torn'),
        (["claude"], "[]"),
        (["claude"], "[" * 100_000),
        (["claude"], " " * 33 * 2**20),
        (["--bad-flag"], "{}"),
        ([], "{}"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_what_cannot_be_read_lets_the_agent_go_on_and_shows_in_doctor(project, args, stdin):
    done = project.spawn(*args, program="hardwon-hook", stdin=stdin)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert "hooks:faults" in project.cli("doctor").stdout
    assert project.run("doctor", "--fix")["report"]["failedCount"] == 0


def test_an_unknown_event_or_tool_is_ignored_quietly(project):
    chat = project.conversation()
    assert [chat.send("Novel").printed, chat.tries("Novel", x=[1]).printed] == [{}, {}]


def test_a_lone_surrogate_does_not_lift_a_rule(project):
    project.rule("a", "enforce: deny\ncommand: npm\nline: token")
    assert project.conversation().bash("npm i token=\ud83d").decision == "deny"
    assert project.run("show", "a")["saves"] == 1


def test_with_no_private_folder_to_write_to_the_guard_holds_and_a_reminder_does_not(project):
    project.rule("a", "enforce: deny\ncommand: npm")
    project.rule("b", "enforce: remind\ncommand: git commit")
    (project.root / ".git/hardwon").rename(project.root / ".git/away")
    project.write(".git/hardwon", "in the way")
    answers = []
    for command in ("npm i", "git commit"):
        payload = project.conversation().payload("PreToolUse", tool_name="Bash", tool_input={"command": command})
        answers.append(json.loads(project.spawn("claude", program="hardwon-hook", stdin=payload).stdout))
    assert [answer["hookSpecificOutput"].get("permissionDecision") for answer in answers] == ["deny", None]


@pytest.mark.parametrize(
    ("event", "fields"),
    [
        ("PreToolUse", {"tool_name": "Bash", "tool_input": {"command": "git status"}}),
        ("PreToolUse", {"tool_name": "Bash", "tool_input": {"command": "cd web && npm i"}}),
        ("PostToolUse", {"tool_name": "Bash", "tool_input": {"command": "git status"}}),
        ("UserPromptSubmit", {"prompt": "No, never use npm here, use pnpm"}),
    ],
)
def test_the_usual_calls_import_nothing_heavy(project, event, fields):
    project.rule("a", "enforce: deny\ncommand: npm i\nload: always")
    project.run("list")
    script = (
        "import sys; from hardwon.hook.main import handle_payload; "
        "handle_payload(['claude'], sys.stdin.buffer.read()); print(*sys.modules)"
    )
    payload = project.conversation().payload(event, **fields)
    loaded = subprocess.run(
        [sys.executable, "-c", script], input=payload, capture_output=True, text=True
    ).stdout.split()
    assert "hardwon.hook.context" in loaded
    assert not {"typing", "dataclasses", "yaml", "click", "pathspec", "subprocess", "re2", "hashlib"} & set(loaded)
    assert not {"datetime", "json", "re"} & set(loaded)
