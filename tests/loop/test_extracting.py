import os

import pytest

from tests.learning import rule_files
from tests.measuring import event, record

LOG = """# Thursday

Fixed the nightly export, which wrote empty files.

## Lessons
- Vacuum needs twice the disk space.
- Never run `terraform destroy`.
"""


@pytest.fixture(autouse=True)
def log(project, clock):
    clock("2026-03-13T12:00:00Z")
    return project.write("memory/2026-03-12.md", LOG)


def lines(project, *args):
    return [one["line"] for one in project.run("extract", *args)["signals"]]


def test_it_reads_yesterdays_log_and_records_nothing(project):
    signal = {"file": "memory/2026-03-12.md", "line": 6, "kind": "lesson", "text": "Vacuum needs twice the disk space."}
    assert (lines(project), project.run("extract")["signals"][1]) == ([3, 6, 7], signal)
    assert project.run("list", "events", "--all")["items"] == []


def test_yesterday_is_the_machines_own(project, clock):
    clock("2026-03-14T03:00:00Z")
    done = project.spawn("extract", env=os.environ | {"TZ": "PST8"})
    assert "memory/2026-03-12.md:3: debugging" in done.stdout


@pytest.mark.parametrize("day", ["2026-03-12", "20260312", "2026/3/12", "12 March 2026", "memory/2026-03-12.md"])
def test_the_day_in_any_spelling(project, day):
    assert lines(project, day) == [3, 6, 7]


@pytest.mark.parametrize("day", ["03/12/2026", "2026-13-01", "soon"])
def test_a_day_that_is_unclear_is_refused(project, day):
    assert project.run("extract", day, code=1)["reason"] == "bad_date"


def test_a_day_may_have_several_logs_or_none(project):
    project.write("memory/2026-03-12-1745.md", "TIL: cron has no PATH")
    project.write("memory/2026-03-12-notes.md", "").write_bytes(b"fine\ncaf\xe9")
    found = project.run("extract")
    assert [one["file"] for one in found["signals"]][:2] == ["memory/2026-03-12-1745.md", "memory/2026-03-12.md"]
    assert "notes.md:2: this is not UTF-8" in found["skipped"][0]["reason"]
    assert "no daily log for 2026-03-11" in project.cli("extract", "2026-03-11").stdout


def test_what_is_captured_is_left_out_even_after_compaction(project, clock):
    record(project, event("debug_session", "2026-03-12", "The nightly export wrote empty files", solution="Fixed"))
    project.run("lesson", "add", "A vacuum needs twice the disk space")
    project.rule("opposite", title="Always run terraform destroy")
    assert lines(project) == [7]
    clock("2026-09-01")
    project.run("compact")
    assert lines(project, "2026-03-12") == [7]


@pytest.mark.parametrize("paths", [[], ["memory"], ["memory/2026-03-12.md"]])
def test_learn_proposes_what_a_log_states_and_writes_no_rule(project, paths):
    found = project.run("learn", *paths)["proposals"]
    assert {one["evidence"][0]["source"]: one["draft"].get("command") for one in found} == {
        "memory/2026-03-12.md:6": None,
        "memory/2026-03-12.md:7": ["terraform destroy"],
    }
    assert (project.run("learn", *paths)["proposals"], rule_files(project)) == (found, [])
    project.run("review", "--reject", found[0]["id"])
    project.run("review", "--accept", found[1]["id"])
    assert project.run("learn", *paths)["proposals"] == []


def test_learn_reads_a_log_again_once_it_grows_and_takes_no_dated_post_for_one(project, log):
    project.write("site/posts/2026-03-01-tips.md", "Always drink water before coffee.")
    assert len(project.run("learn", ".")["proposals"]) == 2
    log.write_text(LOG + "- Cron jobs start with an empty PATH.\n")
    assert len(project.run("learn", ".")["proposals"]) == 3
