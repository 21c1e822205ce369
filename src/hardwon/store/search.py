"""Searches rules, lessons and brains with SQLite's full-text index, defined in formats/1/search.sql.

Rule and brain files can change at any time, so each search first updates the index for them.
"""

import json
import os
import re
import sqlite3
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from hardwon.base import files
from hardwon.base.errors import BadInput, CorruptData
from hardwon.base.strings import printable, storable
from hardwon.base.text.terms import STOP_WORDS
from hardwon.guard.secrets import redact
from hardwon.rules import rulefile
from hardwon.store import brains, database, lookup
from hardwon.store.database import Store
from hardwon.store.lookup import ItemReference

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
_LOCK_TIMEOUT = 0.05  # seconds: a search is a read, and does not queue behind a writer
MAX_QUERY = 500
MAX_LIMIT = 50
SURFACES = {
    "all": ("rule", "lesson", "brain"),
    "rules": ("rule",),
    "lessons": ("lesson",),
    "learnings": ("lesson",),
    "brains": ("brain",),
}


@dataclass
class Hit:
    """One search result: either a lesson, or the rule or brain file at `path`. For a brain, `node` is the note's id."""

    score: float
    title: str
    snippet: str
    lesson: str | None
    status: str | None
    feature: str | None
    path: str | None
    node: str | None


def best_hits(
    db: sqlite3.Connection, words: Sequence[str], limit: int, paths: Sequence[str], lessons: bool, archived: bool
) -> list[Hit]:
    """Returns the hits that have every word, best first, among the files at `paths` and optionally the lessons."""
    match = " ".join(map(_quote_word, words))
    span = {"low": -(2**62) if paths else 0, "high": 2**62 if lessons else 0}
    rows = db.execute(_BEST, {"match": match, "archived": archived, "paths": json.dumps(paths), "limit": limit} | span)
    hits = []
    for number, score in rows.fetchall():
        for title, snippet, in_title, only_keywords, *rest in db.execute(_HIT, (match, number)).fetchall():
            snippet = in_title if only_keywords and OPEN in in_title else snippet  # rather than tags and globs
            hits.append(Hit(score, title.replace(_GAP, ""), snippet.replace(_GAP, ""), *rest))
    return hits


def similar_lessons(store: Store, title: str, limit: int = 40) -> dict[str, str]:
    """Finds lessons whose titles may duplicate this title, by shared rare words. Returns their titles by id."""
    words = list(dict.fromkeys(re.findall(r"[^\W_]+", _space_out_cjk(title.lower()))))
    phrases = list(map(_quote_word, [word for word in words if word not in STOP_WORDS] or words))[:40]
    count = f"SELECT count(*) FROM (SELECT 1 FROM search WHERE title MATCH ? AND rowid > 0 LIMIT {_RARE})"
    rare = [phrase for phrase in phrases if store.db.execute(count, (phrase,)).fetchone()[0] < _RARE]
    sql = """SELECT id, title FROM lessons JOIN (
        SELECT rowid AS found FROM search WHERE title MATCH ? AND rowid > 0 ORDER BY bm25(search), rowid LIMIT ?
    ) ON number = found"""
    matches = (" OR ".join(rare), " ".join(phrase for phrase in phrases if phrase not in rare))
    return {row[0]: row[1] for match in matches if match for row in store.db.execute(sql, (match, limit))}


def with_index_repair(store: Store, work: Callable[[], Result]) -> Result:
    """Runs work that needs the index. If the index is damaged, rebuilds it and runs the work again."""
    try:
        return work()
    except sqlite3.DatabaseError as error:
        if not _is_corruption_error(error):
            raise
        if not store.writable:
            raise CorruptData("corrupt_index", "the search index is damaged; run `hardwon doctor --fix`") from error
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
        database.run_migration_script(store.db, database.FORMATS / "1" / "search.sql")


def is_index_intact(store: Store) -> bool:
    """Returns whether the search index is complete and agrees with the lessons."""
    with closing(create_in_memory_index()) as model:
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
        store.set_lock_timeout(0)
        store.db.execute("INSERT INTO search (search) VALUES ('integrity-check')")
    except sqlite3.DatabaseError as error:
        return not _is_corruption_error(error)
    finally:
        store.set_lock_timeout(store.lock_timeout)
    return True


