import math

import pytest

from tests.measuring import NO_NPM, event, record


def decay(project, *options):
    return {one["id"]: one for one in project.run("decay", *options)["items"]}


@pytest.fixture
def rule(project, clock):
    clock("2026-03-21")
    return project.rule("npm", NO_NPM.format("deny") + "\ncreated: 2026-03-01", "Never mix npm lockfiles with pnpm")


def test_decay_twice_is_decay_once_and_leaves_the_file_alone(project, rule):
    text, first = rule.read_text(), decay(project)
    assert first["rule:npm"]["confidence"] == pytest.approx(0.9 * math.exp(-0.05 * 20), abs=1e-4)
    assert (decay(project), rule.read_text()) == (first, text)
    assert project.run("check", "--command", "npm install")["decision"] == "deny"


def test_only_a_real_run_flags_what_is_stale_and_the_flag_keeps_its_date(project, rule, clock):
    assert [decay(project, "--dry-run")["rule:npm"][name] for name in ("stale", "flagged")] == [True, False]
    assert project.run("decay")["totals"]["newly_flagged"] == 1
    clock("2027-03-21")
    later = decay(project)["rule:npm"]
    assert (later["confidence"], later["flagged_at"][:10]) == (0.3, "2026-03-21")


@pytest.mark.parametrize(
    ("happens", "confidence"),
    [
        (lambda project: project.run("confirm", "npm"), 0.9),
        (lambda project: project.conversation().bash("npm install"), 0.9),
        (lambda project: record(project, event("success", "2026-03-21", "Did not mix npm and pnpm lockfiles")), 0.9),
        (lambda project: project.run("loaded", "rule:npm", "--agent", "dev"), 0.33),
    ],
    ids=["confirm", "save", "success", "load"],
)
def test_what_validates_a_rule(project, rule, happens, confidence):
    decay(project)
    happens(project)
    found = decay(project)["rule:npm"]
    assert (round(found["confidence"], 2), found["flagged"]) == (confidence, confidence < 0.5)


def test_lessons_are_listed_too_and_a_broken_rule_is_not(project, rule):
    lesson = project.run("lesson", "add", "Pin the base image")["id"]
    project.rule("broken", "enforce: [")
    assert list(decay(project)) == ["rule:npm", lesson]
