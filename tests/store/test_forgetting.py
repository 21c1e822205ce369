from hardwon.store import backups

WORD = "quokka"


def traces(project):
    files = [path for path in (project.root / ".git/hardwon").rglob("*") if path.is_file()]
    return [path.name for path in files if WORD.encode() in path.read_bytes().lower()]


def forget_latest(project):
    event = project.run("list", "events")["items"][0]
    with project.store() as store:
        backups.back_up_and_rotate(store)
    assert len(traces(project)) >= 2
    project.run("forget", f"event:{event['id']}")


def test_a_correction_goes_with_its_proposal(project):
    project.conversation().say(f'No, never mention the "{WORD}" café in commit messages')
    assert len(project.run("review")["proposals"]) == 1
    forget_latest(project)
    assert traces(project) == []
    assert project.run("review")["proposals"] == []
    assert [event["problem"] for event in project.run("list", "events")["items"]] == ["[forgotten]"]


def test_a_failure_goes_with_its_call(project):
    project.conversation().ran(f"deploy --to {WORD}", f"error: cannot reach {WORD}", 1)
    forget_latest(project)
    assert traces(project) == []


def test_a_copy_in_a_lesson_leaves_the_search_index(project):
    project.run("record", "mistake", "--problem", f"Fed the {WORD} twice", "--tags", WORD)
    project.run("lesson", "add", "Count the meals", "--evidence", f"Fed the {WORD} twice")
    assert project.run("search", WORD)["result_count"] == 1
    forget_latest(project)
    assert traces(project) == []
    assert [project.run("search", word)["result_count"] for word in (WORD, "meals")] == [0, 1]


def test_a_compacted_event_leaves_the_archive(project, clock):
    clock("2026-01-05")
    name = project.run("record", "mistake", "--problem", f"Fed the {WORD} twice")["id"]
    project.run("record", "mistake", "--problem", "Something else")
    clock("2026-06-01")
    project.run("compact")
    project.run("forget", name)
    project.run("compact")
    assert traces(project) == []
    assert "Something else" in (project.root / ".git/hardwon/archive/events-2026-01.jsonl").read_text()


def test_an_unknown_event(project):
    assert project.run("forget", "event:99", code=1)["reason"] == "not_found"


def test_a_long_failed_command_leaves_the_hook_and_the_details(project):
    project.rule("tests", "enforce: deny\ncommand: git commit\nrequires: pytest")
    line = f"pytest -k '{WORD} one' {'tests ' * 90}&& echo {WORD} > notes.txt"
    project.conversation().ran(line, f"Error: no {WORD.upper()} here", 1)
    forget_latest(project)
    assert traces(project) == []


def test_a_correction_goes_with_its_item(project):
    project.conversation().say(f"No, never do that {WORD} thing again")
    assert project.run("learn", "--pending")["items"]
    forget_latest(project)
    assert traces(project) == []
