"""A database of format 1, as 0.1.0 left it, with its backups, spool and archive."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from hardwon.base.errors import LockTimeout
from hardwon.base.workspace import Workspace
from hardwon.store import backups, database
from tests.released import make

RELEASE = make.FOLDER / "0.1.0"


@pytest.fixture
def path(repo, clock):
    clock(make.NOW)
    make.unpack(RELEASE, repo)
    return repo.root / ".git/hardwon/hardwon.db"


def query(path, sql):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(sql).fetchall()


def version(path):
    return query(path, "PRAGMA user_version")[0][0]


def problems(repo):
    return [event["problem"] for event in repo.run("list", "events", "--all")["items"]]


def test_every_row_survives_and_the_schema_is_that_of_a_new_database(repo, path, tmp_path):
    names = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'search%'"
    selects = [
        f"SELECT {', '.join(row[1] for row in query(path, f'PRAGMA table_info({name})'))} FROM {name}"
        for (name,) in query(path, names)
    ]
    before = {sql: set(query(path, sql)) for sql in selects}
    database.Store(Workspace.require(repo.root)).close()
    assert version(path) == database.latest_format() > 1
    assert {sql: rows - set(query(path, sql)) for sql, rows in before.items()} == {sql: set() for sql in selects}
    with closing(sqlite3.connect(tmp_path / "new.db")) as new:
        database.migrate(new)
    schema = "SELECT name, sql FROM sqlite_master ORDER BY name"
    assert query(path, schema) == query(tmp_path / "new.db", schema)


def test_the_old_spool_is_stored_and_the_old_archive_is_read(repo, path):
    archived = [json.loads(line)["problem"] for line in next(path.parent.glob("archive/*")).read_text().splitlines()]
    assert set(archived) <= set(problems(repo))
    assert query(path, "SELECT count(*) FROM calls WHERE command = 'npm ci'") == [(1,)]
    assert (list(path.parent.glob("spool/*")), repo.faults()) == ([], "")


def test_an_old_backup_can_be_scrubbed_and_restored(repo, path):
    (path.parent / "backups").mkdir()
    backup = shutil.copy(path, path.parent / "backups/hardwon-2026-05-28.db")
    [(number,)] = query(path, "SELECT id FROM events WHERE type = 'failure'")
    repo.run("forget", number)
    before = problems(repo)
    assert backups.list_all(Workspace.require(repo.root)) == [str(backup)]
    shutil.copy(RELEASE / "private/hardwon.db", backup)
    path.write_bytes(b"junk" * 2000)
    assert repo.run("doctor", "--fix")["report"]["ok"]
    assert version(path) == database.latest_format()
    assert "Forgot the seed" in set(before) & set(problems(repo))


def test_a_read_only_database_is_read_and_left_as_it_is(repo, path, monkeypatch):
    before = path.read_bytes()
    monkeypatch.setattr(database, "_can_write", lambda _: False)
    assert "Forgot the seed" in problems(repo)
    for question in make.QUESTIONS:
        if "--dry-run" not in question:
            repo.run(*question.split())
    assert repo.run("record", "mistake", "--problem", "queued")["queued"]
    assert (path.read_bytes() == before, repo.faults()) == (True, "")


def test_a_locked_database_is_read_and_migrated_later(repo, path):
    with closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN IMMEDIATE")
        chat = repo.conversation()
        chat.start()
        assert chat.bash("npm i").decision == "deny"
        with database.Store(Workspace.require(repo.root), lock_timeout=1) as store:
            assert store.db.execute("SELECT count(*) FROM events").fetchone()[0] > 0
            assert database.format_version(store.db) == database.latest_format()
            with pytest.raises(sqlite3.OperationalError) as refused, store.transaction():
                pass
        assert isinstance(database.as_expected_error(refused.value), LockTimeout)
        assert version(path) == 1
    repo.run("list")
    assert version(path) == database.latest_format()


def test_a_last_statement_without_a_semicolon_is_run(tmp_path):
    (script := tmp_path / "a.sql").write_text("CREATE TABLE a (x);\nCREATE TABLE b (x)\n-- done\n")
    with closing(sqlite3.connect(":memory:")) as db:
        database.run_migration_script(db, script)
        assert db.execute("SELECT count(*) FROM sqlite_master").fetchone() == (2,)
