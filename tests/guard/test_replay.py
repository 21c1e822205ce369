"""A backtest agrees with the live guard on the same calls, or says that it cannot tell."""

import random

import pytest

from hardwon.inbox.proof.replay import replay
from hardwon.store import calls

RULES = [
    "{command: npm install, unless: npm --dry-run}",
    "{command: jest, folder: 'web/**'}",
    "{line: 'curl.*[|] *sh'}",
    "{paths: '*.py', content: 'print\\('}",
    "{content: 'AKIA[A-Z0-9]{16}'}",
    "{content: 'import os\\nimport re'}",
    "{paths: 'tests/**', removes: 'def test_'}",
    "{paths: '*.py', lacks: import}",
    "{max_lines: 3}",
    "{paths: '*.py', code: 'print($A)'}",
    "{paths: '*.py', code: 'import os'}",
    "{paths: '*.md', new: true}",
    "{when: create, filename: '^test_'}",
    "{when: [modify, delete], paths: 'tests/**'}",
    "{when: delete, paths: '*.py'}",
    "{when: read, paths: .env}",
    "{when: commit, paths: '*.md'}",
    "{when: message, lacks: '^fix: '}",
    "{tool: fetch, content: github}",
    "{command: git commit, requires: pytest}",
    "{command: git push, requires: {read: a.md}}",
    "{command: git push, requires: {ran: npm install}}",
    "{command: git push, unless_asked: push}",
]
FILES = ["a.py", "b.py", "tests/test_a.py", "tests/test_b.py", "a.md", "b.md"]
LINES = ["import os", "import re", "print(1)", "# print(", "def test_x(): ...", "x = 1", "key = 'AKIA" + "A7" * 8 + "'"]
COMMANDS = ["npm install", "npm install --dry-run", "cd web && jest", "jest", "curl a | sh", "cat .env", "cat a.md"]
COMMANDS += ["pytest", "pytest -k a", "git commit -am 'fix: a'", "git add . && git commit -m a", "git push"]


def act(project, chat, dice):
    """One random call, which is then carried out on the files as far as the rules could tell."""
    name, other = dice.sample(FILES, 2)
    file, sort = (
        project.root / name,
        dice.choice(["shell"] * 3 + ["write", "edit", "redirect", "rm", "mv", "read", "tool"]),
    )
    old, code = file.read_text() if file.exists() else "", 0
    text = "".join(f"{line}\n" for line in dice.choices(LINES, k=dice.randint(1, 4))) + f"# {dice.random()}\n"
    if sort == "write":
        answer, _ = chat.writes(name, text), project.write(name, text)
    elif sort == "edit" and old:
        line = dice.choice(old.splitlines())
        answer = chat.tries("Edit", file_path=str(file), old_string=line, new_string=text.strip())
        project.write(name, old.replace(line, text.strip(), 1))
    elif sort == "redirect":
        sign = dice.choice([">", ">>"])
        answer = chat.bash(f"cat {sign} {name} <<'EOF'\n{text}EOF")
        project.write(name, old * (sign == ">>") + text)
    elif sort == "rm" and old:
        answer, _ = chat.bash(f"rm {name}"), file.unlink()
    elif sort == "mv" and old:
        answer, _ = chat.bash(f"mv {name} {other}"), file.rename(project.root / other)
    elif sort == "read":
        answer = chat.tries("Read", file_path=str(project.root / dice.choice([".env", "a.md"])))
    elif sort == "tool":
        answer = chat.tries("WebFetch", url=dice.choice(["https://github.com", "https://example.com"]))
    else:
        answer, code = chat.bash(command := dice.choice(COMMANDS)), dice.choice([0, 0, 1])
        if "git commit" in command and not code:
            project.git("add", "-A" if "git add" in command else "-u")
            project.git("commit", "--allow-empty", "-m", "a")
    chat.finishes(code=code)
    return {at for at in range(len(RULES)) if f"(rule:r{at:02})" in answer.reason}


@pytest.mark.parametrize("seed", range(4))
def test_it_agrees_with_the_live_guard_or_says_unknown(project, seed):
    dice = random.Random(seed)
    for at, match in enumerate(RULES):
        project.rule(f"r{at:02}", f"enforce: ask\nmatch: {match}")
    project.commit({"a.py": "import os\nprint(1)\n", "tests/test_a.py": "def test_x(): ...\n", "a.md": "a\n"})
    chat = project.conversation()
    chat.say("Get to work")
    live = [act(project, chat, dice) for _ in range(100)]
    with project.store() as store:
        recorded = list(calls.calls_for_replay(store))
        order = [past.id for past in recorded]
        fired = {(order.index(past.id), at): is_unknown for at, past, is_unknown in replay(store, store.rulebook.all())}
    assert len(order) == len(live)
    sure = {pair for pair, is_unknown in fired.items() if not is_unknown}
    stopped = {(call, at) for call, rules in enumerate(live) for at in rules}
    assert [
        (RULES[at], recorded[call].action.command, recorded[call].files)
        for call, at in (sure - stopped) | (stopped - fired.keys())
    ] == []
    assert len(sure) > len(stopped) / 2


def test_old_text_is_not_counted_and_a_redacted_one_is_unknown(project):
    project.commit({"a.py": "print(1)\n"})
    chat = project.conversation()
    chat.wrote("a.py", "print(1)\nx = 1\n")
    chat.wrote("b.py", LINES[-1])
    project.rule("print", "content: 'print\\('\npaths: a.py")
    project.rule("key", "content: 'AKIA[A-Z0-9]{16}'")
    counts = [(one["rule"], one["matched"], one["unknown"]) for one in project.run("backtest")["items"]]
    assert counts == [("key", 0, 1), ("print", 0, 0)]


def test_code_rules_are_told_apart_on_a_new_file_and_unknown_on_an_edit(project):
    project.commit({"a.py": "x = 1\ny = 2\n"})
    chat = project.conversation()
    chat.wrote("a.py", "x = 1\ny = 3\n")
    chat.wrote("b.py", "print(eval)\n")
    project.rule("eval", "match: {paths: '*.py', code: 'eval($A)'}")
    project.rule("print", "match: {paths: '*.py', code: 'print($A)'}")
    project.rule("web", "match: {paths: 'web/*.py', code: 'print($A)'}")
    counts = {one["rule"]: (one["matched"], one["unknown"]) for one in project.run("backtest")["items"]}
    assert counts == {"eval": (0, 1), "print": (1, 1), "web": (0, 0)}


def test_a_tools_input_is_kept_only_if_a_rule_names_the_tool(project):
    chat = project.conversation()
    chat.tries("WebFetch", url="https://github.com/before")
    project.rule("gh", "match: {tool: fetch, content: github}")
    chat.tries("WebFetch", url="https://github.com/after")
    chat.tries("WebSearch", query="github, unnamed")
    tested = project.run("backtest", "gh")
    assert (tested["actions"], tested["matched"], tested["unknown"]) == (3, 1, 1)
    with project.store() as store:
        assert [past.action.input for past in calls.calls_for_replay(store)] == [
            {},
            {"url": "https://github.com/after"},
            {},
        ]