def create_in_memory_index() -> sqlite3.Connection:
    """Returns an empty index in memory."""
    db = sqlite3.connect(":memory:")
    for script in ("lessons.sql", "search.sql"):
        database.run_migration_script(db, database.FORMATS / "1" / script)
    return db


def _is_corruption_error(error: sqlite3.DatabaseError) -> bool:
    return not database.is_unavailable(error) and (getattr(error, "sqlite_errorcode", 0) != sqlite3.SQLITE_INTERRUPT)


def _space_out_cjk(text: str) -> str:
    return _UNSPACED.sub(r" \g<0> ", text)


def _quote_word(word: str) -> str:
    """Quotes a word, so that no character is an FTS5 operator."""
    return '"' + _space_out_cjk(word).replace('"', '""') + '"'


@contextmanager
def updated_indexes(
    store: Store, items: Sequence[ItemReference]
) -> Iterator[list[tuple[sqlite3.Connection, list[str]]]]:
    """Updates the search index for these files, and yields each index to search, with the paths that it holds.

    If the database cannot be written now, changed files go into a second, in-memory index.
    """
    known = {row[0]: row[1] for row in store.db.execute("SELECT DISTINCT path, stamp FROM search_documents")}
    stamps = {item.path: _file_stat_signature(item.path) for item in items}
    changed = [item for item in items if known.get(item.path) != stamps[item.path]]
    # Worktrees share the index, so a file that is not among ours stays for as long as it exists.
    gone = [path for path in known if path not in stamps and not os.path.exists(path)]
    if not (changed or gone) or _update_index(store, changed, gone, stamps):
        yield [(store.db, list(stamps))]
        return
    with closing(create_in_memory_index()) as memory:
        _add_to_index(store, memory, changed, stamps)
        kept = [path for path, stamp in stamps.items() if known.get(path) == stamp]
        yield [(store.db, kept), (memory, [item.path for item in changed])]


def _indexing_errors(db: sqlite3.Connection, paths: list[str]) -> list[str]:
    """Returns the error message for each of these files that could not be indexed."""
    rows = db.execute("SELECT path, problem FROM search_documents WHERE problem != '' ORDER BY path")
    return [problem for path, problem in rows if path in paths]


def _update_index(store: Store, changed: list[ItemReference], gone: list[str], stamps: dict[str, str]) -> bool:
    store.set_lock_timeout(_LOCK_TIMEOUT)
    try:
        with store.transaction():
            outdated = json.dumps([*gone, *(item.path for item in changed)])
            store.db.execute("DELETE FROM search_documents WHERE path IN (SELECT value FROM json_each(?))", (outdated,))
            _add_to_index(store, store.db, changed, stamps)
    except sqlite3.OperationalError as error:
        if not database.is_unavailable(error):
            raise
        return False
    finally:
        store.set_lock_timeout(store.lock_timeout)
    return True


def _add_to_index(store: Store, db: sqlite3.Connection, items: list[ItemReference], stamps: dict[str, str]) -> None:
    number = db.execute("SELECT coalesce(min(number), 0) FROM search_documents").fetchone()[0]
    for item in items:
        try:
            found, problem = _searchable_texts(store, item), ""
        except BadInput as error:
            found, problem = [], redact(error.message)
        # A file with nothing in it gets an empty row, so that it is not read again until it changes.
        for node, *texts in found or [("", "", "")]:
            number -= 1
            row = (number, item.path, stamps[item.path], node, problem)
            db.execute("INSERT INTO search_documents VALUES (?, ?, ?, ?, ?)", row)
            db.execute("INSERT INTO search_input VALUES (?, ?, ?)", (number, *map(redact, map(printable, texts))))


def _searchable_texts(store: Store, item: ItemReference) -> list[tuple[str, str, str]]:
    """Returns the (node id, title, body) entries to index for a file: one for a rule, and one for each brain node."""
    if item.kind == "brain":
        return [(node.id, node.title, node.text) for node in brains.read(store, item.path)]
    compiled = None if item.archived else store.rulebook.get(item.name)
    rule = (
        compiled
        or rulefile.read(_path_inside_workspace(store, item), item.name, store.workspace.relative(item.path))[0]
    )
    described = [str(rule.fields.get(name, "")) for name in ("title", "description")]
    watched = [
        text
        for entry in rule.entries
        for name in entry.fields
        if name != "when"
        for text in _all_strings_in(entry.fields[name])
    ]
    words = " ".join([rule.category, *rule.tags, *rule.triggers, *watched, item.name])
    return [("", rule.title, "\n".join([rule.body, *(text for text in described if text != rule.title), words]))]


