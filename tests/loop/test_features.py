import sqlite3
import time
from contextlib import closing

import pytest

from hardwon.loop import features
from hardwon.store import database
from tests.learning import rule_files, see, statuses, story

COMPLETE, SKIPPED = ("auto_distillation", "complete"), ("distillation_skipped", "skipped")
FAILED = [("auto_distillation", "failed"), ("distillation_failed", "failed")]


def close(project, *options, slug="f"):
    return project.run("feature", "close", slug, *(options or ["--verdict=PASS"]))["distillation"]


def test_reports_what_it_really_did(project):
    see(project, "Pin the base image")
    see(project, "Index foreign keys", "--type=quality")
    see(project, "Refunds take five days", "--type=domain")
    see(project, "Run database migrations before the integration tests", times=1)
    see(project, "Run migrations before integration tests in CI", times=1)
    done = project.cli("feature", "close", "f", "--verdict", "pass")
    assert done.stderr == "[info] learning-loop: distillation: 2 promoted, 1 for review, 1 merge candidates\n"
    assert "hardwon merge lesson:4 lesson:5" in done.stdout
    assert rule_files(project) == ["index-foreign-keys", "pin-the-base-image"]
    assert statuses(project) == ["promoted", "promoted", "active", "active", "active"]
    assert close(project, slug="F")["promoted_count"] == 0
    assert story(project, "feature:f") == [COMPLETE]


@pytest.mark.parametrize(
    ("config", "size", "options", "entries"),
    [
        ("", "", ["--verdict=Fail"], [SKIPPED]),
        ("", "", ["--verdict=abandoned"], [SKIPPED]),
        ("", "micro", ["--verdict=PASS"], [SKIPPED]),
        ('classification = "Micro"', "", ["--verdict=PASS"], [SKIPPED]),
        ('skip_classifications = ["small"]', "SMALL", ["--verdict=PASS"], [SKIPPED]),
        ("", "", ["--verdict=PASS", "--no-distill"], []),
        ("distill = false", "", ["--verdict=PASS"], []),
    ],
)
def test_skips_with_a_notice_and_distill_catches_up_where_it_is_owed(project, config, size, options, entries):
    project.write(".hardwon/config.toml", config)
    project.run("feature", "start", "f", "--classification", size)
    see(project, "Pin the base image")
    assert [close(project, *options)["state"] for _ in range(2)] == ["skipped"] * 2
    assert "skipped" in project.run("notify")["items"][0]["message"]
    assert (story(project, "feature:f"), rule_files(project)) == (entries, [])
    assert len(project.run("distill")["items"]) == len(rule_files(project)) == (0 if entries else 1)
    assert project.run("distill")["items"] == []


def test_a_failed_feature_can_pass_later(project):
    close(project, "--verdict=FAIL")
    assert project.run("distill", "f", code=1)["reason"] == "not_passed"
    assert close(project)["state"] == "complete"
    assert [(one["status"], one["distillation"]) for one in project.run("feature", "list")["items"]] == [
        ("done", "complete")
    ]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["feature", "close", "f", "--verdict=maybe"], "invalid_verdict"),
        (["feature", "close", "../f", "--verdict=PASS"], "invalid_slug"),
        (["feature", "start", " "], "invalid_slug"),
        (["distill", "ghost"], "not_found"),
    ],
)
def test_bad_input_changes_nothing(project, arguments, reason):
    assert project.run(*arguments, code=1)["reason"] == reason
    assert project.run("feature", "list")["items"] == []


def test_lessons_are_filed_under_the_started_feature_or_the_branch(project):
    project.run("feature", "start", "f")
    assert project.run("lesson", "add", "Pin the base image")["feature"] == "f"
    close(project)
    assert project.run("lesson", "add", "Index foreign keys")["feature"] == "main"


def test_a_second_close_finds_the_first_in_progress(project):
    with project.store() as store, features.distillation_lock(store, "f"):
        second = project.spawn("feature", "close", "f", "--verdict=PASS")
        assert close(project, slug="other")["state"] == "complete"
    assert (second.returncode, "already in progress" in second.stdout) == (0, True)
    assert story(project, "feature:f") == []


