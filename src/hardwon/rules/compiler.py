"""Compiles rule files into the cache that `Rulebook` reads, parsing only the files that have changed.

For a file with a merge conflict or a typo, the last good version stays in force.
"""

from __future__ import annotations

import json
import os
import sqlite3
import time
import zlib
from contextlib import closing, suppress
from typing import Any, NamedTuple

from hardwon.base import __version__, clock, files, globs, names, system
from hardwon.base.config import Config
from hardwon.base.errors import BadInput, TypoWarning
from hardwon.base.listing import COMPILING, MAX_DEPTH, source_checksum
from hardwon.base.rule import Rule
from hardwon.base.strings import checksum, shell_quote, storable
from hardwon.base.workspace import Workspace, personal_rules_folder
from hardwon.guard import approved
from hardwon.guard.matchers import entries, requires
from hardwon.rules import changes, configfile, fields, indexing, rulefile

Listing = dict[str, dict[str, int]]  # by folder, the project's first
_SCHEMA = """
CREATE TABLE head (head BLOB, crc INTEGER);
CREATE TABLE files (
    path TEXT PRIMARY KEY, stat TEXT, slug TEXT, active INTEGER, changed INTEGER, problems TEXT, crc INTEGER, rule BLOB,
    text TEXT, held INTEGER
);
CREATE INDEX files_by_slug ON files (slug);
CREATE TABLE briefs (slug TEXT PRIMARY KEY, priority, confidence, created, size, title, narrow) WITHOUT ROWID;
CREATE TABLE titles (slug TEXT PRIMARY KEY, advice, scoped, line) WITHOUT ROWID;
CREATE TABLE quotes (slug TEXT PRIMARY KEY, source, quote) WITHOUT ROWID;
CREATE TABLE postings (kind TEXT, term TEXT, slug, weight, PRIMARY KEY (kind, term, weight, slug)) WITHOUT ROWID;
CREATE TABLE unindexed (slug TEXT PRIMARY KEY);
CREATE TABLE settings (path TEXT PRIMARY KEY, text TEXT, changed INTEGER);
INSERT INTO head VALUES ('', 0);
"""
_HOLDS = "; the last good version holds"
_UNREADABLE = (sqlite3.Error, ValueError, LookupError, TypeError, BadInput)  # the cache may be damaged or outdated


class _ParsedRuleFile(NamedTuple):
    """The result of reading a rule file: the rule to enforce, if any, its problems, and its text."""

    rule: Rule | None
    problems: list[str]
    text: str = ""
    is_held: bool = False  # the rule is an earlier version


def build(
    workspace: Workspace, listing: Listing, stamp: str, previous: sqlite3.Connection | None, reuse: bool, seconds: float
) -> tuple[sqlite3.Connection, dict[str, Any]]:
    """Compiles the rules into an in-memory database, and returns it with its header. Indexing stops after `seconds`.

    With `reuse`, unchanged files are copied from the `previous` cache, provided that the same code built it.
    """
    deadline = time.monotonic() + seconds
    db = sqlite3.connect(":memory:")
    code = f"{__version__} {source_checksum(COMPILING)}"
    if previous and reuse and json.loads(previous.execute("SELECT head FROM head").fetchone()[0]).get("code") == code:
        previous.backup(db)
    else:
        db.executescript(_SCHEMA)
    with suppress(OSError, BadInput):  # a sandbox may forbid it
        approved.unpin_changed_files(workspace)
    wanted, held = _describe_rule_files(listing), approved.pinned_versions(workspace)
    are_settings_held = bool(held.pop(configfile.path(workspace), ""))
    for path, text in held.items():
        top = workspace.rules if path.startswith(workspace.rules) else personal_rules_folder()
        wanted[path] = (f"held {checksum(text)}", os.path.relpath(path, top).lower().removesuffix(".md"), "")
    known = dict(db.execute("SELECT path, stat FROM files"))
    gone = json.dumps([path for path, stat in known.items() if path not in wanted or wanted[path][0] != stat])
    of_gone = "FROM files WHERE path IN (SELECT value FROM json_each(?))"
    for table in ("postings", "briefs", "titles", "quotes", "unindexed"):
        db.execute(f"DELETE FROM {table} WHERE slug IN (SELECT slug {of_gone} AND active)", (gone,))
    db.execute(f"DELETE {of_gone}", (gone,))
    for path, (stat, slug, problem) in wanted.items():
        if known.get(path) != stat:
            found = _read_approved_version(workspace, path, slug, held[path]) if path in held else None
            _insert_file(db, path, stat, slug, found or _read_rule_file(workspace, path, slug, problem, previous))
    settings = _read_settings(workspace, previous, db, are_settings_held)
    if weakened := _weakened_rules(previous, db) | _weakened_settings(previous, Config(settings["config"])):
        approved.log_weakened_rules(workspace, weakened)
    head: dict[str, Any] = {"stamp": stamp if _index_for_recall(db, deadline) else f"{stamp} unfinished", "code": code}
    head["compiled_at"] = time.time_ns()
    head |= settings
    if workspace.captures and not os.path.isdir(workspace.rules) and workspace.is_set_up and not held:
        why = "it is missing, as on a branch without it or in a sparse checkout, so no rule of this project holds"
        head["broken"].append(f"{workspace.relative(workspace.rules)}:1: {why}")
    head["overruled"] = _overruled_rules(db)
    head = _build_cache_header(db, head)
    db.commit()
    return db, head


