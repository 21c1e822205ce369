import os

import filelock
import pytest

from tests.learning import rule_files, see
from tests.measuring import event, record

ALWAYS = ["repeats", "proofs", "track", "promote", "features"]


@pytest.fixture(autouse=True)
def monday(project, clock):
    clock("2026-03-09T08:00:00Z")
    project.write(".hardwon/config.toml", "auto_maintain = false\n")


def kept(project, folder):
    return sorted(path.name for path in (project.root / ".git/hardwon" / folder).iterdir())


def test_each_job_runs_when_it_is_due(project, clock):
    everything = [*ALWAYS, "metrics", "report", "compact", "backup"]
    assert project.run("maintain")["ran"] == everything
    assert project.run("maintain")["ran"] == [*ALWAYS, "backup"]
    assert project.run("maintain", "--force")["ran"] == everything
    clock("2026-03-15T23:00:00Z")
    assert project.run("maintain")["ran"] == [*ALWAYS, "metrics", "compact", "backup"]
    clock("2026-03-16T01:00:00Z")
    assert project.run("maintain")["ran"] == everything
    assert kept(project, "reports") == [f"{kind}-2026-W{n}.json" for kind in ("metrics", "patterns") for n in (11, 12)]
    assert kept(project, "backups") == [f"hardwon-2026-03-{day}.db" for day in ("09", "15", "16")]


def test_it_tracks_and_then_compacts(project):
    project.rule("friday", "created: 2025-01-01", "Never deploy on Friday")
    record(project, event("mistake", "2025-11-07", "Deployed on Friday"), event("success", "2026-01-05"))
    assert "1 new link" in project.cli("maintain").stdout
    assert (kept(project, "archive"), project.run("show", "friday")["violations"]) == (["events-2025-11.jsonl"], 1)


def test_what_is_ripe_is_queued_and_the_next_conversation_says_so_in_one_line(project):
    see(project, "Pin the base image")
    see(project, "Index foreign keys")
    project.run("maintain", "--background")
    assert rule_files(project) == []
    assert project.conversation().start().notice == "Hardwon: 2 proposals to review: run `hardwon review`"


def test_auto_promote_writes_the_rule_and_says_so_once(project):
    project.write(".hardwon/config.toml", "auto_maintain = false\nauto_promote = true\n")
    see(project, "Pin the base image")
    project.run("maintain", "--background")
    assert rule_files(project) == ["pin-the-base-image"]
    assert ["1 lesson promoted" in project.conversation().start().notice for _ in range(2)] == [True, False]


def test_it_closes_a_feature_once_its_branch_is_merged(project):
    project.git("commit", "--allow-empty", "-m", "Begin")
    project.git("switch", "-c", "topic")
    project.run("feature", "start", "checkout")
    project.git("add", str(project.write("cart.py", "total = 0\n")))
    project.git("commit", "-m", "Add the cart")
    assert "none was merged" in project.cli("maintain").stdout
    project.git("switch", "main")
    project.git("merge", "--no-ff", "--no-edit", "topic")
    assert "closed checkout" in project.cli("maintain").stdout
    assert [one["status"] for one in project.run("feature", "list")["items"]] == ["done"]


def test_a_job_that_fails_spares_the_others_tells_the_person_and_stays_due(project):
    in_the_way = project.write(".git/hardwon/reports", "a file, where the folder should be")
    done = project.run("maintain", "--background")
    assert (done["failed"], done["ran"]) == (["metrics", "report"], [*ALWAYS, "compact", "backup"])
    assert "`report` failed" in project.conversation().start().notice
    in_the_way.unlink()
    assert project.run("maintain")["ran"] == [*ALWAYS, "metrics", "report", "backup"]


def test_a_background_run_gives_way_to_one_that_is_running(project):
    with filelock.FileLock(project.root / ".git/hardwon/maintain.lock"):
        assert project.run("maintain", "--background", code=3)["reason"] == "locked"


def findings(project, check):
    return next(one["items"] for one in project.run("doctor")["report"]["checks"] if one["id"] == check)


def test_doctor_names_a_failing_job_until_it_runs(project):
    in_the_way = project.write(".git/hardwon/reports", "a file, where the folder should be")
    assert project.run("maintain", "--exit-code", code=1)["reason"] == "job_failed"
    project.run("doctor", "--fix")
    assert findings(project, "maintain:jobs") == ["metrics", "report"]
    in_the_way.unlink()
    project.run("maintain", "--exit-code")
    assert (findings(project, "maintain:jobs"), findings(project, "hooks:faults")) == ([], [])


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:9000], lambda data: b"junk" * 3000])
def test_a_damaged_backup_is_named_and_replaced(project, damage):
    project.run("maintain")
    backup = project.root / ".git/hardwon/backups/hardwon-2026-03-09.db"
    backup.write_bytes(damage(backup.read_bytes()))
    assert findings(project, "database:backups") == [".git/hardwon/backups/hardwon-2026-03-09.db"]
    assert project.run("maintain", "--exit-code", code=1)["failed"] == ["backup"]
    assert project.run("doctor", "--fix")["report"]["failedCount"] == 0
    assert kept(project, "backups") == [backup.name]


def test_no_temporary_file_of_a_killed_process_stays(project):
    folders = ["", ".claude/", ".hardwon/rules/", ".git/hardwon/spool/", ".git/hardwon/cache/"]
    left = [project.write(f"{folder}.a.md.0123456789ab.tmp", "half") for folder in folders]
    theirs = project.write("notes.tmp", "someone else's")
    for path in (*left, theirs):
        os.utime(path, (0, 0))
    in_use = project.write(".git/hardwon/spool/.b.jsonl.0123456789ab.tmp", "half")
    project.run("maintain")
    assert sorted(project.root.rglob("*.tmp")) == [in_use, theirs]
