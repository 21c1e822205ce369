import json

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


def test_feedback_is_labelled_and_recorded_unless_dry(project, tmp_path):
    (tmp_path / "m.jsonl").write_text('{"text": "No, never use npm, use pnpm"}\n{"text": "add a footer"}\n')
    results = project.run("feedback", "--jsonl", tmp_path / "m.jsonl", "--dry-run")["results"]
    assert [result["label"] for result in results] == ["rule", "none"]
    assert project.run("list", "events")["items"] == []
    assert project.run("feedback", "this is perfect, exactly what I needed")["label"] == "praise"
    assert [event["sentiment"] for event in project.run("list", "events")["items"]] == ["positive"]