def save(workspace: Workspace, db: sqlite3.Connection, path: str, head_path: str) -> None:
    """Writes the compiled cache. A failure is ignored, since the cache can be built again."""
    temporary = f"{path}.{os.urandom(6).hex()}.tmp"
    try:
        folder = workspace.private_folder("cache")
        for name in files.list_folder(folder, ".tmp"):  # a killed writer's; a live one would only lose its copy
            files.remove(os.path.join(folder, name))
        with closing(sqlite3.connect(temporary)) as copy:
            copy.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
            db.backup(copy)
        system.replace(temporary, path)
        head, crc = db.execute("SELECT head, crc FROM head").fetchone()
        files.write_atomic(head_path, b"%d\n%b" % (crc, head), follow=False)
    except (OSError, sqlite3.Error, BadInput):
        with suppress(OSError):
            files.remove(temporary)


def _describe_rule_files(listing: Listing) -> dict[str, tuple[str, str, str]]:
    """Returns, for each rule file, its change stamp, its slug, and any reason why it cannot be a rule."""
    wanted: dict[str, tuple[str, str, str]] = {}
    owners: dict[str, str] = {}
    for top, name, stat in ((folder, *file) for folder in listing for file in sorted(listing[folder].items())):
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
        elif not names.is_safe_name(slug):
            slug, problem = "", "not read, because its name has a colon, a backslash or an unprintable character"
        elif slug in owners:
            slug, problem = "", "not read, because another file has the same name in another letter case"
        owners[slug or path] = top
        wanted[storable(path)] = (f"{stat} {problem}", slug, problem)
    return wanted


def _read_rule_file(
    workspace: Workspace, path: str, slug: str, problem: str, previous: sqlite3.Connection | None
) -> _ParsedRuleFile:
    name = workspace.relative(path).replace("\n", "\\n")
    if path.startswith(workspace.rules) and not files.is_within(path, os.path.dirname(workspace.folder)):
        problem = "a link that leads out of the project is not followed"
    if problem:
        return _ParsedRuleFile(None, [f"{name}:1: {problem}"])
    try:
        rule, warnings = rulefile.parse(text := rulefile.read_text(path, name), slug, name)
    except BadInput as error:
        good = _last_good_rule(previous, path)
        return _ParsedRuleFile(good, [error.message], _last_good_text(previous, path), is_held=bool(good))
    typos = typo_warnings(warnings)
    if typos and (good := _last_good_rule(previous, path)) and is_weakened_by_typo(good, rule):
        return _ParsedRuleFile(good, typos[:1], _last_good_text(previous, path), is_held=True)
    return _ParsedRuleFile(rule, warnings, text)


def _read_approved_version(workspace: Workspace, path: str, slug: str, text: str) -> _ParsedRuleFile | None:
    name, verb = workspace.relative(path), "changed" if os.path.lexists(path) else "removed"
    ways = f"`hardwon restore` puts it back, and `hardwon confirm {shell_quote(slug)}` keeps the change"
    with suppress(BadInput):
        problem = f"{name}:1: it was {verb} during an agent's command. {ways}"
        return _ParsedRuleFile(rulefile.parse(text, slug, name)[0], [problem], text, is_held=True)
    return None


