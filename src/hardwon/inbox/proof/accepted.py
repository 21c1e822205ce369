"""Replays drafts over the default branch's past commits, treating each as one turn, and caches the outcomes."""

import shlex
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any

from hardwon.base import git, parallel
from hardwon.base.commit_log import LATEST, Commit, CommitLog, FileDiff
from hardwon.base.rule import Rule
from hardwon.base.strings import one_line, plural, storable
from hardwon.base.tool_call import ToolCall
from hardwon.base.workspace import FOLDER
from hardwon.guard.effects.call import ResolvedCall
from hardwon.guard.effects.changed_file import MAX_BYTES, ChangedFile
from hardwon.guard.effects.target import History
from hardwon.guard.evaluation import evaluate
from hardwon.guard.matchers import paths
from hardwon.guard.secrets import redact
from hardwon.guard.verdict import Match, Undecidable
from hardwon.rules.staged import HistoryWithoutConversation, files_from_diff
from hardwon.store import proof_cache
from hardwon.store.database import Store
from hardwon.store.proof_cache import cache_key

SAMPLES = 10
_PROGRESS_SECONDS = 2
_UNCONCERNED, _PASSED, _UNKNOWN = "unconcerned", "passed", "unknown"
Outcomes = dict[str, str | list[dict[str, Any]]]  # by commit: one of those three, or the places that matched
_PLACES = 3  # that are kept of one rule in one commit
_CHUNK = 5  # commits
_MAX_FILES = 1000  # a larger commit imports or reformats code, and says nothing of the rules
_MAX_MESSAGE = 20_000  # characters


@dataclass
class CommitMatches:
    """Counts a rule's matches in the default branch's commits.

    `commits` is the total, `tried` how many it was replayed on, and `concerned` how many of those changed a file that
    it watches. `pending` is set while some still await replay. `note` says what the clone lacks.
    """

    commits: int = 0
    tried: int = 0
    concerned: int = 0
    matched: int = 0
    pending: bool = False
    note: str = ""
    samples: list[dict[str, Any]] = field(default_factory=list)

    @property
    def summary(self) -> str:
        if self.pending and not self.tried:
            return "It has not been tried on the accepted commits yet."
        if not self.concerned:
            unrelated = f"None of {plural(self.tried, 'accepted commit')} changed a file that it watches."
            return f"{unrelated if self.tried else ''} {self.note}".strip()
        return f"It matches {self.matched:,} of {plural(self.tried, 'accepted commit')}. {self.note}".strip()

    def sample_lines(self, count: int) -> list[str]:
        lines = []
        for one in self.samples[:count]:
            place = f"{one['path']}:{one['line']}" if one["line"] else one["path"]
            lines.append("  ".join(filter(None, [one["commit"][:8], place, one["text"] or one["subject"]])))
        return lines


def backtest_on_commits(
    store: Store, log: CommitLog, rules: Sequence[Rule], only_cached: bool = False
) -> list[CommitMatches]:
    probes = [rule_testable_on_commits(rule) for rule in rules]
    keys = [cache_key(store, "commits", probe.fields) if probe.entries else "" for probe in probes]
    by_key = {key: probe for key, probe in zip(keys, probes, strict=True) if key}
    results: dict[str, Outcomes] = {key: {} for key in by_key} | proof_cache.get(store, list(by_key))
    if not only_cached:
        _replay_uncached(store, log, by_key, results)
    return [_summarise_outcomes(log, results[key]) if key else CommitMatches(len(log.commits)) for key in keys]


def _replay_uncached(store: Store, log: CommitLog, rules: dict[str, Rule], results: dict[str, Outcomes]) -> None:
    due = {key: [one for one in log.commits if results[key].get(one.id, _UNKNOWN) == _UNKNOWN] for key in rules}
    # A commit that could not be read is tried again only in a partial clone, which may have fetched more since.
    due = {key: [one for one in due[key] if one.id not in results[key] or log.is_partial_clone] for key in rules}
    keys = [key for key in rules if due[key]]
    wanted = {commit.id for key in keys for commit in due[key]}
    commits, told = [one for one in log.commits if one.id in wanted], time.monotonic()
    try:
        for done, (commit, outcomes) in enumerate(replay(log, commits, [rules[key] for key in keys])):
            for key, one in zip(keys, outcomes, strict=True):
                state = _UNKNOWN if one.is_unknown else _PASSED if one.is_concerned else _UNCONCERNED
                results[key][commit.id] = one.places or state
            if store.announce and time.monotonic() > told + _PROGRESS_SECONDS:
                store.announce("info", f"Replaying accepted commits: {done:,} of {len(commits):,}")
                told = time.monotonic()
    finally:
        current = {commit.id for commit in log.commits}
        proof_cache.put(store, {key: {one: results[key][one] for one in current & {*results[key]}} for key in keys})


def _summarise_outcomes(log: CommitLog, outcomes: Outcomes) -> CommitMatches:
    known = [(commit, outcomes[commit.id]) for commit in log.commits if commit.id in outcomes]
    tried = [outcome for _, outcome in known if outcome != _UNKNOWN]
    hits = [(commit, places) for commit, places in known if isinstance(places, list)]
    found = CommitMatches(len(log.commits), len(tried), len(tried) - tried.count(_UNCONCERNED), len(hits))
    found.pending, found.samples = len(known) < len(log.commits), _pick_samples(hits)
    if len(tried) < len(known) and log.is_partial_clone:
        found.note = f"This is a partial clone, which lacks the files of {plural(len(known) - len(tried), 'commit')}."
    elif log.cut_off and len(log.commits) < LATEST:
        found.note = "This is a shallow clone; `git fetch --unshallow` brings more commits to try it on."
    elif not log.commits:
        found.note = "There are no commits to try it on."
    return found


