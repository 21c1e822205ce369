"""A rule on commits judges what the commit would take in, and nothing else."""

import pytest


@pytest.fixture
def project(project):
    """`bad.py` breaks the rule in the working tree, and `good.py` is changed too."""
    project.rule("no-todo", "enforce: deny\nmatch: {when: commit, paths: '*.py', content: TODO}")
    project.commit({"bad.py": "a = 1\n", "good.py": "b = 1\n", "sub/c.txt": "c\n"})
    project.write("bad.py", "a = 1  # TODO\n")
    project.write("good.py", "b = 2\n")
    return project


@pytest.mark.parametrize(
    ("staged", "line", "decision"),
    [
        ("", "git commit -m x bad.py", "deny"),
        ("bad.py", "git commit -m x good.py", ""),
        ("bad.py", "git commit -m x --include good.py", "deny"),
        ("bad.py", "git rm --cached bad.py && git commit -m x", ""),
        ("bad.py", "git rm --cached --dry-run bad.py && git commit -m x", "deny"),
        ("", "git add good.py && git commit -m x && git add bad.py && git commit -m y", "deny"),
        ("", "cd sub && git add :/ && git commit -m x", "deny"),
        ("", "cd sub && git add . && git commit -m x", ""),
    ],
)
def test_what_a_line_commits(project, staged, line, decision):
    if staged:
        project.git("add", staged)
    assert project.conversation().bash(line).decision == decision


def test_the_staged_text_counts_and_not_the_working_trees(project):
    project.git("add", "bad.py")
    project.write("bad.py", "a = 2\n")
    assert [project.conversation().bash(f"git commit {flag} x").decision for flag in ("-m", "-am")] == ["deny", ""]


def test_a_message_that_cannot_be_read_is_not_passed_in_silence(project):
    project.rule("message", "enforce: deny\nmatch: {when: message, content: WIP}")
    project.write("message.txt", "WIP\n")
    assert project.conversation().bash("git commit -F message.txt").decision == "deny"
    assert "rule:message" in project.conversation().bash("./describe | git commit -F -").notice


def test_code_rules_find_one_breach_among_many_files(project):
    project.rule("no-eval", "enforce: deny\nmatch: {when: commit, paths: '*.py', code: eval($A)}")
    project.commit({f"many/{number}.py": "eval(old)\n" for number in range(60)})
    for number in range(60):
        project.write(f"many/{number}.py", "eval(old)\nevaluate(new)\n")
    assert project.conversation().bash("git commit -am x").decision == ""
    project.write("many/31.py", "eval(old)\neval(new)\n")
    reason = project.conversation().bash("git commit -am x").reason
    assert ("many/31.py" in reason, "many/30.py" in reason) == (True, False)
