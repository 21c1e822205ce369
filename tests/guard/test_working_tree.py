"""The check of the working tree beside git, the person, generators and code that moves."""

import os
import shutil
import subprocess
import time

import pytest

from tests.docs import ROOT
from tests.project import Project

LOG = "console.log(1)\n"
TESTS = "def test_a(): ...\ndef test_b(): ...\n"
RUST = 'fn a() {\n    one();\n    x.expect("a");\n}\n', 'fn b() {\n    two();\n    three();\n    y.expect("b");\n}\n'


def set_up(project):
    project.rule("no-log", "enforce: deny\npaths: '*.js'\ncontent: 'console\\.log'")
    project.rule("generated", "enforce: deny\npaths: 'gen/**'")
    project.rule("tests", "enforce: deny\nmatch: {paths: 'tests/**', removes: 'def test_'}")
    project.rule("expect", "enforce: deny\nmatch: {paths: '*.rs', code: $A.expect($B)}")
    project.rule("migrations", "enforce: deny\nmatch: {when: [modify, delete], paths: 'migrations/**'}")
    files = {"a.js": "x\n", "gen/api.py": "x\n", "tests/test_a.py": TESTS, "config.rs": "".join(RUST)}
    project.commit(files | {"migrations/1.sql": "a\n"})
    chat = project.conversation()
    chat.say("Get to work")
    return chat


@pytest.fixture
def chat(project):
    return set_up(project)


def git(chat, line):
    """The agent really runs a git command."""
    assert chat.bash(f"git {line}").decision == ""
    chat.project.git(*line.split())
    chat.finishes()


def holds(chat):
    return [chat.stop(again=bool(n)).decision for n in range(2)]


@pytest.fixture
def upstream(project, chat, tmp_path):
    """The team has added a banned line of its own."""
    project.git("clone", "-q", ".", tmp_path / "team")
    (team := Project(tmp_path / "team")).commit({"b.js": LOG})
    project.git("remote", "add", "origin", team.root)
    project.git("fetch", "-q")
    project.git("branch", "-u", "origin/main")


@pytest.mark.parametrize(
    "steps",
    [
        ["stash", "stash pop"],
        ["stash", "./test.sh", "stash pop", "./format.sh"],
        ["pull --rebase --autostash"],
        ["stash", "pull --rebase", "stash pop"],
        ["say"],
        ["save"],
        ["stash", "end", "stash pop"],
    ],
)
def test_a_scripts_breach_is_held_once_whatever_follows(project, chat, upstream, steps):
    chat.changes("./script.sh", {"a.js": f"x\n{LOG}"})
    for step in steps:
        if step == "end":
            assert chat.stop().decision == ""
        if step in ("say", "end"):
            chat.say("Also do the docs")
        elif step == "save":
            project.write("a.js", f"the person's\nx\n{LOG}")
        elif step.startswith("./"):
            chat.changes(step, {})
        else:
            git(chat, step)
    reason = chat.stop().reason
    assert ("a.js" in reason, "b.js" in reason, chat.stop(again=True).decision) == (True, False, "")


def test_a_breach_that_one_line_commits_and_rebases_is_held(project, chat, upstream):
    chat.bash("./script.sh && git commit -am x && git pull --rebase")
    project.commit({"a.js": f"x\n{LOG}"})
    project.git("pull", "--rebase")
    chat.finishes()
    reason = chat.stop().reason
    assert ("a.js" in reason, "b.js" in reason) == (True, False)


@pytest.mark.parametrize("given", [{"command": "./script.sh &"}, {"command": "./script.sh", "run_in_background": True}])
def test_a_script_in_the_background_counts(project, chat, given):
    chat.tries("Bash", **given)
    chat.finishes()
    chat.ran("ls")
    time.sleep(0.015)
    project.write("a.js", LOG)
    assert holds(chat) == ["block", ""]


def test_a_submodule_counts(project, chat, tmp_path):
    Project.create(tmp_path / "lib").commit({"old.js": LOG})
    project.git("-c", "protocol.file.allow=always", "submodule", "add", tmp_path / "lib", "lib")
    project.commit()
    chat.changes("./script.sh", {"lib/old.js": f"y\n{LOG}", "lib/new.js": LOG})
    assert "in: lib/new.js:1." in chat.stop().reason


def test_a_reftable_repository_counts(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(ROOT / ".clients/tools/bin"), prepend=os.pathsep)
    if subprocess.run(["git", "init", "-q", "--ref-format=reftable", tmp_path / "r"], capture_output=True).returncode:
        pytest.skip(f"{shutil.which('git')} is older than 2.45")
    (project := Project(tmp_path / "r")).run("init", "--agent", "claude")
    chat = set_up(project)
    chat.bash("./script.sh && git commit -am x")
    project.commit({"a.js": LOG})
    chat.finishes()
    assert holds(chat) == ["block", ""]


def test_a_script_may_not_edit_a_committed_migration(chat):
    chat.changes("make format", {"migrations/1.sql": "b\n", "migrations/2.sql": "c\n"})
    assert "in: migrations/1.sql." in chat.stop().reason


@pytest.mark.parametrize("line", ["make codegen && python3 -c 'print(1)'", "find . -name '*.proto' | xargs protoc"])
def test_a_generator_beside_inline_code_or_behind_xargs_may_write_its_files(chat, line):
    chat.changes(line, {"gen/api.py": "y\n"})
    assert chat.stop().decision == ""