def _pick_samples(hits: list[tuple[Commit, list[dict[str, Any]]]]) -> list[dict[str, Any]]:
    """Picks sample matches to show, one from each recent commit, preferring a different file for each."""
    seen: set[str] = set()
    fresh, repeated = list[dict[str, Any]](), list[dict[str, Any]]()
    for commit, places in hits:
        place = next((one for one in places if one["path"] not in seen), places[0])
        subject = one_line(redact(storable(commit.message.partition("\n")[0][:2000])), 100)
        (repeated if place["path"] in seen else fresh).append(
            {"commit": commit.id, "at": commit.at, "subject": subject} | place
        )
        seen.add(place["path"])
        if len(fresh) == SAMPLES:
            break
    return [*fresh, *repeated][:SAMPLES]


@dataclass
class CommitOutcome:
    """A rule's result on one commit.

    Each of `places` has a `path`, a `line` and its `text`.
    """

    is_concerned: bool = False
    is_unknown: bool = False
    places: list[dict[str, Any]] = field(default_factory=list)


def rule_testable_on_commits(rule: Rule) -> Rule:
    """Returns a copy of the rule with only the entries that can be evaluated on a commit."""
    entries = [entry.fields for entry in rule.entries if entry.can_be_judged_from_commit]
    return Rule(rule.slug, "", fields={"match": entries} if entries else {})


def replay(
    log: CommitLog, commits: Sequence[Commit], rules: Sequence[Rule]
) -> Iterator[tuple[Commit, list[CommitOutcome]]]:
    """Replays rules over past commits, and yields each commit with each rule's outcome."""
    chunks = [commits[at : at + _CHUNK] for at in range(0, len(commits), _CHUNK)]
    log.missing_blobs  # noqa: B018  (found once, before the workers copy it)
    for found in parallel.parallel_map(partial(_replay_commits, log, rules), chunks, pickles=True):
        yield from found


def _replay_commits(
    log: CommitLog, rules: Sequence[Rule], commits: Sequence[Commit]
) -> list[tuple[Commit, list[CommitOutcome]]]:
    """Replays rules over commits. Only files that some rule covers are read."""
    found = []
    reader = _FileVersionReader(log)
    for commit, listed in log.diffs(commits):
        diffs = listed if listed is None or len(listed) <= _MAX_FILES else []
        files = reader.files(diffs or [])
        call = ResolvedCall(ToolCall(_commit_as_command(commit, rules)), log.root, branch="")
        call.edits = call.staged = call.finished = files
        call.is_past_commit, call.history = (
            True,
            HistoryWithoutConversation(History(), [file.names[0] for file in files]),
        )
        concerned = [
            rule for rule in rules if diffs is None or (diffs is listed and _commit_touches_watched_files(rule, files))
        ]
        verdict = evaluate(concerned, call)
        outcomes = {id(rule): CommitOutcome(True, diffs is None) for rule in concerned}
        for match in verdict.unknown:
            outcomes[id(match.rule)].is_unknown = True
        for match in verdict.matches:
            if len(places := outcomes[id(match.rule)].places) < _PLACES:
                places.append(_match_location(match, files))
        found.append((commit, [outcomes.get(id(rule), CommitOutcome()) for rule in rules]))
    return found


class _FileVersionReader:
    """Reads files from past commits, caching each version's text and match counts for the next commit."""

    def __init__(self, log: CommitLog) -> None:
        self._log, self._room = log, 0
        self._text = lru_cache(maxsize=8)(git.BlobReader(log.root).text)
        self._counts: defaultdict[tuple[str, str], dict[str, list[int] | None]] = defaultdict(dict)

    def files(self, diffs: list[FileDiff]) -> list[ChangedFile]:
        self._room, found = MAX_BYTES, []
        for diff in (one for one in diffs if FOLDER not in one.names[-1].split("/")):  # a rule quotes what it forbids
            found += (made := files_from_diff(diff, self._read_blob))
            made[0].counted = tuple(self._counts[blob, diff.names[-1]] for blob in (diff.old, diff.new))
        return found

    def _read_blob(self, blob: str) -> str:
        if blob in self._log.missing_blobs or self._room < 0:
            raise Undecidable
        self._room -= len(text := self._text(blob))
        return text


def _commit_as_command(commit: Commit, rules: Sequence[Rule]) -> str:
    if all(entry.watches_writes for rule in rules for entry in rule.entries):
        return ""
    return f"git commit -m {shlex.quote(storable(commit.message[:_MAX_MESSAGE]))}"


def _commit_touches_watched_files(rule: Rule, files: list[ChangedFile]) -> bool:
    watched = [entry.values("paths") for entry in rule.entries]
    return not all(watched) or any(paths.globs_cover_file(globs, file) for globs in watched for file in files)


def _match_location(match: Match, files: list[ChangedFile]) -> dict[str, Any]:
    file = next((one for one in files if match.line and match.path in one.names), None)
    line = "".join(file.texts[1].split("\n", match.line)[match.line - 1 : match.line]) if file else ""
    return {"path": storable(match.path), "line": match.line, "text": one_line(redact(line[:2000]), 160)}
