"""The check of what a turn really changed in the working tree."""

import json
import re
import time

import pytest

from hardwon.hook import main as hook
from tests.project import Project

INLINE = "python3 -c 'edit()'"


@pytest.fixture
def chat(project):
    project.rule("no-print", "enforce: deny\npaths: 'src/*.py'\ncontent: 'print\\('", "No print")
    project.rule("generated", "enforce: deny\npaths: 'gen/**'", "Leave generated files alone")
    project.rule("tests", "enforce: ask\nmatch: {paths: 'tests/**', removes: 'def test_'}", "Keep the tests")
    project.commit(
        {"src/a.py": "x\n", "gen/api.py": "x\n", "tests/test_a.py": "def test_a(): ...\n", ".gitignore": "*.log"}
    )
    chat = project.conversation()
    chat.start()
    chat.say("Get to work")
    return chat


@pytest.mark.parametrize(
    ("command", "files", "named"),
    [
        (INLINE, {"src/a.py": "print(1)"}, "src/a.py:1"),
        ("./format.sh", {"src/new.py": "x\nprint(1)"}, "src/new.py:2"),
        (INLINE, {"gen/api.py": "y"}, "gen/api.py"),
        ("python3 - <<EOF\nedit()\nEOF", {"gen/api.py": "y"}, "gen/api.py"),
        ("git ls-files | xargs sed -i s/x/y/", {"gen/api.py": "y"}, "gen/api.py"),
        ("make clean", {"tests/test_a.py": None}, "tests/test_a.py"),
        ("make codegen", {"gen/api.py": "y"}, ""),
        ("python3 -m codegen", {"gen/api.py": "y"}, ""),
        (INLINE, {"gen/out.log": "y"}, ""),
        (INLINE, {"src/a.py": "y"}, ""),
        (INLINE, {"tests/test_a.py": None, "tests/test_b.py": "def test_a(): ...\n"}, ""),
    ],
)
def test_the_end_of_the_turn_is_held_once(chat, command, files, named):
    chat.changes(command, files)
    answers = [chat.stop() for _ in range(3)]
    assert [answer.decision for answer in answers] == ["block" if named else "", "", ""]
    assert named in answers[0].reason
    chat.say("Go on")
    chat.changes(INLINE, {})
    assert chat.stop().decision == ""


def test_each_of_many_files_is_compared_with_its_own_committed_text(project, chat):
    project.commit({f"src/m{n}.py": "é\0\nprint(1)\n" * (n % 3) for n in range(30)})
    chat.say("Format it")
    chat.changes("./format.sh", {f"src/m{n}.py": "print(1)\n" * (n % 3 + (n == 17)) + "x" for n in range(30)})
    assert re.findall(r"m\d+\.py", chat.stop().reason) == ["m17.py"]


def test_a_commit_is_held_once(chat):
    chat.changes(INLINE, {"src/a.py": "print(1)"})
    assert "src/a.py" in chat.bash("git commit -am x").reason
    assert chat.bash("git commit -am x").decision == ""


def test_what_the_same_line_committed_still_holds_the_turn(project, chat):
    chat.bash(f"{INLINE} && git commit -am x")
    project.commit({"src/a.py": "print(1)"})
    chat.finishes()
    assert chat.stop().decision == "block"


def test_a_script_written_in_the_conversation_counts_as_inline_code(chat):
    chat.wrote("fix.py", "edit()")
    chat.changes("python fix.py", {"gen/api.py": "y"})
    assert chat.stop().decision == "block"


def test_a_later_edit_by_a_tool_does_not_hide_it(chat):
    chat.changes(INLINE, {"src/a.py": "print(1)\n"})
    chat.wrote("src/a.py", "print(1)\nx\n")
    assert chat.stop().decision == "block"


def test_the_persons_own_work_does_not_count(project, chat):
    project.write("src/a.py", "print('before')\n")
    chat.changes(INLINE, {"src/a.py": "print('before')\ny\n"})
    project.write("src/b.py", "print('meanwhile')")
    project.write("gen/api.py", "meanwhile")
    time.sleep(0.015)
    chat.changes(INLINE, {})
    assert chat.stop().decision == ""
    assert b"before" not in b"".join(path.read_bytes() for path in (project.root / ".git/hardwon/turns").iterdir())


def test_a_call_that_never_ran_ends_with_the_next(project, chat):
    chat.bash(INLINE)
    chat.ran("ls")
    time.sleep(0.015)
    project.write("gen/api.py", "the person's")
    assert chat.stop().decision == ""


def test_another_agents_write_does_not_count(project, chat):
    chat.bash(INLINE)
    project.run("allow", "no-print")
    project.conversation().wrote("src/a.py", "print(1)")
    chat.finishes()
    assert chat.stop().decision == ""