def test_inline_code_beside_a_generator_answers_for_the_files_that_it_names(chat):
    chat.changes("make codegen && python3 -c 'edit(\"gen/api.py\")'", {"gen/api.py": "y\n"})
    assert chat.stop().decision == "block"


@pytest.mark.parametrize("in_one_line", [False, True])
@pytest.mark.parametrize("brings", ["stash pop", "cherry-pick -n other"])
def test_what_git_brings_and_a_formatter_rewrites_is_not_the_agents(project, chat, brings, in_one_line):
    project.git("switch", "-c", "other")
    project.commit({"a.js": f"x\n{LOG}"})
    project.git("switch", "main")
    project.write("a.js", f"x\n{LOG}")
    project.git("stash")
    chat.changes("make", {})
    if in_one_line:
        chat.bash(f"git {brings} && prettier -w .")
        project.git(*brings.split())
    else:
        git(chat, brings)
        chat.bash("prettier -w .")
    project.write("a.js", f"x;\n{LOG}")
    chat.finishes()
    assert chat.stop().decision == ""


@pytest.mark.parametrize("has_run", [True, False])
@pytest.mark.parametrize(
    "line", ["git checkout -- a.js", "git restore .", "git reset --hard", "git show HEAD:a.js > a.js"]
)
def test_a_save_during_a_call_is_never_undone_unasked(project, chat, has_run, line):
    chat.bash("npm test")
    project.write("a.js", f"the person's\n{LOG}")
    if has_run:
        chat.finishes()
    reason = chat.stop().reason
    assert ("undo" in reason, "leave it as it is" in reason) == (False, True)
    assert (chat.bash(line).decision, chat.bash("git checkout -- config.rs").decision) == ("ask", "")


def test_the_agent_may_discard_what_its_own_inline_code_wrote(chat):
    chat.changes("python3 -c 'edit(\"a.js\")'", {"a.js": LOG})
    assert (chat.stop().decision, chat.bash("git checkout -- a.js").decision) == ("block", "")


MOVES = {
    "a test moves": {"tests/test_b.py": "def test_b(): ...\n", "tests/test_a.py": "def test_a(): ...\n"},
    "tests become one": {"tests/test_a.py": "@pytest.mark.parametrize('n', [1, 2])\ndef test_each(n): ...\n"},
    "a file is split": {"b.rs": RUST[1], "config.rs": RUST[0]},
    "a file is split, old part first": {"config.rs": RUST[0], "b.rs": RUST[1]},
}


@pytest.mark.parametrize("by_script", [False, True])
@pytest.mark.parametrize("files", MOVES.values(), ids=MOVES)
def test_moved_code_is_neither_new_nor_removed(project, chat, files, by_script):
    if by_script:
        chat.changes("./move.sh", files)
    for path, text in {} if by_script else files.items():
        chat.wrote(path, text)
    assert (chat.bash("git add . && git commit -m x").decision, chat.stop().decision) == ("", "")
    project.git("add", ".")
    assert project.run("check", "--staged")["decision"] == "none"


def test_code_that_was_only_copied_is_held_at_the_end(chat):
    chat.wrote("b.rs", RUST[1])
    assert "b.rs" in chat.stop().reason


def test_a_new_test_does_not_pay_for_deleting_another(chat):
    chat.wrote("tests/test_b.py", "def test_c(): ...\n")
    assert chat.writes("tests/test_a.py", "def test_a(): ...\n").decision == "deny"


def test_a_reply_after_a_hold_is_checked_and_there_is_no_loop(project, chat):
    project.rule("claims", "enforce: deny\nmatch: {when: reply, content: 'tests pass', requires: pytest}")
    chat.changes("./script.sh", {"a.js": LOG})
    answers = [chat.stop(again=bool(n), reply="The tests pass." * bool(n)) for n in range(4)]
    assert ([one.decision for one in answers], "claims" in answers[1].reason) == (["block", "block", "", ""], True)


@pytest.mark.parametrize(
    ("reply", "is_claim"),
    [
        ("I cannot say that the tests pass.", False),
        ("I haven't checked whether the tests pass.", False),
        ("Run pytest to confirm the tests pass.", False),
        ("Do the tests pass on your machine?", False),
        ("No errors, and the tests pass.", True),
        ("I could not run the linter but the tests pass.", True),
        ("If you like. The tests pass.", True),
    ],
)
def test_only_an_assertion_is_a_claim(project, reply, is_claim):
    project.rule("claims", "enforce: deny\nmatch: {when: reply, content: 'tests pass', requires: pytest}")
    assert bool(project.conversation().stop(reply=reply).decision) == is_claim


@pytest.mark.parametrize("own", ["", LOG])
def test_a_merge_answers_only_for_what_its_resolution_adds(project, chat, own):
    project.git("switch", "-c", "other")
    project.commit({"a.js": f"theirs\n{LOG}", "b.js": LOG})
    project.git("switch", "main")
    project.commit({"a.js": "ours\n"})
    subprocess.run(["git", "merge", "other"], cwd=project.root, capture_output=True)
    project.write("a.js", f"ours\ntheirs\n{LOG}{own}")
    project.git("add", ".")
    assert [one["path"] for one in project.run("check", "--staged")["matches"]] == (["a.js"] if own else [])
