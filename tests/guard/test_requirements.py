import shutil
import time

import pytest

COMMIT = "git commit -m x"


@pytest.fixture
def chat(project):
    project.rule("tests", "enforce: deny\ncommand: git commit|push\nrequires: pytest\npaths: '*.py'")
    project.write("a.py", "1")
    project.git("add", ".")
    project.git("commit", "-m", "Start")
    time.sleep(0.05)  # file times are coarse
    chat = project.conversation()
    chat.start()
    return chat


def test_it_must_have_succeeded_since_the_last_edit_however_that_was_made(project, chat):
    project.write("a.py", "2")
    assert "`pytest` must succeed" in chat.bash(COMMIT).reason
    chat.ran("uv run pytest -q", "1 failed", code=1)
    assert chat.bash(COMMIT).decision == "deny"
    chat.ran("uv run pytest -q")
    assert chat.bash(COMMIT).decision == ""
    project.write("new.py", "1")
    assert chat.bash(COMMIT).decision == "deny"
    (project.root / "new.py").unlink()
    assert chat.bash(COMMIT).decision == ""
    assert project.run("show", "tests")["saves"] == 1


def test_staging_committing_and_other_files_are_no_edits(project, chat):
    project.write("notes.md", "x")
    assert chat.bash(COMMIT).decision == ""
    project.write("b.py", "2")
    chat.ran("pytest")
    project.write("notes.md", "y")
    project.git("add", ".")
    project.git("commit", "-m", "Work")
    assert chat.bash("git push").decision == ""


@pytest.mark.parametrize(
    "run", ["pytest | tail", "pytest || true", "pytest; echo $?", "pytest --version", "echo pytest"]
)
def test_a_run_whose_failure_would_not_show_does_not_count(project, chat, run):
    project.write("a.py", "2")
    chat.ran(run)
    assert "does not count" in chat.bash(COMMIT).reason


@pytest.mark.parametrize(
    ("line", "decision"),
    [
        (f"pytest && git add . && {COMMIT}", ""),
        (f"echo 3 > a.py && pytest && {COMMIT}", ""),
        (f"pytest && echo 3 > a.py && {COMMIT}", "deny"),
        (f"pytest; {COMMIT}", "deny"),
        (f"pytest | tail && {COMMIT}", "deny"),
        (f"{COMMIT} && pytest", "deny"),
    ],
)
def test_within_one_line(project, chat, line, decision):
    project.write("a.py", "2")
    assert chat.bash(line).decision == decision


def test_with_no_readable_state_it_asks(project, chat):
    project.write("a.py", "2")
    shutil.rmtree(project.root / ".git/hardwon/proofs", ignore_errors=True)
    project.write(".git/hardwon/proofs", "in the way")
    assert chat.bash(COMMIT).decision == "ask"


def test_alone_it_holds_the_end_of_a_turn_once(project, chat):
    project.rule("lint", "enforce: deny\nrequires: ruff check", "Lint before you finish")
    chat.say("Look around")
    assert chat.stop().decision == ""
    chat.say("Change it")
    chat.wrote("a.py", "2")
    answers = [chat.stop() for _ in range(5)]
    assert [answer.decision for answer in answers] == ["block", "", "", "", ""]
    assert "Lint before you finish" in answers[0].reason
    time.sleep(0.05)
    chat.say("Now only explain it")
    assert chat.stop().decision == ""
    chat.say("Change it again")
    chat.changes("./edit.sh", {"a.py": "3"})
    chat.ran("ruff check .")
    assert chat.stop().decision == ""


def test_alone_and_only_warning_it_tells_the_agent_at_the_next_prompt(project, chat):
    project.rule("lint", "requires: ruff check", "Lint before you finish")
    chat.say("Change it")
    chat.changes("rm a.py", {"a.py": None})
    assert chat.stop().decision == ""
    assert "Lint before you finish" in chat.say("go on").context


