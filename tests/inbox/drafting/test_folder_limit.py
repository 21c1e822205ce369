import json

import pytest

from hardwon.base.rule import Rule
from hardwon.guard.examples import failing_examples, matches_example
from hardwon.inbox.drafting.draft import limit_to_folder
from hardwon.inbox.grammar import draft_rule
from hardwon.rules.fields import validate_fields


def write(path, content="x"):
    return {"path": path, "content": content}


@pytest.mark.parametrize(
    ("sentence", "stopped", "passed"),
    [
        ("Never use npm", ["cd apps/web && npm ci", {"command": "npm ci", "cwd": "apps/web/src"}], ["npm ci"]),
        ("Never edit `dist/`", [write("apps/web/dist/a"), write("apps/web/x/dist/a")], [write("dist/a")]),
        ("Never edit `src/gen/`", [write("apps/web/src/gen/a")], [write("src/gen/a"), write("apps/web/x/src/gen/a")]),
        ("Never edit `apps/web/out/`", [write("apps/web/out/a")], [write("apps/web/a")]),
        ("No `console.log`", [write("apps/web/a.ts", "console.log(1)")], [write("apps/api/a.ts", "console.log(1)")]),
        ("Never read .env files", [{"read": "apps/web/.env"}], [{"read": ".env"}, {"read": "apps/web/.env.example"}]),
        ("Don't create files in the root folder", [write("apps/web/a.md")], [write("a.md"), write("apps/web/src/a")]),
    ],
)
def test_a_rule_holds_only_in_its_folder(sentence, stopped, passed):
    rule = limit_to_folder(draft_rule(sentence), "apps/web")
    assert [one for one in stopped + passed if matches_example(rule, one)] == stopped
    assert rule.examples["match"] and failing_examples(rule) == []


def test_a_requirement_counts_the_folders_edits_wherever_the_commit_is_made():
    rule = limit_to_folder(draft_rule("Run pytest before committing"), "services/api")
    assert (rule.paths, rule.command, rule.match) == (["services/api/**/*.py"], ["git commit"], [])


def test_a_folders_name_is_no_glob():
    rule = limit_to_folder(draft_rule("Never edit `*.css`"), "app/[id]")
    assert matches_example(rule, write("app/[id]/a.css")) and not matches_example(rule, write("app/i/a.css"))


def test_advice_is_shown_in_the_folder():
    assert limit_to_folder(draft_rule("Never make assumptions, ask me first"), "web").fields.keys() >= {"scope"}
    assert limit_to_folder(draft_rule("Use type hints in Python"), "api").scope == ["api/**/*.py"]


def test_a_tool_has_no_folder():
    rule = Rule("a", "No fetching", "", validate_fields({"match": {"tool": "fetch"}}))
    assert (limit_to_folder(rule, "web"), limit_to_folder(rule, "")) == (None, rule)


def test_the_same_words_in_two_folders_are_two_rules(project):
    project.commit({f"{folder}/AGENTS.md": "- Never use npm.\n- Never edit `dist/`.\n" for folder in ("web", "api")})
    assert len(project.run("learn")["proposals"]) == 4


def propose_from_nested_file(project, fields):
    project.commit({"docs/AGENTS.md": "- Prose here should be formal, without contractions of any kind.\n"})
    project.run("learn")
    (item,) = project.run("learn", "--pending")["items"]
    project.write(
        "draft.md", f"---\nbecause: [item:{item['id']}]\nenforce: deny\n{fields}\n---\n# Write formal prose\n"
    )
    return json.loads(project.cli("--json", "propose", "--dry-run", "draft.md").stdout)["proposals"][0]


@pytest.mark.parametrize(
    ("fields", "outside"),
    [
        (
            "paths: docs/**\ncontent: isn't\nexamples: {match: [{path: docs/a.md, content: isn't}], pass: [OUTSIDE]}",
            {"path": "design/a.md", "content": "isn't"},
        ),
        (
            "command: vale --fix\nexamples: {match: [vale --fix], pass: [OUTSIDE]}",
            {"command": "vale --fix", "cwd": "design"},
        ),
    ],
)
def test_a_draft_may_show_that_it_passes_outside_the_folder(project, fields, outside):
    found = propose_from_nested_file(project, fields.replace("OUTSIDE", json.dumps(outside)))
    assert found["proof"]["problems"] == []
    assert found["draft"]["examples"]["pass"] == [outside]


def test_a_wrong_example_in_a_nested_files_draft_is_named(project):
    found = propose_from_nested_file(project, "command: vale --fix\nexamples: {match: [mdl .], pass: [vale .]}")
    (problem,) = found["proof"]["problems"]
    assert "mdl ." in problem


def test_review_does_not_show_a_nested_file_as_the_root_one(project):
    project.commit({f"{folder}/AGENTS.md": "- Never use npm.\n" for folder in ("examples", "packages/some-long-name")})
    project.run("learn")
    shown = project.cli("review").stdout
    assert " examples/AGENTS.md:1 " in shown and " …/some-long-name/AGENTS.md:1 " in shown
