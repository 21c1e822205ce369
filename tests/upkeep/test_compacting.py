import json

import pytest

from hardwon.store import calls, event_archive
from tests.measuring import NO_NPM, event, record

OLD = [
    event("mistake", "2026-01-20", "Deployed on Friday", category="ops", tags=["deploy"]),
    event("feedback", "2026-02-02", "Café", sentiment="positive"),
]


@pytest.fixture
def lived(project, clock):
    """Months later, with rules that were loaded, saved, broken and left unused."""
    clock("2026-01-05")
    project.rule("npm", NO_NPM.format("deny"))
    project.rule("friday", "load: always", "Never deploy on Friday")
    project.rule("unused", "command: terraform destroy")
    project.write(".hardwon/config.toml", "auto_maintain = false\ndecay_rate = 0.005\n")
    project.run("lesson", "apply", project.run("lesson", "add", "Pin the base image")["id"])
    for day in range(10, 16):
        clock(f"2026-01-{day}")
        project.run("feature", "start", f"f{day}")
        chat = project.conversation()
        chat.start()
        chat.bash("npm install")
        chat.stop()
        project.run("feature", "close", f"f{day}", "--verdict", "PASS")
    clock("2026-05-01")
    record(project, *OLD, event("success", "2026-04-30"))
    return project


def archived(project):
    files = sorted((project.root / ".git/hardwon/archive").iterdir())
    return {file.name: [json.loads(line) for line in file.read_text().splitlines()] for file in files}


def figures(project):
    found = project.run("patterns", "--days", 200)
    others = [("metrics", "--weeks", 30), ("decay", "--dry-run"), ("list",), ("list", "lessons"), ("doctor",)]
    return [found, *(project.run(*command) for command in others)]


def test_totals_staleness_and_confidence_stay_the_same(lived):
    lived.run("track")
    before, events = figures(lived), lived.run("list", "events", "--all")["items"]
    assert (before[1]["totals"]["saves"], before[1]["totals"]["violations"]) == (6, 1)
    assert "unused" in json.dumps(before[-1])
    assert lived.run("compact")["calls_expired"] == 6
    listed = lived.run("list", "events", "--all")["items"]
    assert [one["type"] for one in listed if not one.get("archived")] == ["success"]
    assert sorted(one["id"] for one in listed) == sorted(one["id"] for one in events)
    assert figures(lived) == before


def test_events_go_whole_to_their_months_file_and_never_count_again(lived):
    moved, files = lived.run("compact")["archived"], archived(lived)
    assert list(files) == ["events-2026-01.jsonl", "events-2026-02.jsonl"]
    assert sum(map(len, files.values())) == moved
    assert [(one["problem"], one["sentiment"]) for one in files["events-2026-02.jsonl"]] == [("Café", "positive")]
    assert lived.run("show", "friday")["violations"] == 1  # it was tracked before it left
    assert lived.run("record", "-", stdin="\n".join(map(json.dumps, OLD)))["recorded"] == 0
    assert (lived.run("compact")["archived"], lived.run("track")["linked"], archived(lived)) == (0, 0, files)


def test_a_dry_run_says_what_a_real_one_does(lived):
    lived.run("track")
    planned = lived.run("compact", "--dry-run")
    assert not (lived.root / ".git/hardwon/archive").exists()
    assert lived.run("compact") == planned | {"dry_run": False}


def test_calls_are_kept_for_call_days_and_up_to_a_number(lived, monkeypatch):
    lived.write(".hardwon/config.toml", "call_days = 110\n")
    assert (lived.run("compact")["calls_expired"], lived.run("backtest")["actions"]) == (1, 5)
    monkeypatch.setattr(calls, "MAX_CALLS", 2)
    assert (lived.run("compact")["calls_expired"], lived.run("metrics")["totals"]["calls"]) == (3, 6)


def test_a_run_that_failed_after_writing_neither_loses_nor_doubles(lived, monkeypatch):
    def append_and_fail(path, text, append=event_archive._append_and_sync):
        append(path, text + '{"torn')
        raise OSError("No space left on device")

    lived.run("track")
    old = sorted(one["id"] for one in lived.run("list", "events", "--all")["items"] if one["at"] < "2026-04")
    monkeypatch.setattr(event_archive, "BATCH", 4)
    with monkeypatch.context() as patch:
        patch.setattr(event_archive, "_append_and_sync", append_and_fail)
        assert lived.run("compact", code=1)["reason"] == "io_error"
    lived.run("compact")
    assert sorted(one["id"] for lines in archived(lived).values() for one in lines) == old