def test_a_failure_is_recorded_and_the_close_succeeds(project):
    see(project, "Pin the base image")
    rules = project.root / ".hardwon/rules"
    rules.rename(project.root / "away")
    rules.write_text("a file where the folder was")
    assert close(project)["state"] == "failed"
    assert (story(project, "feature:f"), statuses(project)) == (FAILED, ["active"])


def test_the_time_limit_stops_the_work_and_what_was_finished_stays(project, monkeypatch):
    for title in ("Pin the base image", "Index foreign keys", "Rotate the signing key"):
        see(project, title)
    with monkeypatch.context() as patch:
        patch.setattr(time, "monotonic", lambda: 3.0 * len(rule_files(project)))  # each rule takes three seconds
        done = close(project)
    assert (done["state"], "time limit" in done["reason"]) == ("failed", True)
    assert 0 < done["promoted_count"] == len(rule_files(project)) == statuses(project).count("promoted") < 3
    assert story(project, "feature:f") == FAILED
    project.run("distill")
    assert (len(rule_files(project)), story(project, "feature:f")[-1]) == (3, COMPLETE)


def test_the_time_limit_stops_a_query_and_a_wait(project):
    endless = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"
    with project.store() as store, closing(sqlite3.connect(store.path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        for sql in (endless, "BEGIN IMMEDIATE"):
            with pytest.raises(TimeoutError), database.time_limit(store, 0.05) as check:
                check()
                store.db.execute(sql)


def play(project, steps):
    """Each step is `start`, `commit NAME` or a git command."""
    for step in steps.split("; "):
        if step == "start":
            project.run("feature", "start", "f")
        elif step.startswith("commit "):
            project.git("add", str(project.write(step[7:], step)))
            project.git("commit", "-m", f"Add {step[7:]}")
        else:
            project.git(*step.split())


WORK = "switch -c topic; start; commit a; commit b; switch main"


@pytest.mark.parametrize(
    ("steps", "closed"),
    [
        (f"{WORK}; merge topic", True),
        (f"{WORK}; commit c; merge topic --no-edit", True),
        (f"{WORK}; merge topic; branch -d topic", True),
        (f"{WORK}; commit c; merge --squash topic; --no-pager commit -m Squashed", True),
        (f"{WORK}; commit c; cherry-pick main..topic; branch -D topic", True),
        (f"{WORK}; commit c; rebase main topic; switch main; merge topic", True),
        (f"{WORK}; update-ref refs/remotes/origin/main topic", True),
        ("switch -c topic; commit a; start; switch main; merge topic", True),
        (WORK, False),
        (f"{WORK}; branch -D topic", False),
        (f"{WORK}; merge topic~1", False),
        (f"{WORK}; merge topic; switch topic; commit c", False),
        (f"{WORK}; switch topic; reset --hard main", False),
        ("switch -c topic; start", False),
        ("switch -c topic; start; switch main; commit a; switch topic; merge main", False),
        ("switch -c topic; commit a; switch main; merge topic; switch topic; start", False),
        ("start; commit a", False),
        ("switch --detach; start; commit a", False),
    ],
)
def test_closes_only_what_was_really_merged(project, steps, closed):
    play(project, f"commit first; {steps}")
    with project.store() as store:
        assert features.close_merged(store) == ["f"] * closed
        assert features.close_merged(store) == []


@pytest.mark.parametrize(("config", "written"), [("", 0), ("auto_promote = true", 1)])
def test_a_close_in_the_background_writes_no_rule_unless_told_to(project, config, written):
    project.write(".hardwon/config.toml", config)
    play(project, f"commit first; {WORK}; merge topic")
    see(project, "Pin the base image")
    with project.store() as store:
        features.close_merged(store)
    assert (len(rule_files(project)), len(project.run("review")["proposals"])) == (written, 1 - written)
