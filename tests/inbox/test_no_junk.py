"""Text that must not become a wrong rule, and text that must not be lost."""

import pytest

from tests.inbox.drafting.drafts import problems, propose, rule_file


def learned(project, text, name="AGENTS.md"):
    """The proposals and the texts of the items."""
    project.commit({name: text})
    return project.run("learn")["proposals"], [one["text"] for one in project.run("learn", "--pending")["items"]]


def stops(project, *call):
    return project.run("check", *call)["decision"] != "none"


def accept_all(project):
    ids = [one["id"] for one in project.run("review")["proposals"]]
    if ids:
        project.run("review", *(word for one in ids for word in ("--accept", one)))


@pytest.mark.parametrize(
    "line",
    [
        "`play()` returns a Promise. Never `await` it without error handling:",
        "`fetch()` can hang. Don't `await` it without a timeout.",
        "`getUser()` may return null. Never `return` it without a check:",
        "Never `await` this without a try block:",
        "Never use `eval` without sandboxing:",
        "`load()` is slow. Never `import` it at the top level.",
        "Do not use `useEffect` like this:",
    ],
)
def test_a_ban_on_one_use_of_a_word_is_an_item(project, line):
    proposals, items = learned(project, f"{line}\n\n```js\nawait video.play()\n```\n")
    assert (proposals, [item.startswith(line) for item in items]) == ([], [True])


@pytest.mark.parametrize(
    "line",
    [
        "Never edit generated files: `api/schema.json`, `docs/api.md`",
        "Do not modify the lock files: `api/schema.json` and `docs/api.md`.",
        "Never edit generated files - `api/schema.json`, `docs/api.md`",
        "Never edit generated files (`api/schema.json`, `docs/api.md`)",
        "Never edit the tests: `api/schema.json`, `docs/api.md`",
    ],
)
def test_files_that_a_ban_lists_are_guarded_or_it_is_an_item(project, line):
    project.commit({"api/schema.json": "{}", "docs/api.md": "x"})
    proposals, items = learned(project, line)
    accept_all(project)
    guarded = [stops(project, "--path", name, "--content", "y") for name in ("api/schema.json", "docs/api.md")]
    assert guarded == [True, True] if proposals else items == [line]


@pytest.mark.parametrize(
    ("line", "call"),
    [
        ("Only cut releases when asked. Always pass `--generate-notes`", "gh release create v1 --generate-notes"),
        ("Never run `gh release create` unless asked. Always pass `--draft`.", "gh release create v1 --draft"),
        ("Only run `npm publish` when asked. Use `--provenance`.", "npm publish --provenance"),
        ("Ask before `git push`. Always pass `--force-with-lease`.", "git push --force-with-lease"),
    ],
)
def test_a_flag_in_the_next_sentence_is_no_exemption(project, line, call):
    proposals, items = learned(project, line)
    accept_all(project)
    assert stops(project, "--command", call) if proposals else items == [line]


@pytest.mark.parametrize(
    "line",
    [
        "The worker is a single script (no `containers`, no cron).",
        "- `apps/api`: a small HTTP service (no `docker`, no queue)",
        "Storage is plain files (never `sqlite`) that live in `data/`.",
        "`run()` starts the worker (no `containers`, no cron) in `src/`.",
        "A static site (not `webpack`, just HTML).",
    ],
)
def test_an_aside_in_a_description_bans_nothing(project, line):
    assert learned(project, line)[0] == []


@pytest.mark.parametrize("name", ["guide/agents.md", "docs/claude.md", "site/content/Agents.md"])
def test_a_page_of_the_manual_is_no_instruction_file(project, name):
    assert learned(project, "Never use `eval`.\n\nAlways name your agent.\n", name) == ([], [])


@pytest.mark.parametrize("name", ["AGENTS.md", ".claude/rules/release.md", ".claude/rules/team/release.md"])
@pytest.mark.parametrize("lead_in", ["Changes to `packages/` need a changeset:", "A new route takes two steps:"])
def test_a_line_that_leads_to_code_is_an_item_with_the_code(project, name, lead_in):
    assert learned(project, f"{lead_in}\n\n```sh\npnpm changeset\n```\n", name) == (
        [],
        [f"{lead_in}\n```\npnpm changeset\n```"],
    )


@pytest.mark.parametrize("name", [".cursor/rules/a.mdc", ".github/instructions/a.instructions.md", "agents.md"])
def test_each_clients_rule_files_are_found(project, name):
    assert learned(project, "Keep functions short.\n", name)[1] == ["Keep functions short."]


