import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from hardwon.store import database


@pytest.fixture
def path(project):
    project.rule("a", "enforce: deny\ncommand: npm install")
    project.run("list")
    return project.root / ".git/hardwon/hardwon.db"


def test_twenty_first_users_at_once_store_twenty_events(project):
    shutil.rmtree(project.root / ".git/hardwon")

    def capture(number):
        if number % 2:
            return project.spawn("record", "mistake", "--problem", f"number {number}")
        prompt = project.conversation(f"c{number}").payload("UserPromptSubmit", prompt="No, never use npm, use pnpm")
        return project.spawn("claude", program="hardwon-hook", stdin=prompt)

    with ThreadPoolExecutor(20) as pool:
        assert [done.stderr for done in pool.map(capture, range(20))] == [""] * 20
    assert len(project.run("list", "events")["items"]) == 20


def test_with_the_database_locked_the_hook_answers_and_its_events_are_stored_later(project, path):
    chat = project.conversation()
    with closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        chat.start()
        assert chat.bash("npm install").decision == "deny"
        chat.stop()
        assert project.run("show", "a")["saves"] == 0
    assert project.run("show", "a")["saves"] == 1


def test_a_spool_file_that_outlives_its_transaction_is_not_stored_again(project, path):
    project.rule("b", "load: always")
    project.conversation().say("go on")
    (file,) = path.parent.glob("spool/*")
    data = file.read_bytes()
    assert project.run("show", "b")["loads"] == 1
    file.write_bytes(data)
    assert project.run("show", "b")["loads"] == 1


def test_a_newer_format_is_refused_and_left_untouched(project, path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 999")
    before = path.read_bytes()
    assert project.run("list", code=2)["reason"] == "newer_format"
    assert not project.run("doctor", "--fix", code=2)["report"]["ok"]
    assert project.conversation().bash("npm install").decision == "deny"
    assert path.read_bytes() == before


def test_migrations_run_in_order_and_all_or_nothing(project, path, tmp_path, monkeypatch):
    project.run("record", "mistake", "--problem", "kept")
    formats = shutil.copytree(database.FORMATS, tmp_path / "formats")
    script = formats / str(database.latest_format() + 1) / "next.sql"
    script.parent.mkdir()
    script.write_text("CREATE TABLE added (x);\nINSERT INTO missing VALUES (1);\n")
    monkeypatch.setattr(database, "FORMATS", formats)
    assert not project.run("list", code=2)["ok"]
    script.write_text("CREATE TABLE added (x);\nINSERT INTO added SELECT problem FROM events;\n")
    with project.store() as store:
        assert [row[0] for row in store.db.execute("SELECT x FROM added")] == ["kept"]
        assert database.format_version(store.db) == int(script.parent.name)


def test_a_clock_that_jumps_back_breaks_nothing(project, clock):
    clock("2027-06-01")
    slug = project.run("teach", "never use npm", "--yes")["rule"]
    clock("2020-01-01")
    assert project.conversation().bash("npm install").decision == "deny"
    assert project.run("show", slug)["confidence"] == 0.9
    project.run("archive", slug, "--reason", "done")
    first, second = project.run("history", slug)["entries"]
    assert (first["end_at"] >= first["start_at"], second["event_type"]) == (True, "archived")


def test_the_log_stays_small_and_is_checkpointed_only_under_the_write_lock(project, path):
    could_write = []

    def on_statement(sql):
        if "wal_checkpoint" in sql:
            try:
                other.execute("BEGIN IMMEDIATE")
                other.rollback()
                could_write.append(True)
            except sqlite3.OperationalError:
                could_write.append(False)

    with project.store() as store, closing(sqlite3.connect(path, timeout=0)) as other:
        assert store.db.execute("PRAGMA wal_autocheckpoint").fetchone()[0] == 0
        store.db.set_trace_callback(on_statement)
        for number in range(30):
            with store.transaction():
                store.db.execute("REPLACE INTO marks VALUES ('large', ?)", (f'"{number}{"x" * 10**6}{number}"',))
            assert path.with_name("hardwon.db-wal").stat().st_size < 7 * 10**6
    assert set(could_write) == {False}
