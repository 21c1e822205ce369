"""Builds the cache behind the rulebook, reading only the files that have changed."""

from __future__ import annotations

import json
import os
import sqlite3
import time
import zlib
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Any

from hardwon.disk import files
from hardwon.disk.workspace import Workspace
from hardwon.matchers import prefilters, requires
from hardwon.model import clock, globs, names
from hardwon.model.errors import BadInput
from hardwon.model.rule import Rule
from hardwon.model.strings import storable
from hardwon.rules import configfile, indexing, rulefile
from hardwon.rules.rulebook import MAX_DEPTH

if TYPE_CHECKING:
    from hardwon.rules.rulebook import Listing

_SCHEMA = """
CREATE TABLE head (head BLOB, crc INTEGER);
CREATE TABLE files (path TEXT PRIMARY KEY, stat TEXT, slug TEXT, active INTEGER, problems TEXT, crc INTEGER, rule BLOB);
CREATE INDEX files_by_slug ON files (slug);
CREATE TABLE briefs (slug TEXT PRIMARY KEY, priority, confidence, created, size, narrow) WITHOUT ROWID;
CREATE TABLE titles (slug TEXT PRIMARY KEY, advice, scoped, line) WITHOUT ROWID;
CREATE TABLE postings (kind TEXT, term TEXT, slug TEXT, weight REAL, PRIMARY KEY (kind, term, slug)) WITHOUT ROWID;
CREATE TABLE unindexed (slug TEXT PRIMARY KEY);
INSERT INTO head VALUES ('', 0);
"""


def build(
    workspace: Workspace, listing: Listing, stamp: str, previous: sqlite3.Connection | None, seconds: float
) -> tuple[sqlite3.Connection, dict[str, Any]]:
    """The cache, in memory, and its head. Every rule is read; what is not indexed in `seconds` must wait."""
    deadline = time.monotonic() + seconds
    db = sqlite3.connect(":memory:")
    if previous:
        previous.backup(db)
    else:
        db.executescript(_SCHEMA)
    wanted = _wanted(workspace, listing)
    known = dict(db.execute("SELECT path, stat FROM files"))
    gone = json.dumps([path for path, stat in known.items() if path not in wanted or wanted[path][0] != stat])
    of_gone = "FROM files WHERE path IN (SELECT value FROM json_each(?))"
    for table in ("postings", "briefs", "titles", "unindexed"):
        db.execute(f"DELETE FROM {table} WHERE slug IN (SELECT slug {of_gone} AND active)", (gone,))
    db.execute(f"DELETE {of_gone}", (gone,))
    for path, (stat, slug, problem) in wanted.items():
        if known.get(path) != stat:
            _add(db, workspace, path, stat, slug, problem)
    head = _head(db, workspace, stamp if _index(db, deadline) else f"{stamp} unfinished")
    db.commit()
    return db, head


def save(workspace: Workspace, db: sqlite3.Connection, path: str) -> None:
    """A cache that cannot be saved is only a cost in time."""
    temporary = f"{path}.{os.urandom(6).hex()}.tmp"
    try:
        workspace.private_folder("cache")
        with closing(sqlite3.connect(temporary)) as copy:
            copy.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
            db.backup(copy)
        os.replace(temporary, path)
    except (OSError, sqlite3.Error, BadInput):
        with suppress(OSError):
            files.remove(temporary)


def _wanted(workspace: Workspace, listing: Listing) -> dict[str, tuple[str, str, str]]:
    """For each path: what changes with it, its slug, and why it is no rule, if so."""
    wanted: dict[str, tuple[str, str, str]] = {}
    owners: dict[str, str] = {}
    for top, name, *stat in sorted(listing, key=lambda entry: (entry[0] != workspace.rules, entry[1])):
        path = os.path.join(top, name)
        slug, problem = name.lower().removesuffix(".md"), ""
        if os.path.basename(slug) == "readme" or name.endswith("~") or owners.get(slug, top) != top:
            continue  # the last: the project's rule hides a personal one of the same name
        if os.path.islink(path) and os.path.isdir(path):
            slug, problem = "", "a link to a folder is not followed"
        elif os.path.isdir(path):
            slug, problem = "", f"not read, because rules may lie {MAX_DEPTH} folders deep at most"
        elif not name.lower().endswith(".md"):
            slug, problem = "", "not read, because a rule file's name must end in .md"
        elif not names.is_safe(slug):
            slug, problem = "", "not read, because its name has a colon, a backslash or an unprintable character"
        elif slug in owners:
            slug, problem = "", "not read, because another file has the same name in another letter case"
        owners[slug or path] = top
        wanted[storable(path)] = (f"{stat} {problem}", slug, problem)
    return wanted