def _all_strings_in(value: object) -> list[str]:
    """Returns all strings of a value. Regex escapes are removed, or `\\b` would join the word after it."""
    if isinstance(value, dict | list):
        return [text for one in (value.values() if isinstance(value, dict) else value) for text in _all_strings_in(one)]
    return [re.sub(r"\\[a-zA-Z]", " ", value)] if isinstance(value, str) else []


def _path_inside_workspace(store: Store, item: ItemReference) -> str:
    if item.folder == store.workspace.rules and not files.is_within(item.path, os.path.dirname(store.workspace.folder)):
        raise BadInput("bad_rule", f"{store.workspace.relative(item.path)}:1: a link that leads out of the project")
    return item.path


def _file_stat_signature(path: str) -> str:
    try:
        stat = os.stat(path)
    except OSError:
        return ""
    return f"{stat.st_mtime_ns} {stat.st_ctime_ns} {stat.st_size} {stat.st_ino}"


def search(
    store: Store, query: str, *, limit: int = 5, surface: str = "all", include_archived: bool = False
) -> dict[str, Any]:
    """Searches rules, lessons and brains.

    Every word must match, and none is an operator. A lower score is better. Raises BadInput.
    """
    query, surface, limit = storable(query).strip(), surface.strip().lower(), min(limit, MAX_LIMIT)
    if not query:
        raise BadInput("query_empty", "say what to search for")
    if len(query) > MAX_QUERY:
        raise BadInput("query_too_long", f"the query has {len(query):,} characters, and may have {MAX_QUERY}")
    if surface not in SURFACES:
        raise BadInput("invalid_surface", f"the surface is {surface!r}, but must be one of {', '.join(SURFACES)}")
    if limit < 1:
        raise BadInput("invalid_limit", "the limit must be 1 or more")
    asked = {"query": query, "surface": surface, "limit": limit}
    words = [word for word in dict.fromkeys(unicodedata.normalize("NFC", query).split()) if any(map(str.isalnum, word))]
    if not words:
        refusal = {"ok": False, "reason": "query_unparseable", "message": "the query has no letter or digit"}
        return refusal | asked | {"result_count": 0, "results": []}
    kinds = SURFACES[surface]
    items = _files_to_search(store, kinds, include_archived)

    def run_query() -> dict[str, Any]:
        hits, skipped = [], []
        with updated_indexes(store, list(items.values())) as indexes:
            for db, paths in indexes:
                hits += best_hits(db, words, limit, paths, "lesson" in kinds, include_archived)
                skipped += _indexing_errors(db, paths)
        results = [_hit_json(hit, items) for hit in sorted(hits, key=lambda hit: hit.score)[:limit]]
        return asked | {"result_count": len(results), "results": results, "skipped": skipped}

    return with_index_repair(store, run_query)


def _files_to_search(store: Store, kinds: tuple[str, ...], include_archived: bool) -> dict[str, ItemReference]:
    listings = (lookup.list_in_force, lookup.list_archived) if include_archived else (lookup.list_in_force,)
    found = (item for kind in kinds if kind != "lesson" for listing in listings for item in listing(store, kind))
    return {item.path: item for item in found}


def _hit_json(hit: Hit, items: dict[str, ItemReference]) -> dict[str, Any]:
    item = items[hit.path] if hit.path else ItemReference("lesson", hit.lesson or "")
    return {
        "id": item.id,
        "target_type": "learning" if item.kind == "lesson" else item.kind,
        "target_id": item.name,
        "node": hit.node or None,
        "feature_slug": hit.feature or None,
        "status": hit.status or ("archived" if item.archived else "active"),
        "title": hit.title,
        "snippet": " ".join(hit.snippet.replace(CLOSE + OPEN, "").split()),
        "score": hit.score,
    }
