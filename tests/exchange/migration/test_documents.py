import pytest

from tests.exchange import state


@pytest.mark.parametrize(
    ("fields", "scope", "load"),
    [
        ("globs: **/*\nalwaysApply: false", ["**/*"], "relevant"),
        ("globs:\nalwaysApply: true", [], "always"),
        ("globs: *.{ts,tsx}, docs/**", ["*.{ts,tsx}", "docs/**"], "relevant"),
        ("globs: [*.py, 'a/**']", ["*.py", "a/**"], "relevant"),
        ("Globs:\n  - **/*.go\ndescription: Use when: reviewing", ["**/*.go"], "relevant"),
    ],
)
def test_cursors_front_matter_need_not_be_yaml(project, fields, scope, load):
    text = f"\ufeff---\n{fields}\n---\n\n# Name errors\n\nSay what failed.\n"
    project.write(".cursor/rules/errors.mdc", text.replace("\n", "\r\n"))
    assert project.run("migrate")["skipped"] == []
    rule = state.rules(project)["errors"]
    assert (rule.title, rule.body, rule.scope, rule.load) == ("Name errors", "Say what failed.", scope, load)


def test_claudes_paths_are_a_scope_and_stop_no_edit(project):
    project.write(".claude/rules/api/errors.md", "---\npaths:\n  - src/api/**\n---\n# Return problem details\n")
    project.write(".claude/rules/tone.md", "- Be brief\n- Be exact\n")
    project.run("migrate", "--yes")
    assert "Be brief" not in project.conversation().start().context  # Claude Code still loads the file itself
    (project.root / ".claude/rules/tone.md").unlink()
    assert "- Be brief\n- Be exact" in project.conversation().start().context
    assert project.run("context", "--path", "src/api/a.py")["rules"] == ["api/errors", "tone"]
    assert project.run("check", "--path", "src/api/a.py")["decision"] == "none"


def test_what_is_left_out_is_named(project):
    project.write(".cursor/rules/empty.mdc", "---\nalwaysApply: true\n---\n")
    project.write(".cursor/rules/notes.txt", "Words")
    project.write(
        ".cursor/rules/review.mdc", "---\nname: Code review\ndescription: For reviews\n---\n@docs/review.md\n"
    )
    project.write(".cursor/rules/torn.mdc", "---\nglobs: a\n")
    project.write(".claude/hookify.blank.local.md", "")
    done = project.run("migrate")
    named = ["empty.mdc", "notes.txt", "review.mdc", "torn.mdc", "hookify.blank.local.md"]
    assert [file.rpartition("/")[2] for file, _ in state.places(done)] == named
    assert state.rules(project)["review"].title == "Code review"


@pytest.mark.parametrize(("link", "target"), [("shared.md", "diary.md"), ("shared", "")])
def test_a_link_out_of_the_project_is_followed_only_when_named(project, home, link, target):
    (home / "diary.md").write_text("# Private")
    project.write(".claude/rules/README.md", "")
    (project.root / ".claude/rules" / link).symlink_to(home / target)
    done = project.run("migrate")
    assert (done["rules"], state.places(done)) == ([], [(f".claude/rules/{link}", None)])
    assert project.run("migrate", f".claude/rules/{link}")["counts"]["rules"] == 1


def test_a_teammates_clone_takes_no_rule_twice(project, other):
    for clone in (project, other):
        clone.write(".cursor/rules/tone.mdc", "Be brief")
    other.run("migrate")
    project.write(".hardwon/rules/renamed.md", (other.root / ".hardwon/rules/tone.md").read_text())
    assert project.run("migrate")["rules"] == []


def test_a_project_with_nothing_to_take_says_so(project):
    project.write("rules.json", '["Ours, for another purpose"]')
    assert project.run("migrate", code=1)["reason"] == "nothing_to_migrate"
    assert project.run("migrate", "missing", code=1)["reason"] == "not_found"
