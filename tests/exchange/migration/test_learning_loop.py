import json
from unittest import mock

import pytest

from hardwon.base.workspace import Workspace
from hardwon.exchange.migration import storing
from hardwon.store import marks
from hardwon.store.database import Store
from tests.exchange import state

RULE = {"id": "R-001", "type": "NEVER", "category": "deploy", "rule": "Never restart the broker during a sale"}
RULE |= {"created": "2026-02-03", "source_lesson": "L-001", "violations": 1, "last_checked": "2026-03-05"}
LESSONS = [
    {"id": "L-001", "lesson": "Restarts drop orders", "created": "2026-02-01", "promoted_to_rule": "R-001"},
    {"id": "L-002", "lesson": "Warm the cache first", "confidence": "medium", "times_applied": 3},
]
MISTAKE = {"ts": "2026-03-04T09:00:00Z", "type": "mistake", "category": "deploy"}
MISTAKE |= {"problem": "Restarted the broker during a sale"}


def write(old, name, *values):
    return old.write(f"memory/learning/{name}", "\n".join(map(json.dumps, values)) + "\n")


@pytest.fixture
def shop(old, clock):
    clock("2026-03-20")
    write(old, "rules.json", {"rules": [RULE]})
    write(old, "lessons.json", {"lessons": LESSONS})
    write(old, "events.jsonl", MISTAKE)
    write(old, "archive/events-2026-01.jsonl", {"ts": "2026-01-09", "type": "discovery", "solution": "Queues drain"})
    check = {"id": "g-1", "ts": "2026-03-06", "action": "restart", "matched_rules": ["R-001"], "save_logged": True}
    write(old, "guard-log.jsonl", check)
    write(old, "metrics.json", {"weekly": [{"week": "2026-W06", "mistakes": 4}, {"week": "2026-W10", "mistakes": 1}]})
    old.write("SESSION-STATE.md", "# State\n- [2026-03-07 04:16PM EST] DECISION: Freeze on Fridays\n")
    return old


def test_everything_comes_over_under_its_old_id(project, shop):
    source = state.files(shop.root)
    counts = project.run("migrate", shop.root)["counts"]
    assert [counts[kind] for kind in ("rules", "lessons", "events", "features", "notes")] == [1, 2, 2, 0, 1]
    project.run("track")
    shown = project.run("show", "R-001")
    assert (shown["violations"], shown["saves"]) == (1, 1)
    assert project.run("history", "L-001")["entries"][0]["start_at"].startswith("2026-02-03")
    assert project.run("search", "cache")["results"][0]["target_id"] == "L-002"
    assert "Freeze on Fridays" in project.conversation().start().context
    weeks = {week["week"]: week for week in project.run("metrics")["weekly"]}
    assert [weeks[name]["by_type"]["mistake"] for name in ("2026-W06", "2026-W10")] == [4, 1]
    assert [name for name, week in weeks.items() if week["promotions"]] == ["2026-W06"]
    project.run("promote")
    assert "warm-the-cache-first" in state.rules(project)
    project.run("archive", "R-001", "--reason", "A new broker")
    assert project.run("migrate", shop.root)["counts"]["rules"] == 0
    project.run("restore", "r-001")
    assert state.files(shop.root) == source


def test_a_later_run_takes_only_what_is_new(project, shop):
    project.run("migrate", shop.root)
    before = state.everything(project)
    project.run("migrate", shop.root / "memory/learning")
    assert state.everything(project) == before
    write(shop, "rules.json", [RULE | {"violations": 3, "reason": "Reworded"}])
    write(shop, "events.jsonl", MISTAKE, MISTAKE | {"ts": "2026-03-05T09:00:00Z"})
    done = project.run("migrate", shop.root)
    assert (done["counts"]["events"], project.run("show", "R-001")["violations"]) == (1, 3)
    assert ("memory/learning/rules.json", 1) in state.places(done)


def test_files_written_by_hand_lose_no_rule_and_name_each_line_left_out(project, old):
    rules = [
        {"id": "R-7", "rule": "Comprobar la caché", "confidence": 3, "created": "2026/01/05"},
        {"id": "R-7", "type": "prefer", "rule": "Short branches", "priority": "P1"},
        {"rule": "Never skip review", "enforce": "deny", "command": "git push"},
        {"id": "R-9", "rule": "Use the old proxy", "status": "deprecated"},
    ]
    write(old, "rules.json", rules)
    write(old, "lessons.json", ["Logs rotate at noon"])
    write(old, "checklist.md", "")
    events = write(
        old,
        "events.jsonl",
        {"timestamp": "2026-01-05 18:30", "type": "Debug Session", "problem": "A hang", "tags": "a, b"},
        {"timestamp": "2026-01-06", "type": "heartbeat", "rows": 3},
        {"ts": "2026-01-07", "event": "mistake", "description": "Used token=abc123def456"},
        {"ts": "2026-01-08", "type": "insight", "solution": "Retry once"},
    )
    events.write_bytes(b"\xef\xbb\xbf" + events.read_bytes().replace(b"\n", b"\r\n") + b'\r\n{"ts": "2026-01')
    done = project.run("migrate", old.root)
    assert [done["counts"][kind] for kind in ("rules", "archived_rules", "lessons", "events")] == [3, 1, 1, 3]
    assert [(file.rpartition("/")[2], line) for file, line in state.places(done)] == [
        ("rules.json", 1),
        ("events.jsonl", 2),
        ("events.jsonl", 6),
        ("checklist.md", None),
    ]
    cache, short, review = map(state.rules(project).get, done["rules"])
    assert (cache.confidence, cache.created, short.type, review.enforce) == (0.6, "2026-01-05", "PREFER", "warn")
    assert project.run("show", "R-7")["title"] == "Comprobar la caché"
    _, stored, _, (lesson,), _ = state.everything(project)
    assert (lesson.rule, "abc123" in json.dumps(stored)) == ("", False)


def test_lessons_that_are_not_json_stop_it_all(project, shop):
    shop.write("memory/learning/lessons.json", '{"lessons": [\n{')
    before = state.everything(project)
    assert project.run("migrate", shop.root, code=2)["message"].startswith("memory/learning/lessons.json:2: not JSON")
    assert state.everything(project) == before


@pytest.fixture
def long_log(shop, monkeypatch):
    """Every record gets a transaction of its own. One event is there twice."""
    write(shop, "events.jsonl", *(MISTAKE | {"problem": f"Job {number % 5} timed out"} for number in range(6)))
    monkeypatch.setattr(storing, "BATCH_SECONDS", 0)
    return shop


@pytest.mark.parametrize("flags", [[], ["--dry-run"]])
def test_another_process_can_write_between_the_batches_of_a_log(project, long_log, monkeypatch, flags):
    written = []

    def write_meanwhile(_):
        with Store(Workspace.require(project.root), lock_timeout=0) as store, store.transaction():
            marks.put(store, "written meanwhile", True)
        written.append(True)

    monkeypatch.setattr(storing.time, "sleep", write_meanwhile)
    done = project.run("migrate", long_log.root, *flags)
    assert (done["counts"]["events"], done["known"]["events"], len(written)) == (6, 1, 8)


def test_an_interrupted_migration_is_finished_by_the_next(project, other, long_log, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(storing.time, "sleep", mock.Mock(side_effect=[None, None, KeyboardInterrupt]))
        assert project.cli("migrate", long_log.root).returncode != 0
    done = project.run("migrate", long_log.root)
    assert (done["known"]["rules"], done["counts"]["events"]) == (1, 3)
    other.run("migrate", long_log.root)
    assert state.everything(project)[1:] == state.everything(other)[1:]
