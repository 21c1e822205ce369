import pytest

from tests.learning import rule_files, see, statuses

NEAR = ("Run database migrations before the integration tests", "Run migrations before integration tests in CI")


def candidates(project):
    return [pair["ids"] for pair in project.run("merge")["candidates"]]


def test_lessons_add_up_and_keep_both_histories(project):
    see(project, NEAR[0], times=1)
    see(project, NEAR[1], "--evidence", "the nightly run failed", times=2)
    project.run("lesson", "apply", "2")
    assert candidates(project) == [["lesson:1", "lesson:2"]]
    project.run("merge", "1", "2", "--dry-run")
    assert statuses(project) == ["active", "active"]
    assert [project.run("merge", "1", "2")["changed"] for _ in range(2)] == [True, False]
    kept = project.run("show", "lesson:1")
    assert (kept["seen"], kept["applied"], "nightly" in kept["evidence"]) == (3, 1, True)
    assert {one["target"] for one in project.run("history", "lesson:1")["entries"]} == {"lesson:1", "lesson:2"}
    assert (statuses(project), candidates(project)) == (["active", "merged"], [])
    assert see(project, NEAR[1], times=1) == project.run("lesson", "apply", "2")["id"] == "lesson:1"
    assert project.run("promote")["promoted_count"] == 1


def test_rules_stop_all_that_both_did(project):
    project.rule("a", "enforce: warn\ncommand: npm install\nexamples: {pass: [npm ci]}", "Never install with npm")
    project.rule("b", "enforce: deny\ncommand: npm ci", "Never install with npm in CI", "It ignores the lockfile.")
    project.run("loaded", "a", "b", "--agent=dev")
    assert candidates(project) == [["rule:a", "rule:b"]]
    project.run("merge", "a", "b")
    assert rule_files(project) == ["a"]
    assert [project.run("check", "--command", one)["decision"] for one in ("npm install", "npm ci")] == ["deny"] * 2
    kept = project.run("show", "a")
    assert (kept["loads"], "lockfile" in kept["body"]) == (2, True)
    assert not kept["fields"].get("examples")
    assert ("rule:b", "archived") in [(one["target"], one["event_type"]) for one in kept["history"]]


def test_advice_takes_the_others_matchers(project):
    project.rule("a", title="Keep npm away")
    project.rule("b", "enforce: deny\ncommand: npm\nunless: npm view")
    assert "with its `command` and `enforce`" in project.cli("merge", "a", "b").stdout
    assert [project.run("check", "--command", one)["decision"] for one in ("npm i", "npm view x")] == ["deny", "none"]


@pytest.mark.parametrize(
    "titles", [("Use pnpm, not npm", "Use npm, not pnpm"), ("Always deploy on Friday", "Never deploy on Friday")]
)
def test_opposites_are_never_candidates_and_never_merged(project, titles):
    for slug, title in zip("ab", titles, strict=True):
        see(project, title, times=1)
        project.rule(slug, title=title)
    assert candidates(project) == []
    assert [project.run("merge", *pair, code=1)["reason"] for pair in ("12", "ab")] == ["opposites"] * 2


@pytest.mark.parametrize("pair", ["aa", "a1", "a"])
def test_refuses_what_one_item_cannot_hold(project, pair):
    see(project, "Pin the base image", times=1)
    project.rule("a", "command: make")
    project.rule("b", "paths: gen/**")
    assert not project.run("merge", *pair, code=1)["ok"]
    assert (rule_files(project), statuses(project)) == (["a", "b"], ["active"])


@pytest.mark.parametrize(
    ("first", "second", "match"),
    [
        ("command: npm", "match: {when: read, paths: a}", [{"command": ["npm"]}, {"when": ["read"], "paths": ["a"]}]),
        ("match: [{tool: x}, {paths: a}]", "paths: b", [{"tool": ["x"]}, {"paths": ["a", "b"]}]),
        ("match: {paths: [a, '!b']}", "paths: b", [{"paths": ["a", "!b"]}, {"paths": ["b"]}]),
        ("command: make", "paths: b", [{"command": ["make"]}, {"paths": ["b"]}]),
        ("tags: advice", "match: {tool: x}", [{"tool": ["x"]}]),
    ],
)
def test_rules_with_entries_merge_into_one_that_has_them_all(project, first, second, match):
    file = project.rule("a", f"# why\n{first}", "Keep to the tools")
    project.rule("b", second, "Mind the files")
    assert "match" in project.run("merge", "rule:a", "rule:b")["changed_fields"]
    assert project.run("show", "a")["fields"]["match"] == match
    assert "# why" in file.read_text()
