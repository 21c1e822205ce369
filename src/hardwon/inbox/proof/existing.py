"""Tries a draft on the project's existing files, and detects drafts that name a folder which never existed."""

import os
import re
import stat
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from hardwon.base import files, git, globs, parallel
from hardwon.base.commit_log import CommitLog
from hardwon.base.field_table import FILE_TESTS, LOSS_TESTS, SEARCHES
from hardwon.base.rule import Entry, Rule
from hardwon.base.strings import checksum, one_line, storable
from hardwon.base.tool_call import ToolCall
from hardwon.base.workspace import FOLDER
from hardwon.guard.effects.call import ResolvedCall
from hardwon.guard.effects.changed_file import ChangedFile
from hardwon.guard.evaluation import evaluate
from hardwon.guard.index import RuleIndex
from hardwon.guard.judging import candidate_rules
from hardwon.guard.matchers import counting
from hardwon.guard.secrets import redact
from hardwon.guard.verdict import Match
from hardwon.store import proof_cache
from hardwon.store.database import Store
from hardwon.store.proof_cache import cache_key

SAMPLES = 5
MAX_BYTES = 1024 * 1024  # a larger file is judged by its name alone
_GROUPS = 32  # results are cached by group of files, so that an edit has few of them read again
_FOLDER = re.compile(r"(\*\*/|/)?((?:[^*?\[/]+/)+)(?:[^/]*\*.*)?")


@dataclass
class ExistingBreaches:
    """Counts what a rule bans in the files that already exist.

    Each sample has `path`, `line` (0 for the file as a whole) and `text`.
    """

    files: int = 0
    matches: int = 0
    samples: list[dict[str, Any]] = field(default_factory=list)

    def add(self, count: int, matches: int, samples: list[dict[str, Any]]) -> None:
        self.files, self.matches = self.files + count, self.matches + matches
        if samples:
            self.samples = sorted([*self.samples, *samples], key=lambda one: one["path"])[:SAMPLES]


def find_existing_breaches(store: Store, rules: Sequence[Rule], only_cached: bool = False) -> list[ExistingBreaches]:
    """Finds what rules ban in the tracked files.

    With `only_cached` no file is read, and the results are those of the last scan.
    """
    watched = [list(filter(None, map(_fields_testable_on_files, rule.entries))) for rule in rules]
    keys = [cache_key(store, "files", entries) if entries else "" for entries in watched]
    probes = {key: Rule(key, "", fields={"match": one}) for key, one in zip(keys, watched, strict=True) if key}
    if not probes:
        return [ExistingBreaches() for _ in rules]
    # By rule and group: the group's stamp, then the values of an `ExistingBreaches`.
    results: dict[str, dict[str, list[Any]]] = {key: {} for key in probes} | proof_cache.get(store, list(probes))
    if not only_cached:
        _scan_uncached(store, probes, results)
    totals = {key: ExistingBreaches() for key in keys}
    for key, groups in results.items():
        for _, *found in groups.values():
            totals[key].add(*found)
    return [totals[key] for key in keys]


def _fields_testable_on_files(entry: Entry) -> dict[str, Any]:
    """Returns the fields of an entry that can be tested on an existing file, or an empty dict."""
    is_commit = entry.kinds == ("commit",)
    is_about_files = is_commit or {"create", "modify", "finish"} & {*entry.kinds}
    if not is_about_files or entry.fields.keys() & {"requires", *LOSS_TESTS}:
        return {}
    tests = {name: value for name, value in entry.fields.items() if name in ("paths", *FILE_TESTS)}
    return tests if is_commit or tests.keys() & FILE_TESTS else {}


def _scan_uncached(store: Store, probes: dict[str, Rule], results: dict[str, dict[str, list[Any]]]) -> None:
    root = store.workspace.root
    changed: set[str] = set()
    indexes: dict[tuple[str, ...], RuleIndex] = {}
    groups = [
        (str(group), stamp, sizes, stale)
        for group, (stamp, sizes) in enumerate(_group_tracked_files(root))
        if (stale := tuple(key for key in probes if results[key].get(str(group), [""])[0] != stamp))
    ]

    def scan_group(group: tuple[str, str, dict[str, int], tuple[str, ...]]) -> dict[str, ExistingBreaches]:
        *_, sizes, stale = group
        index = indexes.get(stale) or indexes.setdefault(stale, RuleIndex(probes[key] for key in stale))
        found = {key: ExistingBreaches() for key in stale}
        for name, size in sizes.items():
            _scan_file(root, name, size, index, found)
        return found

    try:
        for (group, stamp, *_), found in zip(groups, parallel.parallel_map(scan_group, groups), strict=True):
            for key, one in found.items():
                results[key][group] = [stamp, one.files, one.matches, one.samples]
            changed.update(found)
    finally:
        proof_cache.put(store, {key: results[key] for key in changed})


