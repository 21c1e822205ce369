"""Monorepos and worktrees: a call is judged where it runs."""

import shlex
from pathlib import Path

import pytest

from hardwon.base.workspace import personal_rules_folder
from tests.project import Project


@pytest.fixture
def monorepo(project):
    project.rule("pnpm", "enforce: deny\ncommand: npm install")
    project.rule("generated", "enforce: deny\npaths: '**/gen/**'")
    project.write("packages/web/.hardwon/rules/jest.md", "---\nenforce: deny\ncommand: jest\n---\n# No jest")
    project.write(
        "packages/web/.hardwon/rules/log.md", "---\nenforce: deny\npaths: /src/*\ncontent: log\n---\n# No log"
    )
    project.commit({"packages/web/src/a.ts": ""})
    return project


def test_a_nested_workspace_adds_to_its_parents_rules(monorepo):
    chat = monorepo.conversation()
    chat.cwd = monorepo.root / "packages/web"
    assert [chat.bash(line).decision for line in ("npm install", "jest", "touch gen/a", "ls")] == ["deny"] * 3 + [""]
    assert monorepo.run("show", "pnpm")["saves"] == 1
    web = Project(chat.cwd)
    assert web.run("show", "jest")["saves"] == 1
    assert web.run("check", "--command", "npm install")["decision"] == "deny"


@pytest.mark.parametrize(
    ("line", "decision"),
    [
        ("jest packages/web", ""),
        ("cd packages/web && jest", "deny"),
        ("cd packages; cd web; jest", "deny"),
        ("echo log > packages/web/src/a.ts", "deny"),
        ("echo log > src/a.ts", ""),
    ],
)
def test_from_the_root_a_packages_rules_hold_within_it(monorepo, line, decision):
    assert monorepo.conversation().bash(line).decision == decision


def test_the_way_out_names_the_rules_workspace(monorepo):
    chat = monorepo.conversation()
    monorepo.run(*shlex.split(chat.bash("cd packages/web && jest").reason.rpartition(": hardwon ")[2]))
    assert chat.bash("cd packages/web && jest").decision == ""


def test_a_packages_rules_see_the_working_tree_and_staged_changes(monorepo):
    chat = monorepo.conversation()
    chat.say("Get to work")
    chat.changes("python -c 'edit()'", {"packages/web/src/a.ts": "log"})
    assert "No log" in chat.stop().reason
    monorepo.git("add", ".")
    assert monorepo.run("check", "--staged")["matches"][0]["path"] == "packages/web/src/a.ts"


def test_a_write_into_another_worktree(project):
    project.commit()
    project.git("worktree", "add", ".worktrees/a", "-b", "a")
    project.rule("generated", "enforce: deny\npaths: 'gen/**'")
    assert project.conversation().bash("echo x > .worktrees/a/gen/a").decision == "deny"


@pytest.mark.parametrize("rule", ["command: git push\nbranches: main", "command: git push *:main"])
def test_a_push_is_judged_on_the_branch_where_it_runs(project, rule):
    project.rule("push", f"enforce: deny\n{rule}")
    project.commit()
    project.git("worktree", "add", "../feature", "-b", "feature")
    chat = project.conversation()
    assert chat.bash("cd ../feature && git push").decision == ""
    chat.cwd = project.root.parent / "feature"
    assert chat.bash("git push").decision == ""
    assert chat.bash(f"git -C ../{project.root.name} push").decision == "deny"


def test_another_project_is_judged_by_its_own_rules(project):
    project.rule("pnpm", "enforce: deny\ncommand: npm install")
    other = Project.create(project.root.parent / "other")
    other.rule("yarn", "enforce: deny\ncommand: yarn")
    chat = project.conversation()
    lines = ("cd ../other && npm install", "cd ../other && yarn", "yarn; ls ../other/", "cd /tmp && npm install")
    assert [chat.bash(line).decision for line in lines] == ["", "deny", "", "deny"]


def test_an_overruled_personal_rule_gets_one_answer_everywhere_and_is_announced(project):
    folder = Path(personal_rules_folder())
    folder.mkdir(parents=True)
    (folder / "mine.md").write_text("---\ntype: NEVER\nenforce: deny\ncontent: lodash\n---\n# Never use lodash\n")
    project.rule("ours", title="Always use lodash")
    project.write("a.js", "lodash")
    project.git("add", "a.js")
    checks = [project.run("check", "--staged"), project.run("check", "--path", "b.js", "--content", "lodash")]
    assert [(one["decision"], one["overruled"][0]["rule"]) for one in checks] == [("none", "mine")] * 2
    chat = project.conversation()
    answers = [chat.writes("b.js", "lodash") for _ in range(2)]
    assert [(answer.decision, "rule:mine" in answer.notice) for answer in answers] == [("", True), ("", False)]
