"""What a limit, the deadline or a fault keeps the guard from judging is judged all the same, or said."""

import pytest

from hardwon.guard.matchers import content
from hardwon.hook import context
from hardwon.store import faults

CODE = "enforce: deny\nmatch: {paths: '*.py', code: eval($A)}"


def test_cheap_rules_go_first_and_a_late_one_asks(project, monkeypatch):
    project.rule("a-code", CODE)
    project.rule("z-path", "enforce: deny\npaths: gen/**")
    monkeypatch.setattr(context, "JUDGING_SECONDS", -1)
    answer = project.conversation().writes("a.py", "eval(x)")
    assert (answer.decision, "Time ran out" in answer.reason, "a-code" in answer.reason) == ("ask", True, True)


def test_a_fault_in_one_rule_costs_that_rule_alone(project, monkeypatch):
    project.rule("a", "enforce: deny\nmatch: {when: commit, content: x}")
    project.rule("b", "enforce: deny\ncommand: git commit --no-verify")
    project.write("a.txt", "x")

    def fail(*_):
        raise MemoryError

    monkeypatch.setattr(content, "matches_target", fail)
    monkeypatch.setattr(faults, "log", lambda *_: None)
    answer = project.conversation().bash("git add . && git commit --no-verify -m x")
    assert (answer.decision, "not checked against rule:a" in answer.notice) == ("deny", True)


def test_of_a_binary_file_only_the_start_is_read(project):
    project.rule("a", "enforce: deny\nmatch: {when: commit, content: KEY}")
    (project.root / "a.bin").write_bytes(b"\0" * 9_000_000)
    project.commit()
    (project.root / "a.bin").write_bytes(b"\0" * 9_000_000 + b"KEY")
    assert project.conversation().bash("git commit -am x").printed == {}


@pytest.mark.parametrize("is_dirty", [True, False])
def test_a_breach_among_very_many_files_is_found(project, is_dirty):
    project.rule("a", "enforce: deny\ncontent: TODO")
    names = [f"src/m{n:04}.py" for n in range(1200)]
    project.commit(dict.fromkeys(names, "x\n"))
    for name in names if is_dirty else ():
        project.write(name, "TODO\n")
    chat = project.conversation()
    chat.changes("./format.sh", dict.fromkeys(names, "TODO\n" * is_dirty + "y\n") | {names[-1]: "TODO\nTODO\n"})
    assert f"in: {names[-1]}:" in chat.stop().reason


def test_a_file_that_is_too_large_to_parse_is_said_once(project):
    project.rule("a", CODE)
    chat, text = project.conversation(), "x = 1\n" * 100_000 + "eval(x)\n"
    assert ["a.py was not checked against rule:a" in chat.writes("a.py", text).notice for _ in range(2)] == [
        True,
        False,
    ]
    project.write("a.py", text)
    project.git("add", ".")
    assert project.run("check", "--staged")["unjudged"][0]["path"] == "a.py"


@pytest.mark.parametrize("word", ["{a,b}" * 10, "f{1..1024}"])
def test_a_brace_expansion_past_the_limit_asks(project, word):
    project.rule("a", "enforce: deny\ncommand: rm ... f500")
    assert project.conversation().bash(f"rm {word}").decision == "ask"


@pytest.mark.parametrize(
    ("test", "message", "decision", "is_said"),
    [
        ("content: WIP", "WIP $(date)", "deny", False),
        ("content: date", "Backup of $(date)", "", True),
        (r"lacks: '\Afix: '", "Backup of $(date)", "deny", False),
        (r"lacks: '\Afix: '", "fix: backup of $(date)", "", False),
        (r"lacks: '\Afix: '", "$(make-title)", "", True),
    ],
)
def test_a_computed_message_is_judged_as_far_as_it_is_written(project, test, message, decision, is_said):
    project.rule("a", f"enforce: deny\nmatch: {{when: message, {test}}}")
    answer = project.conversation().bash(f'git commit -m "{message}"')
    assert (answer.decision, "computes part" in answer.notice) == (decision, is_said)


def test_an_allowance_that_cannot_be_read_lifts_nothing(project):
    project.rule("no-npm", "enforce: deny\ncommand: npm")
    assert project.conversation().bash("npm i").decision == "deny"
    before = set((project.root / ".git/hardwon").rglob("*"))
    project.run("allow", "no-npm")
    (allowance,) = [one for one in (project.root / ".git/hardwon").rglob("allow*/*") if one not in before]
    allowance.write_text("{}\n")
    assert project.conversation().bash("npm i").decision == "deny"