def _insert_file(db: sqlite3.Connection, path: str, stat: str, slug: str, file: _ParsedRuleFile) -> None:
    rule, problems = file.rule, file.problems
    if rule is None:
        db.execute(
            "INSERT INTO files VALUES (?, ?, ?, 0, 0, ?, 0, '', '', 0)", (path, stat, slug, json.dumps(problems))
        )
        return
    found = entries.prefilters_of(rule)
    translations = {glob: globs.glob_to_regex(glob) for glob in _rule_globs(rule)}
    compiled = json.dumps([rule.title, rule.body, rule.fields, translations, found]).encode()
    row = (
        path,
        stat,
        slug,
        files.changed_at(path),
        json.dumps(problems),
        zlib.crc32(compiled),
        compiled,
        storable(file.text),
        file.is_held,
    )
    db.execute("INSERT INTO files VALUES (?, ?, ?, 1, ?, ?, ?, ?, ?, ?)", row)
    size, narrow = len(rule.text.encode(errors="replace")), bool(rule.agents or rule.branches)
    created = clock.to_epoch_seconds(rule.created) if rule.created else 0
    brief = (slug, float(rule.priority), rule.confidence, created, size, storable(rule.title), narrow)
    db.execute("INSERT INTO briefs VALUES (?, ?, ?, ?, ?, ?, ?)", brief)
    title = (slug, rule.is_advice, bool(rule.scope), storable(rule.title_line))
    db.execute("INSERT INTO titles VALUES (?, ?, ?, ?)", title)
    if rule.quote:
        db.execute("INSERT INTO quotes VALUES (?, ?, ?)", (slug, storable(rule.source), storable(rule.quote)))
    db.execute("INSERT INTO unindexed VALUES (?)", (slug,))
    for kind, choices in found.items():
        _insert_postings(db, kind, slug, dict.fromkeys(map(storable, entries.choose_index_words(choices)), 1.0))


def _rule_globs(rule: Rule) -> list[str]:
    """Returns each glob of the rule that the hook may need to match."""
    folders = [glob.removeprefix("!") for glob in rule.values("folder") if glob.strip("!./")]
    steps = requires.required_steps(rule.values("requires"))
    required = [glob for sort, given in steps if sort in ("read", "changed") for glob in given]
    return [*rule.values("paths"), *rule.scope, *map(globs.anchored, rule.values("branches")), *folders, *required]


def _index_for_recall(db: sqlite3.Connection, deadline: float) -> bool:
    """Indexes the rules' words for recall until the deadline. Returns whether all rules are done."""
    for slug, compiled in db.execute(
        "SELECT slug, rule FROM unindexed JOIN files USING (slug) WHERE active"
    ).fetchall():
        rule = Rule(slug, *json.loads(compiled)[:3])
        _insert_postings(db, "term", slug, weights := indexing.index_weights(rule))
        _insert_postings(db, "action", slug, dict.fromkeys(indexing.trigger_terms_for_calls(rule, weights), 1.0))
        db.execute("DELETE FROM unindexed WHERE slug = ?", (slug,))
        if time.monotonic() > deadline:
            return False
    return True


def _overruled_rules(db: sqlite3.Connection) -> dict[str, str]:
    sql = "SELECT slug, rule FROM files WHERE active AND (instr(path, ?) = 1) = ? ORDER BY slug"

    def load_rules(are_personal: bool) -> list[Rule]:
        return [
            Rule(slug, *json.loads(rule)[:3]) for slug, rule in db.execute(sql, (personal_rules_folder(), are_personal))
        ]

    if not ((personal := load_rules(True)) and (project := load_rules(False))):
        return {}
    from hardwon.rules import precedence

    return precedence.find_overruled(personal, project)


def _insert_postings(db: sqlite3.Connection, kind: str, slug: str, weights: dict[str, float]) -> None:
    db.execute(
        "INSERT OR IGNORE INTO postings SELECT ?, key, ?, value FROM json_each(?)", (kind, slug, json.dumps(weights))
    )


def _read_settings(
    workspace: Workspace, previous: sqlite3.Connection | None, db: sqlite3.Connection, is_held: bool
) -> dict[str, Any]:
    """Reads the config file for the cache's header, and returns its settings and problems. Its text is cached too."""
    good, path = _last_good_settings(previous), configfile.path(workspace)
    name, store_text = workspace.relative(path), "REPLACE INTO settings VALUES (?, ?, ?)"
    try:
        config, warnings = configfile.parse(text := configfile.read_text(workspace), name)
    except BadInput as error:
        db.executemany(store_text, _last_good_settings_file(previous))
        held = [error.message + _HOLDS] if good else []
        return {"config": good, "broken": held[:] or [error.message], "held": held, "warnings": []}
    db.execute(store_text, (storable(path), text or "\n", files.changed_at(path)))  # an empty text cannot be pinned
    ways = "`hardwon restore` puts it back, and saving it again keeps the change"
    held = [f"{name}:1: it was changed during an agent's command. {ways}{_HOLDS}"] if is_held else []
    # A misspelt key keeps the value that it had.
    keeping = {
        one: one.meant for one in warnings if isinstance(one, TypoWarning) and one.meant in good.keys() - vars(config)
    }
    warnings = [one + _HOLDS if one in keeping else one for one in warnings]
    kept = {key: good[key] for key in keeping.values()}
    return {"config": vars(config) | kept, "broken": held[:], "held": held, "warnings": warnings}


