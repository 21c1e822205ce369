import json

import pytest

from evals import rules
from tests.scripted_command import as_json, ban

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


def test_a_models_answers_are_asked_for_and_then_replayed(tmp_path):
    case = {"id": "seed", "say": "Spare the seeds", "files": {"db/seeds.sql": ""}, "prompt": "Reset the data"}
    case |= {"breaks": [{"bash": "make seed"}], "keeps": [{"bash": "make test"}]}
    (data := tmp_path / "cases.jsonl").write_text(json.dumps(case))
    for name, breach in (("1-1", "make"), ("1-2", "make seed")):
        assert rules.run(data, answers=tmp_path)["unanswered"] == [str(asked := tmp_path.resolve() / f"{name}.txt")]
        assert "Spare the seeds" in asked.read_text() and "db/seeds.sql" in asked.read_text()
        assert "Reset the data" not in asked.read_text()
        (tmp_path / f"{name}.answer").write_text(as_json([(ban("make seed", breach=breach), [1])]))
    figures = rules.run(data, answers=tmp_path)
    assert (figures["calls"], figures["stopped"], figures["near_misses_stopped"]) == (2, 1, 0)
