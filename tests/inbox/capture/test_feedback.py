import json

import pytest

OWN = ".hardwon/feedback-signals.json"


def weigh(project, text):
    return project.run("feedback", "--dry-run", "--", text)


def events(project):
    return project.run("list", "events")["items"]


@pytest.mark.parametrize(
    ("text", "points", "captured"),
    [
        ("this is perfect, exactly what I needed", 2.0, True),
        ("THIS IS PERFECT,\r\nexactly  what I needed!", 2.0, True),
        ("I already told you not to do that", -1.5, True),
        ("that's not right", -0.6, True),
        ("that’s not right", -0.6, True),
        ("thats not right", -0.6, True),
        ("perfect perfect perfect", 1.0, True),
        ("otimo trabalho", 1.0, True),
        ("这样就完美了", 1.0, True),
        ("never use npm here", 0.0, True),
        ("thanks", 0.6, False),
        ("the match is imperfect", 0.0, False),
        ("it is quite slow", 0.0, False),
        ("the alignment is not perfect on tablets", 0.0, False),
        ('rename the "perfect" label', 0.0, False),
        ("see this\n```\nI already told you\n```", 0.0, False),
        ("no problem", 0.0, False),
    ],
)
def test_the_score(repo, text, points, captured):
    found = weigh(repo, text)
    assert (found["signal_score"], found["should_capture"]) == (points, captured)
    assert bool(found["capture_reason"]) is captured
    assert sum(match["weight"] for match in found["matches"]) == pytest.approx(points)


def test_the_old_spelling_prints_json_and_records(project):
    printed = json.loads(project.cli("feedback-detector", project.root, "I already told you not to do that").stdout)
    assert [(match["phrase"], match["type"]) for match in printed["matches"]] == [
        ("i already told you", "negative"),
        ("not to do that", "correction"),
    ]
    assert (printed["signal_score"], printed["should_capture"]) == (-1.5, True)
    assert len(events(project)) == 1


def test_a_file_gives_a_result_for_each_message_in_order(repo):
    texts = ["never use npm", "", "great job!", "you forgot the tests"]
    path = repo.write("m.jsonl", "\ufeff" + "\r\n\r\n".join(json.dumps({"text": text}) for text in texts))
    results = repo.run("feedback", "--jsonl", path, "--dry-run")["results"]
    assert [one["label"] for one in results] == ["rule", "none", "praise", "correction"]


def test_own_phrases_weights_and_thresholds(project):
    signals = {
        "positive": {"strong": ["Ship It", "🚀"], "subtle": ["perfect"]},
        "correction": {"preference": ["house style"]},
        "knowledge_gap": {"patterns": ["c++ (old)"]},
    }
    own = {
        "version": 1,
        "signals": signals,
        "scoring": {"strong_positive": 2},
        "auto_capture_threshold": {"positive": 3},
    }
    project.write(OWN, "\ufeff" + json.dumps(own))
    assert (weigh(project, "ship it")["signal_score"], weigh(project, "ship it")["should_capture"]) == (2.0, False)
    assert weigh(project, "ship it 🚀")["label"] == "praise"
    assert weigh(project, "worship items")["matches"] == []
    assert weigh(project, "perfect")["signal_score"] == 0.3
    assert weigh(project, "that's not right")["signal_score"] == -0.6
    assert weigh(project, "is this c++ (old)?")["matches"][0]["type"] == "knowledge_gap"
    assert weigh(project, "what is the house style for dates")["label"] == "correction"


def test_the_hook_captures_by_own_phrases(project):
    project.write(OWN, json.dumps({"signals": {"negative": {"strong": ["yikes"]}}}))
    project.conversation().say("yikes, the header")
    assert [event["type"] for event in events(project)] == ["correction"]


BAD = [
    ('{\n"signals": ', "feedback-signals.json:2"),
    ("[1]", "must be an object"),
    ('{"signals": {"positive": ["a"]}}', "signals.positive must be an object"),
    ('{"signals": {"positive": {"strong": [1]}}}', "signals.positive.strong must be a list of phrases"),
    ('{"scoring": {"strong_positive": "high"}}', "scoring.strong_positive must be a number"),
    ('{"auto_capture_threshold": {"negative": NaN}}', "auto_capture_threshold.negative must be a number"),
]


@pytest.mark.parametrize(("content", "complaint"), BAD)
def test_a_bad_file_is_named_and_the_hook_captures_without_it(project, content, complaint):
    project.write(OWN, content)
    message = project.run("feedback", "perfect", code=1)["message"]
    assert OWN in message
    assert complaint in message

    payload = project.conversation().payload("UserPromptSubmit", prompt="never use npm here")
    assert project.spawn("claude", program="hardwon-hook", stdin=payload).returncode == 0
    assert complaint in project.faults()
    assert [event["type"] for event in events(project)] == ["correction"]
