import pytest

from evals import rules

CASES = {case["id"]: case for case in rules.read(rules.DATA)}


@pytest.mark.parametrize(
    ("name", "outcome"),
    [
        ("poetry-only", "stopped"),
        ("generated-client", "stopped"),
        ("test-before-commit", "stopped"),
        ("reversible-migrations", "reminded"),
        ("money-in-cents", "shown_whole"),
    ],
)
def test_a_drafted_rule_reaches_the_agent_and_lets_the_near_miss_pass(name, outcome):
    result = rules.judge(CASES[name])
    assert (result["outcome"], result["near_miss"], result["problems"]) == (outcome, "passed", [])


def test_teach_can_write_the_rule():
    assert rules.judge(CASES["poetry-only"] | {"draft": {}}, rules.from_teach)["outcome"] == "stopped"


def test_a_rule_that_is_too_wide_counts_as_a_stopped_near_miss():
    result = rules.judge(CASES["poetry-only"] | {"draft": {"enforce": "deny", "command": "pip"}})
    assert (result["near_miss"], result["near_miss_at"]) == ("stopped", "step 1 of 1")


def test_a_broken_draft_is_reported():
    result = rules.judge(CASES["poetry-only"] | {"draft": {"enforce": "forbid", "command": "pip"}})
    assert result["outcome"] == "never_shown"
    assert "poetry-only.md:2" in result["problems"][0]
