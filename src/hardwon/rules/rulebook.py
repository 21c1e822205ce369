"""Reads the rules in force from a compiled cache, which is checked against the rule files on every use."""

from __future__ import annotations

import marshal
import os
import zlib

from hardwon.base import __version__, caching, listing, quick_json
from hardwon.base.config import Config
from hardwon.base.strings import checksum
from hardwon.base.workspace import Workspace, personal_rules_folder
from hardwon.guard import prefilter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection
    from typing import Any

    from hardwon.base.rule import Rule

    Brief = tuple[str, float, float, float, int, str, bool]
    Postings = dict[str, dict[float, list[str]]]


class Rulebook:
    """Gives access to a workspace's rules through a compiled cache, which is replaced atomically and needs no lock.

    The cache's header holds the settings, the problems and the rules' prefilter words. It is copied into a small file,
    so that a call with none of those words never loads SQLite. If the cache cannot be written, the rules are compiled
    in memory: slower, but the guard stays on. `seconds` limits the time spent on indexing for recall, which the next
    use continues.
    """

    def __init__(self, workspace: Workspace, seconds: float = float("inf")) -> None:
        self.workspace = workspace
        self.seconds = seconds
        self.path = os.path.join(workspace.private, "cache", f"rules-{checksum(workspace.root)}.db")
        self.head_path = self.path.removesuffix("db") + "head"
        self._rules: dict[str, Rule] = {}
        self._prefilters: dict[str, dict[str, Any]] = {}
        self._db: Connection | None = None
        self._listing = {
            top: listing.change_stamps_in_folder(top) for top in (workspace.rules, personal_rules_folder())
        }
        config = list(
            map(listing.change_stamp, (os.path.join(workspace.folder, "config.toml"), workspace.approved_rules_path))
        )
        self.stamp = (
            f"{__version__} {zlib.crc32(marshal.dumps((self._listing, config, listing.source_folder_times()), 2))}"
        )
        self._head = self._read_cache_header()
        if self._head.get("stamp") != self.stamp:
            self._open(rebuild=True)
        self.config = Config(self._head["config"])
        self.size: int = self._head["size"]
        self.last_change: int = self._head["last_change"]  # of a rule file, in nanoseconds on the file system's clock
        self.compiled_at: int = self._head["compiled_at"]  # in nanoseconds
        # Each starts with the file and line. A warning leaves the rule on. A broken file's rule is off, unless the
        # problem is also in `held`: then the last good version is in force.
        self.broken: list[str] = self._head["broken"]
        self.held: list[str] = self._head["held"]
        self.warnings: list[str] = self._head["warnings"]
        self.overruled: dict[str, str] = self._head["overruled"]  # a personal rule's slug, and the project's rule's

    def close(self) -> None:
        if self._db:
            self._db.close()

    def get(self, slug: str) -> Rule | None:
        return next(iter(self.get_many([slug])), None)

    def get_many(self, slugs: list[str]) -> list[Rule]:
        if missing := [slug for slug in slugs if slug not in self._rules]:
            self._load_rules("AND slug IN (SELECT value FROM json_each(?))", quick_json.dumps(missing))
        return [self._rules[slug] for slug in slugs if slug in self._rules]

    def all(self) -> list[Rule]:
        if len(self._rules) < self.size:
            self._load_rules("")
        return [self._rules[slug] for slug in sorted(self._rules)]

    def slugs(self) -> list[str]:
        return [row[0] for row in self._query("SELECT slug FROM files WHERE active ORDER BY slug")]

    def paths_by_slug(self) -> dict[str, str]:
        """Returns the path of each rule's file, broken ones included."""
        return dict(self._query("SELECT slug, path FROM files WHERE slug != '' ORDER BY active"))

    def project_rules(self) -> list[Rule]:
        """Returns the rules in force without the user's personal ones, which are not the project's to pass on."""
        paths = self.paths_by_slug()
        return [rule for rule in self.all() if paths[rule.slug].startswith(self.workspace.rules)]

    def personal_slugs(self) -> set[str]:
        top = personal_rules_folder()
        if not self._listing.get(top):
            return set()
        return {row[0] for row in self._query("SELECT slug FROM files WHERE active AND instr(path, ?) = 1", top)}

    def summaries(self, slugs: list[str]) -> list[Brief]:
        """Returns a summary row for each rule, enough to choose among many without loading them.

        A row is slug, priority, base confidence, creation time or 0, size in bytes, title, and whether the rule is
        limited to some agents or branches.
        """
        return self._query(
            "SELECT * FROM briefs WHERE slug IN (SELECT value FROM json_each(?))", quick_json.dumps(slugs)
        )

    def titles(self, since: int = 0) -> list[tuple[str, str, bool]]:
        """Lists the rules changed after `since`, as (slug, title line, whether it is limited to agents or branches).

        Advice comes first, since nothing enforces it. Within a priority, rules with a scope come last, since they are
        shown anyway when their files come up.
        """
        sql = "SELECT slug, line, narrow FROM titles JOIN briefs USING (slug) {} ORDER BY "
        sql += "advice DESC, priority DESC, scoped, confidence DESC, created DESC, slug"
        if not since:
            return self._query(sql.format(""))
        recent = f"WHERE slug IN (SELECT slug FROM files WHERE active AND changed > {since:d})"
        return self._query(sql.format(recent)) if self.last_change > since else []

    def quoted_instruction_lines(self, slugs: list[str]) -> list[tuple[str, str, str]]:
        """Returns (slug, source file, quoted line) for each of these rules that quotes an instruction file."""
        sql = "SELECT * FROM quotes WHERE slug IN (SELECT value FROM json_each(?))"
        return self._query(sql, quick_json.dumps(slugs))

    def quoted_files(self) -> list[str]:
        return [source for (source,) in self._query("SELECT DISTINCT source FROM quotes ORDER BY 1")]

    def has_rules_of_kind(self, kind: str) -> bool:
        return kind in self._head["prefilters"]

    def may_have_advice_for(self, line: str) -> bool:
        """Cheap check: False means that no advice rule can be relevant to this command, so ranking can be skipped."""
        text = line.casefold().replace("c++", "cpp").replace("c#", "csharp").replace(".net", "dotnet")
        return any(map(text.__contains__, self._head["advising"])) or not text.isascii()

    def prefiltered(self, kind: str, text: str | None, names: str | None = None) -> list[Rule]:
        """Returns the rules of a kind whose prefilter words are in `text`, or all of that kind if `text` is None.

        With `names`, only those that watch writes to one of these files.
        """
        slugs = self._rules_with_words(kind, text)
        if slugs and names is not None:
            slugs &= self._rules_with_words("tree", names)
        rules = self.get_many(sorted(slugs))
        return [
            rule
            for rule in rules
            if text is None or prefilter.passes_prefilter(self._prefilters[rule.slug][kind], text)
        ]

    def _rules_with_words(self, kind: str, text: str | None) -> set[str]:
        words = [word for word in self._head["prefilters"].get(kind, ()) if text is None or word in text]
        return self.slugs_with_terms(words, kind) if words else set()

    def slugs_with_terms(self, terms: list[str], kind: str = "term") -> set[str]:
        """Returns the slugs of the rules that have any of these terms."""
        sql = "SELECT slug FROM postings WHERE kind = ? AND term IN (SELECT value FROM json_each(?))"
        return {row[0] for row in self._query(sql, kind, quick_json.dumps(terms))}

    def postings(self, terms: list[str]) -> Postings:
        """Looks terms up in the search index, and returns each term's rule slugs, grouped by weight."""
        found: Postings = {}
        sql = "SELECT term, weight, group_concat(slug, ':') FROM postings "  # no slug has a colon
        sql += "WHERE kind = 'term' AND term IN (SELECT value FROM json_each(?)) GROUP BY term, weight"
        for term, weight, slugs in self._query(sql, quick_json.dumps(terms)):
            found.setdefault(term, {})[weight] = slugs.split(":")
        return found

    def _load_rules(self, condition: str, *values: str) -> None:
        from hardwon.base.rule import Rule  # most calls load none

        for slug, compiled, crc in self._query(f"SELECT slug, rule, crc FROM files WHERE active {condition}", *values):
            if zlib.crc32(compiled) != crc:
                self._compile(reuse=False)
                return self._load_rules(condition, *values)
            title, body, fields, translations, self._prefilters[slug] = quick_json.loads(compiled)
            if translations:
                from hardwon.base import globs

                globs.translations.update(translations)
            self._rules[slug] = Rule(slug, title, body, fields)
        return None

    def _query(self, sql: str, *values: str) -> list[Any]:
        sqlite3 = (
            caching.import_sqlite()
        )  # the package around it adds only adapters for dates, at a twentieth of a hook's time

        try:
            return (self._db or self._open()).execute(sql, values).fetchall()
        except sqlite3.DatabaseError:
            return self._compile(reuse=False).execute(sql, values).fetchall()

    def _read_cache_header(self) -> dict[str, Any]:
        try:
            with open(self.head_path, "rb") as file:
                crc, _, head = file.read().partition(b"\n")
            return _verify_cache_header(head, int(crc))
        except (OSError, ValueError):
            return {}

    def _open(self, rebuild: bool = False) -> Connection:
        sqlite3 = caching.import_sqlite()

        try:
            db: Connection = sqlite3.connect(read_only_uri(self.path), uri=True)
            self._db = db
            if (
                _verify_cache_header(*db.execute("SELECT head, crc FROM head").fetchone())["stamp"] == self.stamp
                and not rebuild
            ):
                return db
            return self._compile(reuse=True)
        except (sqlite3.Error, OSError, ValueError, LookupError, TypeError):
            return self._compile(reuse=False)

    def _compile(self, reuse: bool) -> Connection:
        from hardwon.rules import compiler

        previous = self._db
        db, self._head = compiler.build(self.workspace, self._listing, self.stamp, previous, reuse, self.seconds)
        self._db = db
        if previous:
            previous.close()
        compiler.save(self.workspace, db, self.path, self.head_path)
        return db


def _verify_cache_header(head: bytes, crc: int) -> dict[str, Any]:
    if zlib.crc32(head) != crc:
        raise ValueError("the cache is damaged")
    return dict(quick_json.loads(head))


def read_only_uri(path: str) -> str:
    """Returns the URI that opens a database for reading, with no locks."""
    return "file:" + path.replace("%", "%25").replace("?", "%3f").replace("#", "%23") + "?immutable=1&mode=ro"