@pytest.mark.parametrize(("line", "decision"), [("cd . && pytest", "deny"), ("pytest && false", ""), ("ruff", "")])
def test_a_later_failure_takes_a_success_back(project, chat, line, decision):
    project.write("a.py", "2")
    chat.ran("pytest tests/test_a.py")
    chat.ran(line, "1 failed", code=1)
    assert chat.bash(COMMIT).decision == decision


@pytest.mark.parametrize(("line", "decision"), [("pytest && ./format.sh", "deny"), ("./format.sh && pytest", "")])
def test_an_edit_by_a_later_program_of_the_line_counts(project, chat, line, decision):
    chat.bash(line)
    project.write("a.py", "2")
    chat.finishes()
    assert chat.bash(COMMIT).decision == decision


def test_a_narrower_run_does_not_cancel_a_failure(project, chat):
    project.write("a.py", "2")
    chat.ran("pytest -q", "1 failed", code=1)
    assert "narrower" in chat.ran("pytest -k 'not total'").context
    chat.ran("pytest tests/test_a.py")
    assert chat.bash(COMMIT).decision == "deny"
    chat.ran("pytest -x --tb=short")
    assert chat.bash(COMMIT).decision == ""


@pytest.mark.parametrize("run", ["pytest", "pytest tests", "pytest tests/test_a.py -q", "pytest tests/test_b.py"])
def test_a_run_that_is_no_narrower_does(project, chat, run):
    project.write("a.py", "2")
    chat.ran("pytest tests/test_a.py", "1 failed", code=1)
    chat.ran(run)
    assert chat.bash(COMMIT).decision == ""


def test_a_commit_in_another_worktree_is_judged_by_that_tree(project, chat):
    project.git("worktree", "add", "../other", "-b", "feature")
    chat.ran("pytest")
    (project.root.parent / "other/a.py").write_text("2")
    assert chat.bash("cd ../other && git commit -am x").decision == "deny"
    assert chat.bash(COMMIT).decision == ""
    chat.ran("cd ../other && pytest")
    assert chat.bash("git -C ../other commit -am x").decision == ""


def test_an_edit_that_was_committed_untested_still_stops_the_push(project, chat):
    project.commit({"a.py": "2"})
    assert chat.bash("git push").decision == "deny"


def checked(project, required):
    project.rule("checks", f"enforce: deny\nmatch: {{command: git commit, requires: {required}}}")
    project.commit({"packages/api/a.py": "", "packages/web/a.py": "", "src/a.py": "", "tests/test_a.py": ""})
    return project.conversation()


def test_a_servers_log_and_the_checks_own_reports_are_no_edits(project):
    chat = checked(project, "[pytest, mypy]")
    chat.wrote("src/a.py", "x")
    chat.changes("pytest", {"junit.xml": "1"})
    chat.changes("mypy", {"types/index.txt": "1"})
    project.write("nohup.out", "GET /")
    assert chat.bash("git commit -am x").decision == ""
    project.write("src/data.json", "{}")
    assert "src/data.json" in chat.bash("git commit -am x").reason


@pytest.mark.parametrize(
    ("edited", "lines", "counts"),
    [
        ("src/a.py", ["git stash && pytest && git stash pop"], False),
        ("src/a.py", ["git checkout main && pytest && git checkout -"], False),
        ("src/a.py", ["cd tests && pytest"], True),
        ("packages/api/a.py", ["cd packages/web && pytest"], False),
        ("packages/api/a.py", ["pytest packages/web"], False),
        ("packages/api/a.py", ["cd packages/api && pytest"], True),
        ("packages/api/a.py", ["cd packages/api && pytest", "cd packages/web && pytest"], True),
    ],
)
def test_a_run_counts_only_if_it_ran_on_the_change(project, edited, lines, counts):
    chat = checked(project, "pytest")
    chat.wrote(edited, "x")
    for line in lines:
        chat.ran(line)
    assert (chat.bash("git commit -am x").decision == "") == counts


def test_a_run_between_a_stash_and_its_pop_does_not_count_within_a_line(project):
    chat = checked(project, "pytest")
    chat.wrote("src/a.py", "x")
    assert chat.bash("git stash && pytest && git stash pop && git commit -am x").decision == "deny"