def _add(db: sqlite3.Connection, workspace: Workspace, path: str, stat: str, slug: str, problem: str) -> None:
    name = workspace.relative(path).replace("\n", "\\n")
    try:
        if path.startswith(workspace.rules) and not files.is_within(path, os.path.dirname(workspace.folder)):
            problem = "a link that leads out of the project is not followed"
        if problem:
            raise BadInput("bad_rule", f"{name}:1: {problem}")
        rule, warnings = rulefile.read(path, slug, name)
    except BadInput as error:
        db.execute("INSERT INTO files VALUES (?, ?, ?, 0, ?, 0, '')", (path, stat, slug, json.dumps([error.message])))
        return
    found = prefilters.of(rule)
    translations = {glob: globs.translate(glob) for glob in _globs(rule)}
    compiled = json.dumps([rule.title, rule.body, rule.fields, translations, found]).encode()
    row = (path, stat, slug, json.dumps(warnings), zlib.crc32(compiled), compiled)
    db.execute("INSERT INTO files VALUES (?, ?, ?, 1, ?, ?, ?)", row)
    size, narrow = len(rule.text.encode(errors="replace")), bool(rule.agents or rule.branches)
    brief = (
        slug,
        float(rule.priority),
        rule.confidence,
        clock.seconds(rule.created) if rule.created else 0,
        size,
        narrow,
    )
    db.execute("INSERT INTO briefs VALUES (?, ?, ?, ?, ?, ?)", brief)
    title = (slug, rule.is_advice, bool(rule.scope), storable(rule.title_line))
    db.execute("INSERT INTO titles VALUES (?, ?, ?, ?)", title)
    db.execute("INSERT INTO unindexed VALUES (?)", (slug,))
    for kind, choices in found.items():
        _post(db, kind, slug, dict.fromkeys(map(storable, prefilters.index_words(choices)), 1.0))


def _globs(rule: Rule) -> list[str]:
    """Each that the hook may need to match."""
    folders = [glob.removeprefix("!") for glob in rule.values("folder") if glob.strip("!./")]
    steps = requires.steps(rule.values("requires"))
    required = [glob for sort, given in steps if sort in ("read", "changed") for glob in given]
    return [*rule.values("paths"), *rule.scope, *map(globs.anchored, rule.values("branches")), *folders, *required]


def _index(db: sqlite3.Connection, deadline: float) -> bool:
    """Adds the words that recall finds rules by, which is most of the work. Whether all are done."""
    for slug, compiled in db.execute(
        "SELECT slug, rule FROM unindexed JOIN files USING (slug) WHERE active"
    ).fetchall():
        rule = Rule(slug, *json.loads(compiled)[:3])
        _post(db, "term", slug, weights := indexing.weights(rule))
        _post(db, "action", slug, dict.fromkeys(indexing.gate(rule, weights), 1.0))
        db.execute("DELETE FROM unindexed WHERE slug = ?", (slug,))
        if time.monotonic() > deadline:
            return False
    return True


def _post(db: sqlite3.Connection, kind: str, slug: str, weights: dict[str, float]) -> None:
    db.execute(
        "INSERT OR IGNORE INTO postings SELECT ?, key, ?, value FROM json_each(?)", (kind, slug, json.dumps(weights))
    )


def _head(db: sqlite3.Connection, workspace: Workspace, stamp: str) -> dict[str, Any]:
    head: dict[str, Any] = {"stamp": stamp, "config": {}, "broken": [], "warnings": [], "cues": {}}
    try:
        config, head["warnings"] = configfile.read(workspace)
        head["config"] = vars(config)
    except BadInput as error:
        head["broken"].append(error.message)
    for active, problems in db.execute("SELECT active, problems FROM files WHERE problems != '[]' ORDER BY path"):
        head["warnings" if active else "broken"] += json.loads(problems)
    for kind in prefilters.KINDS:
        if words := [row[0] for row in db.execute("SELECT DISTINCT term FROM postings WHERE kind = ?", (kind,))]:
            head["cues"][kind] = words
    head["size"] = db.execute("SELECT count(*) FROM files WHERE active").fetchone()[0]
    data = json.dumps(head).encode()
    db.execute("UPDATE head SET head = ?, crc = ?", (data, zlib.crc32(data)))
    return head
