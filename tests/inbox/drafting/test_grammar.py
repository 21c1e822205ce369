import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evals.drafting import DATA, judge
from hardwon.base.errors import BadInput
from hardwon.base.tool_call import FileChange, ToolCall
from hardwon.guard.examples import failing_examples
from hardwon.inbox.grammar import MAX_SENTENCE, draft_rule, rule_type
from hardwon.rules.fields import validate_fields

CASES = [
    json.loads(line) for file in sorted(DATA.glob("teach*.jsonl")) for line in file.read_text("utf-8").splitlines()
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["sentence"])
def test_a_draft_stops_what_its_sentence_bans_and_nothing_else(case):
    assert judge(case) is None
    assert failing_examples(draft_rule(case["sentence"])) == []


@pytest.mark.parametrize(
    ("sentence", "title", "body"),
    [
        ("use pnpm, not npm.", "Use pnpm, not npm", ""),
        ("ugh, from now on please never use npm because it is slow", "Never use npm", "Because it is slow."),
        ("Do not edit `gen/`; run `make codegen`.", "Do not edit `gen/`", "Run `make codegen`."),
        ("This is a pnpm repo. don't use npm, it breaks CI", "Don't use npm", "This is a pnpm repo. It breaks CI."),
        ("- **NEVER** edit `docs/**`", "NEVER edit `docs/**`", ""),
        ("npm is banned", "npm is banned", ""),
        ("note the ticket number in each PR", "Note the ticket number in each PR", ""),
        ("por favor, no uses npm", "No uses npm", ""),
        ("请不要用 npm，用 pnpm。", "不要用 npm，用 pnpm", ""),
    ],
)
def test_the_title_gives_the_order_and_the_body_the_rest(sentence, title, body):
    rule = draft_rule(sentence)
    assert (rule.title, rule.body) == (title, body)


@pytest.mark.parametrize(
    ("sentence", "kind", "enforce"),
    [
        ("never use yarn", "NEVER", "deny"),
        ("Use pnpm, not npm", "NEVER", "deny"),
        ("prefer rg over grep", "PREFER", "warn"),
        ("try not to use `any`", "PREFER", "warn"),
        ("never push without asking me", "NEVER", "ask"),
        ("always run pytest before committing", "MUST", "deny"),
        ("write commit messages in English", "MUST", "remind"),
        ("Verify the backup first", "CHECK", None),
        ("Don't forget to bump the version", "MUST", None),
        ("Evita las funciones largas", "NEVER", None),
    ],
)
def test_type_and_enforcement_follow_the_wording(sentence, kind, enforce):
    rule = draft_rule(sentence)
    assert (rule.type, rule_type(sentence), rule.fields.get("enforce")) == (kind, kind, enforce)


@pytest.mark.parametrize(
    ("sentence", "shown"),
    [
        ("Never make assumptions, ask me first", {"load": "always"}),
        ("Use type hints in Python", {"scope": ["*.py"]}),
        ("Handlers in `api/routes/` must validate their input", {"scope": ["api/routes/"]}),
        ("When working with json, never use grep, use jq", {"triggers": ["grep", "jq"]}),
        ("Keep functions small", {}),
    ],
)
def test_advice_says_when_it_matters(sentence, shown):
    rule = draft_rule(sentence)
    assert rule.is_advice
    assert {name: rule.fields[name] for name in ("load", "scope", "triggers") if name in rule.fields} == shown