def test_a_write_that_was_let_through_does_not_count(project, chat):
    chat.changes("make", {})
    project.run("allow", "no-print")
    chat.changes("echo 'print(1)' >> src/a.py", {"src/a.py": "x\nprint(1)\n"})
    assert chat.stop().decision == ""


def test_a_switch_does_not_count(project, chat):
    project.git("switch", "-c", "other")
    project.commit({"src/a.py": "print(1)", "gen/api.py": "y"})
    project.git("switch", "main")
    chat.say("Take the other branch")
    chat.bash(f"./update.sh && {INLINE}")
    project.git("merge", "other")
    chat.finishes()
    assert chat.stop().decision == ""


def test_a_merge_that_a_script_leaves_unfinished_does_not_count(project, chat):
    project.git("switch", "-c", "other")
    project.commit({"src/b.py": "print(1)"})
    project.git("switch", "main")
    chat.bash("./update.sh")
    project.git("merge", "--no-ff", "--no-commit", "other")
    chat.finishes()
    assert chat.stop().decision == ""


def test_inline_code_beside_a_pull_counts(chat):
    chat.changes(f"git pull && {INLINE}", {"src/a.py": "print(1)"})
    assert chat.stop().decision == "block"


def test_a_new_file_beside_it_does_not_hide_a_deletion(chat):
    chat.changes(INLINE, {"tests/test_a.py": None})
    chat.wrote("tests/conftest.py", "x")
    assert chat.stop().decision == "block"


def test_a_save_between_two_calls_is_not_put_down_to_the_second(project, chat):
    chat.changes("make", {})
    project.write("src/a.py", "print(1)\n")
    time.sleep(0.015)
    chat.changes(INLINE, {"src/a.py": "print(1)\ny\n"})
    assert chat.stop().decision == ""


@pytest.mark.parametrize("is_approved", [True, False])
def test_a_write_that_the_person_was_asked_about_passes_only_if_it_ran(project, chat, is_approved):
    chat.changes("make", {})
    assert chat.writes("tests/test_a.py", "").decision == "ask"
    if is_approved:
        project.write("tests/test_a.py", "")
        chat.finishes()
    chat.changes(INLINE, {"tests/test_a.py": ""})
    assert (chat.stop().decision == "") == is_approved


def test_a_save_after_a_call_that_the_person_refused_is_not_the_agents(project, chat):
    assert chat.bash("rm tests/test_a.py && ./tidy.sh").decision == "ask"
    time.sleep(0.015)
    project.write("src/a.py", "print(1)\n")
    time.sleep(0.015)
    chat.changes("make", {})
    assert chat.stop().decision == ""


def test_a_held_agent_can_undo(project, chat):
    project.write("gen/b.py", "the person's")
    chat.changes(INLINE, {"gen/api.py": "y", "gen/b.py": "y", "gen/new.py": "y"})
    assert chat.stop().decision == "block"
    assert chat.writes("gen/api.py", "z").decision == "deny"
    assert chat.writes("gen/api.py", "x\n").decision == ""
    assert chat.writes("gen/b.py", "the person's").decision == ""
    assert [chat.bash(f"rm gen/{name}.py").decision for name in ("new", "b")] == ["", "deny"]


def test_an_mcp_call_counts(project, chat):
    chat.tries("mcp__files__write", path="src/a.py")
    project.write("src/a.py", "print(1)")
    chat.finishes()
    assert chat.stop().decision == "block"


def test_outside_git(tmp_path):
    (tmp_path / "plain/.hardwon").mkdir(parents=True)
    project = Project((tmp_path / "plain").resolve())
    project.rule("no-print", "enforce: deny\ncontent: 'print\\('")
    project.write("old.py", "print(1)")
    chat = project.conversation()
    chat.say("Get to work")
    chat.changes(INLINE, {"old.py": "print(1)\ny", "new.py": "print(1)"})
    assert "in: new.py:1." in chat.stop().reason


def test_a_yes_lets_the_refused_call_through_where_the_client_cannot_ask(project):
    project.rule("deploy", "enforce: ask\ncommand: deploy")

    def send(event, **fields):
        payload = {"session_id": "s", "cwd": str(project.root), "hook_event_name": event, "turn_id": "t", **fields}
        return "deny" in hook.handle_payload(["codex"], json.dumps(payload).encode())

    def is_refused(line):
        return send("PreToolUse", tool_name="Bash", tool_input={"command": line}, tool_use_id="a")

    lines = ["deploy staging", "hardwon archive deploy"]
    assert [is_refused(line) for line in lines] == [True, True]
    send("UserPromptSubmit", prompt="yes")
    assert [is_refused(line) for line in [*lines, "deploy production"]] == [False, True, True]
