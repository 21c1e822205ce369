import json

import pytest

from tests.project import Project


def decide(project, command):
    return project.run("check", "--command", command)["decision"]


@pytest.mark.parametrize(
    ("branch", "command", "decision"),
    [
        ("main", "git commit -m x", "deny"),
        ("release/1.2", "git commit -m x", "deny"),
        ("fix/main", "git commit -m x", "none"),
        ("main", "git checkout -b work && git commit -m x", "none"),
        ("main", "git checkout a.py && git commit -m x", "deny"),
        ("work", "git switch main && git commit -m x", "deny"),
    ],
)
def test_branches(project, branch, command, decision):
    project.rule("a", "enforce: deny\ncommand: git commit\nbranches: [main, release/*]")
    project.git("symbolic-ref", "HEAD", f"refs/heads/{branch}")
    assert decide(project, command) == decision


@pytest.mark.parametrize(
    ("command", "decision"),
    [
        ("RAILS_ENV=production rails db:drop", "deny"),
        ("RAILS_ENV=production rails about", "none"),
        ("rails db:drop", "none"),
        ("cat a | grep b", "warn"),
        ("hardwon check --command 'cat a | grep b'", "none"),
        ("hardwon check --command 'rails db:drop RAILS_ENV=production'", "none"),
    ],
)
def test_line_patterns_and_several_matchers(project, command, decision):
    project.rule("drop", "enforce: deny\ncommand: rails db:drop\nline: RAILS_ENV=production")
    project.rule("grep", r"line: '\|\s*grep'")
    assert decide(project, command) == decision


@pytest.mark.parametrize(
    ("branch", "command", "decision"),
    [
        ("work", "git push origin work:main", "deny"),
        ("main", "git push", "deny"),
        ("main", "git push -u origin HEAD", "deny"),
        ("main", "git push origin work", "none"),
        ("main", "git switch -c work && git push", "none"),
        ("work", "git push", "none"),
    ],
)
def test_a_push_need_not_name_its_branch(project, branch, command, decision):
    project.run("teach", "Never push to main", "--yes")
    project.git("symbolic-ref", "HEAD", f"refs/heads/{branch}")
    assert decide(project, command) == decision


def test_unless_exempts_only_its_own_command_and_wrappers_are_configurable(project):
    project.rule("a", "enforce: deny\ncommand: npm install\nunless: npm --dry-run")
    lines = ("npm install --dry-run", "npm install --dry-run && npm install", "mytimer npm install")
    assert [decide(project, line) for line in lines] == ["none", "deny", "none"]
    project.write(".hardwon/config.toml", "wrappers = ['mytimer']")
    assert decide(project, lines[2]) == "deny"


@pytest.mark.parametrize(
    ("command", "decision"),
    [
        ("npm install; if then (", "ask"),
        ("ls; if then (", "none"),
        ("echo " + "x" * 1_100_000, "ask"),
        ("echo " + "$(" * 300 + "x" + ")" * 300, "ask"),
        ("true | " * 5000 + "true", "ask"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_read_is_asked_about(project, command, decision):
    project.rule("a", "enforce: deny\ncommand: npm install")
    assert decide(project, command) == decision


def test_a_rule_for_other_agents_does_not_fire(project):
    project.rule("a", "enforce: deny\ncommand: npm\nagents: [Codex]")
    assert project.conversation().bash("npm i").decision == ""
    assert project.run("check", "--command", "npm i", "--agent", "codex")["decision"] == "deny"


def test_backtest_replays_commands_edits_and_workflow(project):
    chat = project.conversation()
    for command in ("npm install", "echo npm install", "sudo n'p'm install x", "git commit -m clean"):
        chat.ran(command)
    chat.writes("src/a.py", "print(1)")
    chat.finishes()
    for command in ("git commit -m untested", "pytest", "git commit -m tested"):
        chat.ran(command)
    project.rule("npm", "command: npm install")
    project.rule("print", "content: 'print\\('\nnew: true")
    project.rule("tests", "command: git commit\nrequires: pytest")
    texts = {
        slug: [one["text"] for one in project.run("backtest", slug)["samples"]] for slug in ("npm", "print", "tests")
    }
    assert sorted(texts.pop("npm")) == ["npm install", "sudo n'p'm install x"]
    assert texts == {"print": ["edit src/a.py"], "tests": ["git commit -m untested"]}
    assert [project.run("backtest")[key] for key in ("matched", "actions")] == [4, 8]


def test_a_projects_rule_overrules_a_personal_one_that_it_contradicts(project):
    project.run("teach", "use pnpm, not npm", "--global", "--yes")
    project.run("teach", "never use wget", "--global", "--yes")
    project.rule("npm", "enforce: deny\ncommand: pnpm", "Use npm, not pnpm")
    lines = ("npm i", "pnpm i", "wget x")
    assert [project.conversation().bash(line).decision for line in lines] == ["", "deny", "deny"]
    assert project.run("check", "--command", "npm i")["decision"] == "none"


def test_titles_that_only_seem_opposed_switch_no_personal_ban_off(project):
    project.run("teach", "Run the linter before the deploy", "--command", "make deploy", "--global", "--yes")
    project.rule("order", "", "Run the linter after the deploy")
    assert project.conversation().bash("make deploy").decision == "deny"


def personal(home, fields, title):
    Project(home).write(".config/hardwon/rules/mine.md", f"---\n{fields}\n---\n# {title}\n")


@pytest.mark.parametrize(
    ("fields", "title", "is_overruled"),
    [
        ("", "Run `npm install` after a pull", True),
        ("", "Always use npm", True),
        ("enforce: deny\ncommand: git commit\nrequires: npm test", "Test first", True),
        ("enforce: deny\ncommand: yarn\nexamples: {pass: [npm install]}", "Usa npm, no yarn", True),
        ("", "When npm fails, clear its cache", False),
        ("", "Never use npm", False),
        ("enforce: deny\ncommand: npm publish\nexamples: {pass: [npm install]}", "Leave npm releases to CI", False),
    ],
)
def test_a_personal_ban_yields_only_to_a_rule_that_needs_the_command(project, home, fields, title, is_overruled):
    personal(home, "enforce: deny\ncommand: npm", "No npm for me")
    project.rule("ours", fields, title)
    assert project.conversation().bash("npm install").decision == ("" if is_overruled else "deny")


@pytest.mark.parametrize(("level", "expected"), [("warn", "none"), ("deny", "deny")])
def test_a_personal_warning_yields_to_a_rule_with_opposite_examples(project, home, level, expected):
    tabs, spaces = ({"path": "a.go", "content": f"{indent}x"} for indent in ("\t", "    "))
    cases = {"match": [spaces], "pass": [tabs]}
    personal(home, f"enforce: {level}\ncontent: '^ +'\nexamples: {json.dumps(cases)}", "Indent with tabs")
    project.rule("ours", f"content: '^\\t'\nexamples: {json.dumps({'match': [tabs], 'pass': [spaces]})}", "Spaces")
    assert project.run("check", "--path", "b.go", "--content", "    x")["decision"] == expected
