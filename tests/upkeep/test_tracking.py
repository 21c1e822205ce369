import json

import pytest

from hardwon.upkeep import tracking
from tests.measuring import NO_NPM, event, record

LEAK = "Wrote an API token to the logs"


@pytest.fixture(autouse=True)
def tokens(project, clock):
    clock("2026-03-20T12:00:00Z")
    project.rule("tokens", "type: NEVER\ncreated: 2026-03-10", "Never write a token to the logs")


def counts(project, slug="tokens"):
    row = next(one for one in project.run("metrics")["rules"] if one["rule"] == slug)
    return row["before"], row["after"]


def test_each_mistake_counts_once_and_an_older_one_is_no_violation(project):
    record(project, event("mistake", "2026-03-09", LEAK), event("mistake", "2026-03-11", LEAK))
    first, second = project.run("track"), project.run("track")
    assert (first["precedents"], first["violations"], second["linked"]) == (1, 1, 0)
    assert (project.run("show", "tokens")["violations"], counts(project)) == (1, (1, 1))
    record(project, event("mistake", "2026-03-12", LEAK))
    assert project.run("track")["violations"] == 1


def test_the_and_and_are_no_match(project):
    project.rule("both", "created: 2026-03-01", "Check the schema and the fixtures")
    record(project, event("mistake", "2026-03-11", "Mixed up the title and the date"))
    assert project.run("track")["linked"] == 0


def test_under_one_clock_what_was_stored_first_came_first(project):
    project.run("record", "mistake", "--problem", "Deployed on Friday")
    project.rule("friday", title="Never deploy on Friday")
    project.run("record", "mistake", "--problem", "Deployed on Friday again")
    assert counts(project, "friday") == (1, 1)


def test_a_new_rule_looks_back_over_events_that_were_tracked_already(project):
    record(project, event("mistake", "2026-03-02", "Deployed on Friday"))
    assert project.run("track")["linked"] == 0
    project.rule("friday", title="Never deploy on Friday")
    assert project.run("track")["links"] == [{"event": "event:1", "kind": "precedent", "target": "rule:friday"}]


def test_successes_apply_a_lesson_until_it_is_promoted(project, clock):
    lesson = project.run("lesson", "add", "Always pass an empty suffix to sed on macOS")["id"]
    days = ("2026-03-01", "2026-03-21", "2026-03-22", "2026-03-23")
    record(project, *(event("success", day, "Passed an empty suffix to sed on macOS") for day in days))
    clock("2026-09-01")  # long faded, which must not keep it from promotion
    assert [project.run("track")["applications"] for _ in range(2)] == [3, 0]
    assert project.run("show", lesson)["stale"]
    assert project.run("promote")["promoted_count"] == 1


def test_a_success_validates_a_rule_unless_it_got_away_with_breaking_it(project):
    project.rule("npm", NO_NPM.format("warn") + "\ncreated: 2026-03-01", "Never use npm install")
    kept = event("success", "2026-03-19", "Kept the token out of the logs")
    record(project, kept, event("success", "2026-03-19", "Ran `npm install` and all was well"))
    assert [(one["kind"], one["target"]) for one in project.run("track")["links"]] == [("validated", "rule:tokens")]


def test_calls_made_before_a_hand_written_rule_are_its_precedents(project, clock):
    chat = project.conversation()
    for command in ("npm install", "npm install", "npm test"):
        chat.ran(command)
    chat.stop()
    clock("2026-03-21")
    project.rule("npm", NO_NPM.format("deny"))
    assert [project.run("track")["precedents"] for _ in range(2)] == [2, 0]


def test_a_total_from_learning_loop_is_not_counted_again(project):
    rule = {"id": "R-1", "rule": "Never deploy on Friday", "created": "2026-03-01"}
    project.write("memory/learning/rules.json", json.dumps([rule | {"violations": 1, "last_checked": "2026-03-06"}]))
    mistakes = [event("mistake", f"{day}T17:00:00Z", "Deployed on Friday") for day in ("2026-03-06", "2026-03-13")]
    project.write("memory/learning/events.jsonl", "\n".join(map(json.dumps, mistakes)))
    project.run("migrate", "--yes")
    project.run("track")
    assert project.run("show", "R-1")["violations"] == 2


def test_a_reader_that_runs_out_of_time_says_so_and_track_goes_on_from_there(project, monkeypatch):
    record(project, *[event("mistake", "2026-03-11", LEAK)] * 1200)
    monkeypatch.setattr(tracking, "CATCH_UP_SECONDS", -1)
    assert "run `hardwon track`" in project.cli("metrics").stderr
    monkeypatch.setattr(tracking, "PAGE", 700)
    assert project.run("track")["violations"] == 1200
    assert project.run("track")["linked"] == 0


@pytest.mark.parametrize(
    ("day", "text"),
    [("2026-03-19", "Deployed on Friday and it went fine"), ("2062-03-19", "Kept the token out of the logs")],
)
def test_no_validation_comes_of_admitting_a_breach_or_of_a_mistyped_year(project, day, text):
    project.rule("friday", "created: 2026-03-01", "Never deploy on Friday")
    record(project, event("success", day, text))
    assert project.run("track")["links"] == []
