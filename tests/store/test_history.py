import sqlite3
from contextlib import closing

import pytest


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM history",
        "DELETE FROM history WHERE end_at IS NULL",
        "UPDATE history SET reason = 'another'",
        "UPDATE history SET state = 'complete' WHERE end_at IS NULL",
        "UPDATE history SET end_at = '2099', reason = 'another' WHERE end_at IS NULL",
        "UPDATE history SET end_at = '2099' WHERE end_at IS NOT NULL",
        "UPDATE history SET end_at = NULL WHERE end_at IS NOT NULL",
        "REPLACE INTO history VALUES (1, 'rule:money', 'taught', '2020', NULL, 'open', '', '', '{}')",
    ],
)
def test_the_database_refuses_to_alter_history(project, sql):
    project.rule("money")
    project.run("archive", "money", "--reason", "old")
    project.run("restore", "money")
    before = project.run("history")
    db = sqlite3.connect(project.root / ".git/hardwon/hardwon.db", isolation_level=None)
    with closing(db), pytest.raises(sqlite3.IntegrityError, match="append-only"):
        db.execute(sql)
    assert project.run("history") == before
