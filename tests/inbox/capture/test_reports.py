import json

import pytest

from hardwon.inbox.capture.reports import event_from_report

LINE = {"ts": "2026-03-02T09:10:00Z", "type": "mistake", "problem": "sed -i failed", "tags": ["sed"], "os": "macOS"}


def test_bad_lines_are_named_and_set_aside_while_the_rest_is_read(project):
    untidy = {"TS": "2 March 2026 10:10 +01:00", "Type": "Debug Session", "Problem": "x", "Tags": "A, b"}
    lines = [json.dumps(LINE), "", '{"torn', json.dumps(untidy), '{"type": "novel", "problem": "x"}', "x" * 300_000]
    done = project.run("record", "-", stdin="\ufeff" + "\r\n".join(lines))
    assert (done["recorded"], [entry["line"] for entry in done["skipped"]]) == (2, [3, 5, 6])
    assert '{"torn' in (project.root / ".git/hardwon/set-aside.jsonl").read_text()
    second, first = project.run("list", "events")["items"]
    assert (second["type"], second["at"], second["tags"]) == ("debug_session", first["at"], ["a", "b"])
    assert first["data"] == {"os": "macOS"}
    assert project.run("record", "-", stdin=json.dumps(LINE))["recorded"] == 0


def test_input_that_is_not_json_at_all_is_corrupt(project):
    assert "stdin:1" in project.run("record", "-", stdin="type,problem\n", code=2)["message"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (json.dumps([LINE]), "one object a line"),
        (json.dumps(LINE, indent=2), "one object a line"),
        ("\r".join([json.dumps(LINE)] * 2), "CR alone"),
    ],
)
def test_json_in_another_shape_is_refused_with_the_cause(project, text, cause):
    assert cause in project.run("record", "-", stdin=text, code=2)["message"]
    assert project.run("list", "events")["items"] == []


def test_like_lines_are_so_many_events_but_the_same_input_adds_none(project):
    counts = [project.run("record", "-", stdin=f"{json.dumps(LINE)}\n" * times)["recorded"] for times in (3, 3, 4)]
    assert counts == [3, 0, 1]


@pytest.mark.parametrize(
    ("given", "name", "value"),
    [
        ({"category": " \uff33hell."}, "category", "shell"),
        ({"tags": "#Sed; macOS, sed"}, "tags", ["sed", "macos"]),
        ({"tags": ["sed", None]}, "tags", ["sed"]),
        ({"problem": "\x1b[31mit\xa0failed\x1b[0m"}, "problem", "it failed"),
        ({"type": "feedback", "signal_score": "-1,5"}, "sentiment", "negative"),
        ({"type": "feedback", "signal_score": "n/a"}, "sentiment", ""),
    ],
)
def test_values_as_they_are_typed(given, name, value):
    assert getattr(event_from_report(LINE | given), name) == value


def test_feedback_is_labelled_and_recorded_unless_dry(project, tmp_path):
    (tmp_path / "m.jsonl").write_text('{"text": "No, never use npm, use pnpm"}\n{"text": "add a footer"}\n')
    results = project.run("feedback", "--jsonl", tmp_path / "m.jsonl", "--dry-run")["results"]
    assert [result["label"] for result in results] == ["rule", "none"]
    assert project.run("list", "events")["items"] == []
    assert project.run("feedback", "this is perfect, exactly what I needed")["label"] == "praise"
    assert [event["sentiment"] for event in project.run("list", "events")["items"]] == ["positive"]
