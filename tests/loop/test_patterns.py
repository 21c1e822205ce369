import json
from pathlib import Path

import pytest

from hardwon.loop.patterns import anomalies
from tests.learning import see
from tests.measuring import event, ids, record


@pytest.fixture(autouse=True)
def today(clock):
    clock("2026-03-15T12:00:00Z")


@pytest.mark.parametrize(
    ("counts", "unusual"),
    [
        ([2, 3, 2, 30, 2, 3, 2], [3]),
        ([2, 2, 2, 2, 2, 2, 20], [6]),
        ([20, 21, 0, 19, 20, 22, 20], [2]),
        ([2, 2, 2, 3, 2, 2, 2], []),
        ([1, 9, 3, 12, 0, 7, 5], []),
        ([0] * 7, []),
        ([0, 50], []),
    ],
)
def test_a_day_is_judged_against_the_others(counts, unusual):
    assert [one["day"] for one in anomalies(dict(enumerate(counts)))] == unusual


def test_a_week_can_hold_an_unusual_day_but_today_is_not_quiet_yet(project):
    record(project, *(event("success", f"2026-03-{day:02}") for day in range(9, 15) for _ in range(10)))
    assert project.run("patterns")["anomalies"] == []
    record(project, *[event("mistake", "2026-03-12")] * 30)
    assert [(one["day"], one["count"]) for one in project.run("patterns")["anomalies"]] == [("2026-03-12", 40)]


def test_it_counts_the_window_and_keeps_a_report(project):
    tagged = [event("mistake", f"2026-03-1{n}", category="shell", tags=["sed", f"t{n % 2}"]) for n in range(3)]
    record(project, *tagged, event("success", "2026-03-09", category="git"), event("success", "2026-03-08"))
    found = project.run("patterns")
    assert (found["by_type"], found["by_category"]) == ({"mistake": 3, "success": 1}, {"shell": 3, "git": 1})
    assert found["clusters"] == [{"tag": "sed", "count": 3, "mistakes": 3}]
    assert "hardwon search sed" in found["recommendations"][0]
    report = Path(found["report"])
    assert (report.name, json.loads(report.read_text())["events"]) == ("patterns-2026-W11.json", 4)
    assert project.run("patterns", "--days", 8)["events"] == 5


def test_a_regression_is_a_mistake_that_an_older_rule_covers(project):
    project.rule("friday", "created: 2026-03-01", "Never deploy on Friday")
    project.rule("later", "created: 2026-03-14", "Always quote shell variables")
    texts = ("Deployed on Friday", "Did not quote a shell variable")
    record(project, *(event("mistake", "2026-03-13", text) for text in texts))
    assert ids(project.run("patterns")["regressions"]) == ["rule:friday"]


def test_a_ripe_lesson_is_a_candidate_until_a_person_rejects_it(project):
    lesson = see(project, "Invoices are numbered by year", "--type", "domain")
    see(project, "Pin the base image", times=2)
    found = project.run("patterns")
    assert (ids(found["promotion_candidates"]), "`hardwon promote`" in found["recommendations"][0]) == ([lesson], True)
    (queued,) = project.run("promote")["review"]
    assert "`hardwon review`" in project.run("patterns")["recommendations"][0]
    project.run("review", "--reject", queued["proposal"])
    assert project.run("patterns")["promotion_candidates"] == []
