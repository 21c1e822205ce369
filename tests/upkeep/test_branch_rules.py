import pytest

BASE = "enforce: deny\nmatch: [{command: npm install}, {paths: [gen/**, '!gen/a']}]"


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("deny", "ask", "falls from deny to ask"),
        ("npm install", "npm install --global", "`command` may match less"),
        ("npm install", "npm install, unless: npm install -D", "`unless` may match less"),
        ("npm install", "npm install, branches: main", "`branches` may match less"),
        ("'!gen/a'", "'!gen/a', '!gen/b'", "`paths` may match less"),
        ("{paths", "{when: delete, paths", "`when` may match less"),
        ("{command: npm install}, ", "", "an entry is gone"),
        ("match:", "agents: codex\nmatch:", "only for codex"),
        ("match:", "matches_:", "no matcher"),
        ("deny", "denny", "a.md:2"),
        ("npm install", "npm", None),
        ("npm install", "[npm install, yarn]", None),
        (", '!gen/a'", "", None),
        ("match:", "tags: x\nmatch:", None),
    ],
)
def test_a_branch_that_weakens_a_rule_is_told_from_one_that_does_not(project, old, new, reason):
    project.rule("a", BASE)
    project.commit()
    project.git("switch", "-c", "topic")
    project.rule("a", BASE.replace(old, new))
    project.commit()
    found = project.run("check", "--base", "main")["weakened"]
    assert [(one["rule"], reason in one["reasons"][0]) for one in found] == [("a", True)] * bool(reason)


def test_removed_and_archived_rules_are_named_but_not_renamed_ones(project):
    for slug in ("gone", "retired", "renamed"):
        project.rule(slug, f"enforce: deny\ncommand: {slug}")
    project.write("web/.hardwon/rules/nested.md", "# Advice")
    project.commit()
    project.git("switch", "-c", "topic")
    project.git("rm", ".hardwon/rules/gone.md", "web/.hardwon/rules/nested.md")
    project.git("mv", ".hardwon/rules/renamed.md", ".hardwon/rules/new-name.md")
    project.run("archive", "retired", "--reason", "x")
    project.commit()
    checked = project.run("check", "--base", "main", "--exit-code")
    assert [one["rule"] for one in checked["weakened"]] == ["gone", "retired", "nested"]
    assert "This branch removes rule:gone" in project.cli("check", "--base", "main").stdout
    assert (
        "::warning file=.hardwon/rules/gone.md" in project.cli("check", "--base", "main", "--format", "github").stdout
    )
