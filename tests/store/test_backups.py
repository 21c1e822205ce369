import pytest

from hardwon.store import backups


def back_up(project):
    with project.store() as store:
        return backups.back_up_and_rotate(store)


def test_one_a_day_and_only_a_few(project, clock):
    for day in range(1, 6):
        clock(f"2027-01-0{day}")
        assert back_up(project)
        assert back_up(project) is None
    assert sorted(path.name[-5:-3] for path in project.root.glob(".git/hardwon/backups/*")) == ["03", "04", "05"]


@pytest.mark.parametrize(
    "damage", [lambda data: b"junk" * 2000, lambda data: data[:4096] + b"\xff" * (len(data) - 4096), lambda data: b""]
)
def test_doctor_restores_a_damaged_database_and_sets_it_aside(project, damage):
    project.rule("a", "enforce: deny\ncommand: npm")
    project.run("record", "mistake", "--problem", "before the backup")
    back_up(project)
    database = project.root / ".git/hardwon/hardwon.db"
    database.write_bytes(damage(database.read_bytes()))
    assert not project.run("doctor", code=2)["report"]["ok"]
    assert project.conversation().bash("npm i").decision == "deny"
    assert project.run("doctor", "--fix")["report"]["ok"]
    assert [event["problem"] for event in project.run("list", "events")["items"]] == ["before the backup"]
    assert project.run("show", "a")["saves"] == 1
    assert list(project.root.glob(".git/hardwon/damaged/*.db"))


def test_without_a_backup_it_starts_afresh(project):
    (project.root / ".git/hardwon/hardwon.db").write_bytes(b"junk" * 2000)
    assert project.run("list", code=2)["reason"] == "corrupt_database"
    assert "no sound backup" in project.run("doctor", "--fix")["fixed"][0]
    assert project.run("list")["items"] == []