def _group_tracked_files(root: str) -> Iterator[tuple[str, dict[str, int]]]:
    """Splits the tracked files into fixed groups, so that scan results can be cached for each group.

    Yields each group's file sizes, with a stamp that changes when any of its files does. Links are not followed.
    """
    groups: list[dict[str, os.stat_result]] = [{} for _ in range(_GROUPS)]
    for name in git.run_and_list_names(root, "ls-files", "-z") or ():
        try:
            found = os.lstat(f"{root}/{name}")
        except OSError:
            continue
        if stat.S_ISREG(found.st_mode) and f"{FOLDER}/" not in name:
            groups[zlib.crc32(os.fsencode(name)) % _GROUPS][name] = found
    for group in groups:
        stamp = checksum([(name, one.st_size, one.st_mtime_ns, one.st_ctime_ns) for name, one in group.items()])
        yield stamp, {name: one.st_size for name, one in group.items()}


def _scan_file(root: str, name: str, size: int, index: RuleIndex, found: dict[str, ExistingBreaches]) -> None:
    if not index.prefiltered("tree", f"{name}/\n".casefold()):
        return
    text = files.text_or_empty(f"{root}/{name}") if size <= MAX_BYTES else "\0"
    is_text = "\0" not in text
    file = ChangedFile([storable(name)], lambda: ("", text if is_text else ""))
    file.is_new, file.lost_after = True, not is_text
    call = ResolvedCall(ToolCall(), root, branch="")
    call.edits = [file]
    for match in evaluate(candidate_rules(index, call), call).matches:
        one = found[match.rule.slug]
        line = text.split("\n", match.line)[match.line - 1] if match.line and len(one.samples) < SAMPLES else ""
        sample = {"path": match.path, "line": match.line, "text": one_line(redact(line[:2000]), 160)}
        one.add(1, _count_breaches(match, text), [sample] if len(one.samples) < SAMPLES else [])


def _count_breaches(match: Match, text: str) -> int:
    tests = match.rule.entries[match.entry].fields
    name = next((name for name in reversed(tests) if name in SEARCHES), "")
    return sum(counting.counts_for_field(name, tests[name], match.path, text)) if name else 1


def folder_that_never_existed(store: Store, log: CommitLog, rule: Rule, only_cached: bool) -> str:
    """Names a folder that a rule guards if none of its folders ever existed in the repository, or returns empty."""
    if not rule.entries or not all(map(_bans_editing, rule.entries)) or log.cut_off:
        return ""
    wanted = [one for glob in rule.values("paths") if glob[0] != "!" for one in globs.expand_braces(glob)]
    named = [_FOLDER.fullmatch(glob) for glob in wanted if not glob.startswith("~")]
    folders = [_folder_pathspec(found) for found in named if found]
    if not folders or len(folders) < len(wanted) or not log.commits:
        return ""
    if any(os.path.lexists(os.path.join(log.root, one.removeprefix("**/"))) for one in folders):
        return ""
    key = cache_key(store, "folders", [folders, log.commits[0].id])
    if (was_there := proof_cache.get(store, [key]).get(key)) is None and not only_cached:
        specs = [f":(glob,icase){folder}/**" for folder in folders]
        was_there = git.output(log.root, "log", "-1", "--all", "--format=%h", "--", *specs) != ""
        proof_cache.put(store, {key: was_there})
    return (
        ""
        if was_there is not False or _is_ignored_or_found_anywhere(log.root, folders)
        else folders[0].removeprefix("**/")
    )


def _bans_editing(entry: Entry) -> bool:
    is_plain = entry.fields.keys() <= {"when", "paths", "unless_asked", "branches"}
    return is_plain and "paths" in entry.fields and "modify" in entry.kinds and "read" not in entry.kinds


def _folder_pathspec(found: re.Match[str]) -> str:
    """Turns a folder's name into a git pathspec. As in .gitignore, a name with no slash inside is in any folder."""
    folder = found[2].rstrip("/")
    is_anywhere = found[1] == "**/" or (not found[1] and found[0] == f"{folder}/" and "/" not in folder)
    return f"**/{folder}" if is_anywhere else folder


def _is_ignored_or_found_anywhere(root: str, folders: list[str]) -> bool:
    inside = "".join(f"{folder.removeprefix('**/')}/x\0" for folder in folders)
    if git.output(root, "check-ignore", "-z", "--stdin", stdin=inside):
        return True
    anywhere = [folder for folder in folders if folder.startswith("**/")]
    others = git.run_and_list_names(root, "ls-files", "-z", "--cached", "--others", "--directory") if anywhere else []
    return any(globs.matches([f"{folder}/" for folder in anywhere], name) for name in others or ())
