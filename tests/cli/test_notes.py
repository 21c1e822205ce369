import pytest


def texts(project):
    return [(one["type"], one["text"]) for one in project.run("note", "--list")["items"]]


def test_a_note_comes_back_until_it_is_cleared(project):
    project.run("note", "We ship on Tuesday", "--type", "Decision")
    project.run("note", "We ship on Tuesday", "--type", "decision")
    project.run("wal-capture", project.root, "BLOCKER", "Staging is down")
    assert texts(project) == [("decision", "We ship on Tuesday"), ("blocker", "Staging is down")]
    chat = project.conversation()
    assert "We ship on Tuesday" in chat.start().context
    assert project.run("note", "--clear", 1)["cleared"] == 1
    again = chat.start("compact").context
    assert ("Tuesday" in again, "Staging is down" in again) == (False, True)
    assert project.run("note", "--clear")["cleared"] == 1
    assert "Staging" not in project.conversation().start().context


def test_the_longest_note_is_still_shown(project):
    project.run("note", "注" * 833)
    assert "注" * 833 in project.conversation().start().context


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ([], "empty_note"),
        (["x", "--type=gossip"], "invalid_type"),
        (["注" * 834], "too_long"),
        (["--clear", "2"], "not_found"),
        (["--clear="], "not_found"),
        (["x", "--clear"], "bad_arguments"),
    ],
)
def test_bad_input_changes_nothing(project, arguments, reason):
    project.run("note", "Kept")
    assert project.run("note", *arguments, code=1)["reason"] == reason
    assert texts(project) == [("fact", "Kept")]
