import json

import pytest

from hardwon.store import events


def loads(project):
    with project.store() as store:
        return sorted(events.latest(store, ["rule_loaded", "brain_loaded"]), key=lambda event: event.id)


def test_records_each_and_names_what_has_no_file(project):
    project.rule("api/paging")
    project.write(".hardwon/brains/queues.brain.json", '{"nodes": []}')
    done = project.run("loaded", "rule:Paging", "queues", "rule:ghost", "rule:api/paging", "--agent", "dev")
    assert (done["emitted"], done["missing"]) == (3, ["ghost"])
    assert [(one.type, one.target, one.agent) for one in loads(project)] == [
        ("rule_loaded", "rule:api/paging", "dev"),
        ("brain_loaded", "brain:queues", "dev"),
        ("rule_loaded", "rule:ghost", "dev"),
    ]


def test_is_silent_unless_verbose(project):
    quiet, verbose = (project.cli("loaded", "rule:ghost", "--agent=dev", *more) for more in ([], ["--verbose"]))
    assert quiet.stdout + quiet.stderr == ""
    assert "ghost" in verbose.stdout


def test_the_feature_is_the_given_one_or_the_started_one_or_the_branch(project):
    project.git("switch", "-c", "topic")
    project.run("loaded", "a", "--agent=dev")
    project.run("feature", "start", "checkout")
    project.run("loaded", "a", "--agent=dev")
    project.run("loaded", "a", "--agent=dev", "--feature=other")
    assert [one.feature for one in loads(project)] == ["topic", "checkout", "other"]


def test_the_hook_records_a_load_with_no_word_from_the_agent(project):
    project.rule("tone", "load: always", "Write plainly")
    project.run("feature", "start", "checkout")
    assert "Write plainly" in project.conversation().start().context
    assert [(one.target, one.feature) for one in loads(project)] == [("rule:tone", "checkout")]


def test_the_largest_event_is_under_4_kb(project):
    project.run("loaded", "rule:" + "𠀀" * 240, "--agent", "𠀀" * 200, "--feature", "𠀀" * 200)
    assert len(json.dumps(loads(project)[0].as_json(), ensure_ascii=False).encode()) < 4096


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["--agent=dev"], "missing_target"),
        (["rule:a"], "missing_agent"),
        (["rule:a", "rule:../../etc/passwd", "--agent=dev"], "invalid_id"),
        (["skill:a", "--agent=dev"], "invalid_id"),
        (["lesson:1", "--agent=dev"], "invalid_target"),
        (["rule:a", "--agent", "x" * 5000], "invalid_name"),
    ],
)
def test_bad_input_records_nothing(project, arguments, reason):
    assert project.run("loaded", *arguments, code=1)["reason"] == reason
    assert loads(project) == []
