import pytest

from tests.project import Project

NO_NPM = "enforce: deny\ncommand: npm install"


def kinds(project, *name):
    return [(one["target"], one["event_type"]) for one in project.run("history", *name)["entries"]]


@pytest.fixture
def clone(project, tmp_path):
    for slug in ("old", "loose", "retired"):
        project.rule(slug, NO_NPM)
    project.commit()
    project.git("clone", "-q", ".", str(tmp_path / "clone"))
    return Project(tmp_path / "clone")


def test_a_pull_gives_one_line_at_the_next_start_and_is_in_the_history(project, clone):
    assert (clone.conversation().start().notice, kinds(clone)) == ("", [])
    for slug in ("a", "b", "api/Cé"):
        project.rule(slug)
    project.rule("loose", "enforce: warn\ncommand: npm install")
    (project.root / ".hardwon/rules/old.md").unlink()
    project.run("archive", "retired", "--reason", "done")
    project.commit()
    clone.git("pull", "-q")
    clone.run("list")  # a command before the start does not use the news up
    assert clone.conversation().start().notice == (
        "Hardwon: rules changed: 3 added (a, api/cé, b), 2 removed (old, retired), 1 weakened (loose)."
        " See `hardwon history`"
    )
    assert clone.conversation().start().notice == ""
    assert [kind for _, kind in kinds(clone)] == ["added", "added", "added", "edited", "removed", "archived"]
    assert all(one["reason"].startswith("commit ") for one in clone.run("history")["entries"])
    assert "enforce: deny -> warn" in clone.cli("history", "loose").stdout
    assert kinds(clone, "old") == [("rule:old", "removed")]


def test_a_hand_edit_is_in_the_history_and_is_news_only_if_it_weakens(clone):
    clone.conversation().start()
    clone.rule("old", "enforce: deny\ncommand: [npm install, yarn]")
    assert clone.conversation().start().notice == ""
    [entry] = clone.run("history")["entries"]
    assert entry["reason"] == "outside Hardwon"
    assert entry["data"]["changes"] == {"command": {"from": ["npm install"], "to": ["npm install", "yarn"]}}
    clone.rule("old", "# only a comment\nenforce: deny\ncommand: [npm install, yarn]")
    assert len(kinds(clone)) == 1
    clone.rule("old", NO_NPM + "\nunless: npm install -g")
    assert "1 weakened (old)" in clone.conversation().start().notice


def test_hardwon_s_own_changes_are_recorded_once_and_are_no_news(clone):
    clone.conversation().start()
    slug = clone.run("teach", "never use yarn", "--yes")["rule"]
    clone.conversation().bash("yarn why x")
    clone.run("wrong", slug, "--narrow")
    clone.run("archive", slug, "--reason", "x")
    clone.run("restore", slug)
    assert [kind for _, kind in kinds(clone)] == ["taught", "amended", "archived", "restored"]
    assert "rules changed" not in clone.conversation().start().notice


def test_a_broken_file_or_a_trip_to_another_branch_or_worktree_is_no_change(clone, tmp_path):
    clone.conversation().start()
    clone.git("worktree", "add", "-q", "-b", "other", str(tmp_path / "other"))
    other = Project(tmp_path / "other")
    other.rule("extra")
    other.commit()
    for _ in range(2):
        assert (kinds(other), kinds(clone)) == ([], [])
    clone.write(".hardwon/rules/old.md", "")
    assert kinds(clone) == []
    clone.git("checkout", "-qf", "--detach", "other")
    clone.run("list")
    clone.git("checkout", "-q", "main")
    assert clone.conversation().start().notice == ""


def test_a_secret_in_a_hand_written_rule_is_not_stored(clone):
    secret = "ghp_" + "q7Rt2M9xW4Lb6Zc3" * 2 + "a1B2"
    clone.run("list")
    clone.rule("old", NO_NPM, body=f"Use the token {secret}")
    clone.run("list")
    with clone.store() as store:
        stored = "\n".join(store.db.iterdump())
    assert "Use the token" in stored and secret not in stored
