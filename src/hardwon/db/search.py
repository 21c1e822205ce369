"""Queries, checks and rebuilds the search index, which formats/1/search.sql describes."""

import json
import re
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import TypeVar

from hardwon.db import database, migrations
from hardwon.db.database import Store
from hardwon.model.errors import Corrupt
from hardwon.text.terms import STOP_WORDS

Result = TypeVar("Result")
OPEN, CLOSE = "«", "»"  # around each match in a snippet
_GAP = "\x1f"
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af\U00020000-\U00031fff]")  # as in search.sql
_RARE = 500  # titles; a word in more of them says little about which lesson is meant
_OBJECTS = "SELECT type, name FROM sqlite_master WHERE name GLOB 'search*'"

# The + keeps SQLite from running the match once for each listed row.
_BEST = """SELECT rowid, bm25(search, 3.0, 1.0) AS score FROM search
    WHERE search MATCH :match AND rowid BETWEEN :low AND :high AND CASE WHEN rowid > 0
        THEN :archived OR +rowid NOT IN (SELECT number FROM lessons WHERE status IN ('archived', 'merged'))
        ELSE +rowid IN (SELECT number FROM search_documents WHERE path IN (SELECT value FROM json_each(:paths))) END
    ORDER BY score, rowid DESC LIMIT :limit"""
_HIT = f"""SELECT search.title, snippet(search, -1, '{OPEN}', '{CLOSE}', '…', 32),
        snippet(search, 0, '{OPEN}', '{CLOSE}', '…', 32), instr(search.body, char(10)) = 1,
        id, status, feature, path, node
    FROM search LEFT JOIN lessons ON lessons.number = search.rowid
        LEFT JOIN search_documents ON search_documents.number = search.rowid
    WHERE search MATCH ? AND search.rowid = ?"""


@dataclass
class Hit:
    """Of a lesson, with its `status` and `feature`; or else of the file at `path`, and maybe one `node` of it."""

    score: float
    title: str
    snippet: str
    lesson: str | None
    status: str | None
    feature: str | None
    path: str | None
    node: str | None


def best(
    db: sqlite3.Connection, words: Sequence[str], limit: int, paths: Sequence[str], lessons: bool, archived: bool
) -> list[Hit]:
    """The hits that have every word, best first, among the files at `paths` and optionally the lessons."""
    match = " ".join(map(_phrase, words))
    span = {"low": -(2**62) if paths else 0, "high": 2**62 if lessons else 0}
    rows = db.execute(_BEST, {"match": match, "archived": archived, "paths": json.dumps(paths), "limit": limit} | span)
    hits = []
    for number, score in rows.fetchall():
        for title, snippet, in_title, only_keywords, *rest in db.execute(_HIT, (match, number)).fetchall():
            snippet = in_title if only_keywords and OPEN in in_title else snippet  # rather than tags and globs
            hits.append(Hit(score, title.replace(_GAP, ""), snippet.replace(_GAP, ""), *rest))
    return hits


def near_lessons(store: Store, title: str, limit: int = 40) -> dict[str, str]:
    """Finds likely duplicates, by id: titles with any of this one's rare words, or all of its common ones."""
    words = list(dict.fromkeys(re.findall(r"[^\W_]+", _spaced(title.lower()))))
    phrases = list(map(_phrase, [word for word in words if word not in STOP_WORDS] or words))[:40]
    count = f"SELECT count(*) FROM (SELECT 1 FROM search WHERE title MATCH ? AND rowid > 0 LIMIT {_RARE})"
    rare = [phrase for phrase in phrases if store.db.execute(count, (phrase,)).fetchone()[0] < _RARE]
    sql = """SELECT id, title FROM lessons JOIN (
        SELECT rowid AS found FROM search WHERE title MATCH ? AND rowid > 0 ORDER BY bm25(search), rowid LIMIT ?
    ) ON number = found"""
    matches = (" OR ".join(rare), " ".join(phrase for phrase in phrases if phrase not in rare))
    return {row[0]: row[1] for match in matches if match for row in store.db.execute(sql, (match, limit))}


def mending(store: Store, work: Callable[[], Result]) -> Result:
    """Runs work that needs the index. If the index is damaged, rebuilds it and runs the work again."""
    try:
        return work()
    except sqlite3.DatabaseError as error:
        if not _is_damage(error):
            raise
        if not store.writable:
            raise Corrupt("corrupt_index", "the search index is damaged; run `hardwon doctor --fix`") from error
    rebuild(store)
    return work()


def rebuild(store: Store) -> None:
    """Rebuilds the search index. Files are read again by the next search."""
    with store.transaction():
        try:
            store.db.execute("DROP TABLE IF EXISTS search")
        except sqlite3.DatabaseError:
            # SQLite cannot drop an index that it cannot open. Once it is struck out, its parts are ordinary tables.
            store.db.execute("PRAGMA writable_schema = ON")
            store.db.execute("DELETE FROM sqlite_master WHERE name = 'search'")
            store.db.execute("PRAGMA writable_schema = RESET")
        for kind, name in store.db.execute(_OBJECTS).fetchall():
            store.db.execute(f'DROP {kind} IF EXISTS "{name}"')
        migrations.run(store.db, migrations.FORMATS / "1" / "search.sql")


def is_sound(store: Store) -> bool:
    """Whether every part is there and agrees with the lessons. FTS5's own check is left out if we may not write."""
    with closing(scratch()) as model:
        if set(model.execute(_OBJECTS)) - {tuple(row) for row in store.db.execute(_OBJECTS)}:
            return False
    agrees = """SELECT (SELECT count(*) FROM search) = count(*) + (SELECT count(*) FROM search_documents)
        AND count(*) = total(replace(search.title, char(31), '') = lessons.title
            AND substr(replace(body, char(31), ''), 1, length(evidence)) = evidence)
        FROM lessons LEFT JOIN search ON search.rowid = number"""
    try:
        if not store.db.execute(agrees).fetchone()[0]:
            return False
        store.db.execute("SELECT count(*) FROM search WHERE search MATCH 'rule'").fetchone()
        store.wait_at_most(0)
        store.db.execute("INSERT INTO search (search) VALUES ('integrity-check')")
    except sqlite3.DatabaseError as error:
        return not _is_damage(error)
    finally:
        store.wait_at_most(store.patience)
    return True


def scratch() -> sqlite3.Connection:
    """Returns an empty index in memory."""
    db = sqlite3.connect(":memory:")
    for script in ("lessons.sql", "search.sql"):
        migrations.run(db, migrations.FORMATS / "1" / script)
    return db


def _is_damage(error: sqlite3.DatabaseError) -> bool:
    return not database.is_unavailable(error) and (getattr(error, "sqlite_errorcode", 0) != sqlite3.SQLITE_INTERRUPT)


def _spaced(text: str) -> str:
    return _UNSPACED.sub(r" \g<0> ", text)


def _phrase(word: str) -> str:
    """Quotes a word, so that no character is an FTS5 operator."""
    return '"' + _spaced(word).replace('"', '""') + '"'