@pytest.mark.parametrize(
    "message",
    [
        "For this PR only, never touch the docs folder",
        "Just this once, don't run `make lint`",
        "Don't edit `docs/` for now",
        "Make the CLI always print errors to stderr",
        "The parser should never use `eval`, change it so it doesn't",
        "Option 1 doesn't work",
    ],
)
def test_what_concerns_one_task_is_not_proposed(project, message):
    chat = project.conversation()
    chat.ran("git status")
    chat.say(message)
    assert project.run("review")["proposals"] == []


def test_a_question_is_not_taught(project):
    assert project.run("teach", "Should we use pnpm?", "--yes", code=1)["reason"] == "bad_sentence"


def test_plain_dated_notes_are_items(project):
    project.write(".learnings/2026-03-01.md", "# 1 March\n\n- The staging database must be seeded before e2e tests.\n")
    assert "migrate" not in project.cli("init").stdout
    project.run("learn")
    assert ["seeded" in one["text"] for one in project.run("learn", "--pending")["items"]] == [True]


def test_a_required_step_does_not_cover_a_ban(project):
    project.rule("lint", "enforce: deny\nmatch: {when: finish, paths: '*.py', requires: ruff}")
    examples = "examples: {match: [{path: a.py, content: 'eval(x)'}], pass: [{path: a.py, content: 'x'}]}"
    text = rule_file(f"enforce: deny\nmatch: {{paths: '*.py', content: 'eval\\('}}\n{examples}", "Never use eval")
    assert "already" not in project.cli("propose", "-", stdin=text).stdout


def test_two_flags_of_one_command_can_both_be_required(project):
    for flag in ("--draft", "--generate-notes"):
        match = f"match: {{command: gh release create, unless: gh release create {flag}}}"
        examples = f"examples: {{match: [gh release create v1], pass: [gh release create v1 {flag}]}}"
        title = f"Always run `gh release create {flag}`"
        assert propose(project, rule_file(f"enforce: deny\n{match}\n{examples}", title))["proof"]["conflicts"] == []
    accept_all(project)
    flags = ["--draft", "--generate-notes", "--draft --generate-notes"]
    assert [stops(project, "--command", f"gh release create v1 {one}") for one in flags] == [True, True, False]


def test_an_example_can_name_its_branch(project):
    text = rule_file("enforce: deny\ncommand: git push\nbranches: docs\nexamples: {match: [git push], pass: [OTHER]}")
    assert "branch: NAME" in problems(project, text.replace("OTHER", "git push origin main"))
    assert propose(project, text.replace("OTHER", "{command: git push, branch: main}"))["status"] == "queued"


@pytest.mark.parametrize(
    "message",
    [
        "I changed my mind about mock.patch",
        "I told you never to use mock.patch, but I changed my mind",
        "That's fine now, drop that rule",
        "mock.patch is fine now, ignore the rule",
        "Forget the rule about mock.patch",
        "We no longer need the mock.patch rule",
        "Actually, mock.patch is OK again. You can use it from now on",
        "Remove the rule that bans mock.patch",
    ],
)
def test_a_change_of_mind_is_no_violation(project, message):
    project.rule("no-patch", "enforce: deny\ncontent: 'mock\\.patch'", "Never use mock.patch")
    chat = project.conversation()
    assert chat.writes("test_a.py", "mock.patch('a')").decision == "deny"
    told = chat.say(message).context
    assert ("--amend no-patch" in told, "archive no-patch" in told, "not followed" in told) == (True, True, False)
    assert project.run("review")["proposals"] == []
    assert project.run("show", "no-patch")["violations"] == 0


@pytest.mark.parametrize(
    "message",
    ["I told you not to use mock.patch", "You ignored the rule about mock.patch", "Don't forget the mock.patch rule"],
)
def test_a_complaint_is_no_change_of_mind(project, message):
    project.rule("no-patch", "enforce: warn\ncontent: 'mock\\.patch'", "Never use mock.patch")
    chat = project.conversation()
    chat.writes("test_a.py", "mock.patch('a')")
    assert "archive" not in chat.say(message).context


@pytest.mark.parametrize(
    "line",
    [
        "Use grep only when you need exhaustive literal matches or quick confirmation of a name.",
        "A `page.html` next to a `page.md` is generated; never edit it.",
        "Never edit those `.d.ts` files directly.",
    ],
)
def test_a_line_that_holds_only_in_some_cases_is_not_proposed_for_all(project, line):
    project.commit({"AGENTS.md": f"- {line}\n"})
    assert project.run("learn")["proposals"] == []


def test_a_title_names_what_its_pronoun_meant(project):
    for sentence in ("`dist/` is generated. Do not edit it.", "Never edit `.min.js` files:"):
        project.run("teach", sentence, "--yes")
    with project.store() as store:
        found = {rule.title: rule.values("paths") for rule in store.rulebook.all()}
    assert found == {"Do not edit `dist/`": ["dist/"], "Never edit `.min.js` files": ["*.min.js"]}