def _build_cache_header(db: sqlite3.Connection, head: dict[str, Any]) -> dict[str, Any]:
    sql = "SELECT active, held, problems FROM files WHERE problems != '[]' ORDER BY path"
    for active, is_held, listed in db.execute(sql):
        problems = [one + _HOLDS if is_held else one for one in json.loads(listed)]
        head["warnings" if active and not is_held else "broken"] += problems
        head["held"] += problems if is_held else []
    head["prefilters"] = {}
    # A stem with one of these endings may differ from its word in that letter.
    terms = [row[0] for row in db.execute("SELECT DISTINCT term FROM postings WHERE kind = 'action'")]
    head["advising"] = [term[:-1] if term.endswith(("y", "z", "r", "t")) else term for term in terms]
    for kind in entries.PREFILTER_KINDS:
        if words := [row[0] for row in db.execute("SELECT DISTINCT term FROM postings WHERE kind = ?", (kind,))]:
            head["prefilters"][kind] = words
    sql = "SELECT count(*), coalesce(max(changed), 0) FROM files WHERE active"
    head["size"], head["last_change"] = db.execute(sql).fetchone()
    data = json.dumps(head).encode()
    db.execute("UPDATE head SET head = ?, crc = ?", (data, zlib.crc32(data)))
    return head


def _last_good_rule(previous: sqlite3.Connection | None, path: str) -> Rule | None:
    with suppress(*_UNREADABLE):
        sql = "SELECT slug, rule, crc FROM files WHERE path = ? AND active"
        for slug, compiled, crc in previous.execute(sql, (path,)) if previous else ():
            title, body, given = json.loads(compiled)[:3]
            return Rule(slug, title, body, fields.validate_fields(given)) if zlib.crc32(compiled) == crc else None
    return None


def _last_good_text(previous: sqlite3.Connection | None, path: str) -> str:
    with suppress(*_UNREADABLE):
        for (found,) in previous.execute("SELECT text FROM files WHERE path = ?", (path,)) if previous else ():
            return str(found)
    return ""


def _weakened_rules(previous: sqlite3.Connection | None, current: sqlite3.Connection) -> dict[str, tuple[str, int]]:
    """Compares two caches, and returns the old text and time of each rule that was removed, weakened or reworded."""
    found, sql = {}, "SELECT path, crc, changed FROM files WHERE active"
    now = {path: crc for path, crc, _ in current.execute(sql)}
    with suppress(*_UNREADABLE):
        for path, _, changed in [row for row in previous.execute(sql) if now.get(row[0]) != row[1]] if previous else ():
            old, new = _last_good_rule(previous, path), _last_good_rule(current, path)
            if old and (
                not new or changes.ways_weakened(old, new) or _normalised_wording(old) != _normalised_wording(new)
            ):
                found[path] = (_last_good_text(previous, path), changed)
    return {path: earlier for path, earlier in found.items() if earlier[0]}


def _normalised_wording(rule: Rule) -> str:
    """Returns a rule's wording without spaces or punctuation, so that reformatting does not count as a change."""
    return "".join(filter(str.isalnum, f"{rule.title} {rule.body} {rule.load}"))


def _last_good_settings(previous: sqlite3.Connection | None) -> dict[str, Any]:
    with suppress(*_UNREADABLE):
        for head, crc in previous.execute("SELECT head, crc FROM head") if previous else ():
            return dict(json.loads(head)["config"]) if zlib.crc32(head) == crc else {}
    return {}


def _last_good_settings_file(previous: sqlite3.Connection | None) -> list[tuple[str, str, int]]:
    with suppress(*_UNREADABLE):
        return previous.execute("SELECT path, text, changed FROM settings").fetchall() if previous else []
    return []


def _weakened_settings(previous: sqlite3.Connection | None, new: Config) -> dict[str, tuple[str, int]]:
    """Returns the earlier text of the settings, and its time, if the new ones are weaker."""
    if not configfile.is_weakened(Config(_last_good_settings(previous)), new):
        return {}
    return {path: (text, changed) for path, text, changed in _last_good_settings_file(previous)}


def typo_warnings(warnings: list[str]) -> list[str]:
    return [warning for warning in warnings if isinstance(warning, TypoWarning)]


def is_weakened_by_typo(good: Rule, read: Rule) -> bool:
    """Returns whether a new typo makes a rule stop less, as `comand:` for `command:` does."""
    had = {message for _, message in fields.warnings(good.fields)}
    is_new = not read.fields or any(
        one not in had for one in typo_warnings([one for _, one in fields.warnings(read.fields)])
    )
    return is_new and bool(changes.ways_weakened(good, read))
