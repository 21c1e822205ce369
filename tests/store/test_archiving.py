import pytest


def test_archive_and_restore_move_the_file_and_write_history(project, clock):
    clock("2027-01-05")
    text = project.rule("api/paging", "enforce: deny\ncommand: npm").read_text()
    assert project.run("archive", "paging", "--reason", "x", "--dry-run")["archived_entry_id"] is None
    assert project.run("history")["entries"] == []
    done = project.cli("archive", "rule:api/paging", "--reason", "unused")
    assert "[warn]" in done.stderr
    assert (project.root / ".hardwon/rules/_archived/2027-01-05/api/paging.md").read_text() == text
    assert not project.run("archive", "api/paging", "--reason", "again")["changed"]
    assert project.conversation().bash("npm i").decision == ""
    assert [[one["status"] for one in project.run("list", *flag)["items"]] for flag in ([], ["--all"])] == [
        [],
        ["archived"],
    ]
    assert project.run("restore", "api/paging")["dest_path"] == ".hardwon/rules/api/paging.md"
    entries = project.run("history", "api/paging")["entries"]
    assert [(one["event_type"], one["reason"], bool(one["end_at"])) for one in entries] == [
        ("archived", "unused", True),
        ("restored", "", False),
    ]


def test_a_taken_name_is_numbered_and_a_taken_place_is_refused(project):
    for title in ("First", "Second"):
        project.rule("a", title=title)
        destination = project.run("archive", "a", "--reason", "x")["dest_path"]
    assert destination.endswith("/a-1.md")
    project.run("restore", "a")
    assert project.run("show", "a")["title"] == "Second"
    assert project.run("restore", "a", code=1)["reason"] == "place_taken"


def test_brains_and_lessons(project):
    project.write(".hardwon/brains/dev/hooks.brain.json", '{"nodes": []}')
    for name in ("brain:dev/hooks", project.run("lesson", "add", "Seed first")["id"].replace("lesson", "learning")):
        project.run("archive", name, "--reason", "x")
        assert project.run("show", name)["status"] == "archived"
        project.run("restore", name)
        assert project.run("show", name)["status"] == "active"


@pytest.mark.parametrize("name", ["rule:../config", "rule:/etc/hostname", "brain:..", "rule:a\\b", "rule:", "rule:a\0"])
def test_an_id_cannot_reach_outside(project, name):
    assert project.run("archive", name, "--reason", "x", code=1)["reason"] == "invalid_id"


def test_an_unknown_id_suggests_the_nearest(project):
    project.rule("no-force-push")
    assert "did you mean rule:no-force-push?" in project.run("show", "rule:no-froce-push", code=1)["message"]


def test_a_failed_step_changes_nothing(project, clock):
    clock("2027-01-05")
    file = project.rule("a")
    project.write(".hardwon/rules/_archived/2027-01-05", "in the way")
    project.run("archive", "a", "--reason", "x", code=1)
    assert (file.exists(), project.run("history")["entries"]) == (True, [])