@pytest.mark.parametrize(
    ("sentence", "action", "title", "matchers"),
    [
        ("don't run that", ToolCall("cd web && npm run dev | tail"), "Don't run `npm run dev`", ["npm run dev"]),
        (
            "never do that again",
            ToolCall("git push -f origin x"),
            "Never do `git push -f`",
            ["git push -f|--force", "git push ... +*"],
        ),
        (
            "never edit that file",
            ToolCall(changes=[FileChange("/p/gen/a.py")], cwd="/p"),
            "Never edit `gen/a.py`",
            ["gen/a.py"],
        ),
        ("use `uv run pytest`", ToolCall("pytest -x"), "Use `uv run pytest`", ["pytest"]),
        ("run the tests before you push", ToolCall("uv run pytest -q"), "Run the tests before you push", ["pytest"]),
        ("don't run that", ToolCall("npm ci && npm run build"), "Don't run that", []),
        ("don't do that", ToolCall("rm notes.txt"), "Don't do that", []),
        ("use pnpm here", ToolCall("git status"), "Use pnpm here", []),
    ],
)
def test_the_last_call_says_what_was_meant_if_it_leaves_no_doubt(sentence, action, title, matchers):
    rule = draft_rule(sentence, [action])
    assert (rule.title, rule.requires or rule.command or rule.paths) == (title, matchers)


def test_a_requirement_counts_only_the_files_that_its_command_checks():
    assert draft_rule("run pytest before committing").paths == ["*.py"]
    assert draft_rule("after editing `api/*.proto`, run `make proto`").paths == ["api/*.proto"]


def test_a_recent_command_is_an_example_unless_it_holds_a_secret():
    secret = ToolCall("npm install --token=ghp_" + "a1B2" * 9)
    assert draft_rule("never use npm", [secret, ToolCall("npm i zod")]).examples["match"][0] == "npm i zod"


@pytest.mark.parametrize(
    ("sentence", "is_advice"),
    [
        ("Never run bare `pytest`; always pass a path", True),
        ("Never run `bun test` on its own", True),
        ("Never run bare `pytest`; use `uv run pytest`", False),
        ("Never run `pytest` directly", False),
    ],
)
def test_a_bare_command_is_banned_only_beside_the_right_one(sentence, is_advice):
    assert draft_rule(sentence).is_advice == is_advice


def test_a_long_text_is_kept_whole_as_advice():
    text = "Never use npm. " + "It is slow. " * (MAX_SENTENCE // 10) + "Except for releases."
    rule = draft_rule(text)
    assert rule.is_advice and rule.body.endswith("Except for releases.")


@pytest.mark.parametrize(
    "sentence",
    [
        "Don't block `npm install`",
        "`npm` is not forbidden",
        "`yarn` isn't banned",
        "Run `pytest` alone",
        "Never avoid `uv`",
    ],
)
def test_a_word_of_prohibition_is_not_always_a_ban(sentence):
    assert draft_rule(sentence).is_advice


def test_a_blank_sentence_is_refused():
    with pytest.raises(BadInput, match="needs words"):
        draft_rule(" \n")


WORDS = [word for case in CASES for word in case["sentence"].split()] + list("`'\"()[]{}|*\\:,;.\n\ud800")


@settings(max_examples=300)
@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=12).map(" ".join).filter(str.strip))
def test_any_words_give_a_valid_rule_whose_examples_hold(sentence):
    rule = draft_rule(sentence, [ToolCall("npm install")])
    assert rule.slug.isascii() and rule.title and "\n" not in rule.title
    assert validate_fields(rule.fields) == rule.fields
    assert failing_examples(rule) == []


def test_prose_after_a_program_is_not_its_argument():
    assert draft_rule("never use Node 16").is_advice
    assert draft_rule("Run pre-commit hooks before making PRs").requires == ["pre-commit"]


@pytest.mark.parametrize("dash", ["—", "–", "-"])
def test_the_title_keeps_a_name_before_a_dash(dash):
    sentence = f"`uv.lock` {dash} written by `uv lock`, don't hand-edit"
    rule = draft_rule(sentence)
    assert (rule.title, rule.body, rule.paths) == (sentence, "", ["uv.lock"])


def test_the_title_is_the_sentence_that_is_enforced():
    rule = draft_rule("Run `make check` before committing. Never commit half-done work.")
    assert (rule.title, rule.requires) == ("Run `make check` before committing", ["make check"])
