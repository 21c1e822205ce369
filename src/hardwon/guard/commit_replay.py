"""Replays rules over past commits, each as one turn that wrote its files and committed them."""

import multiprocessing
import os
import shlex
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any

from hardwon.disk import git
from hardwon.disk.commit_log import Commit, CommitLog, FileDiff
from hardwon.disk.workspace import FOLDER
from hardwon.effects.call import ResolvedCall
from hardwon.effects.changed_file import MAX_BYTES, ChangedFile
from hardwon.effects.history import History
from hardwon.guard.evaluation import evaluate
from hardwon.guard.staged import NoConversation, files_of
from hardwon.matchers import paths
from hardwon.model.redaction import redact
from hardwon.model.rule import Rule
from hardwon.model.strings import one_line, storable
from hardwon.model.tool_call import ToolCall
from hardwon.model.verdict import Match, Unknown

_PLACES = 3  # that are kept of one rule in one commit
_CHUNK, _MAX_WORKERS, _ALONE_SECONDS = 10, 2, 0.3
_MAX_MESSAGE = 20_000  # characters


@dataclass
class Outcome:
    """What one rule makes of one commit. Each of `places` has a `path`, a `line` and its `text`."""

    is_concerned: bool = False
    is_unknown: bool = False
    places: list[dict[str, Any]] = field(default_factory=list)


def replayable(rule: Rule) -> Rule:
    """Returns the rule with only the entries that a commit can decide."""
    entries = [entry.fields for entry in rule.entries if entry.shows_in_commits]
    return Rule(rule.slug, "", fields={"match": entries} if entries else {})


def replay(log: CommitLog, commits: Sequence[Commit], rules: Sequence[Rule]) -> Iterator[tuple[Commit, list[Outcome]]]:
    """Yields each commit with an outcome for each rule. Once that proves slow, several processes share the rest."""
    workers, start = min(os.cpu_count() or 1, _MAX_WORKERS), time.monotonic()
    chunks = [commits[at : at + _CHUNK] for at in range(0, len(commits), _CHUNK)]
    # A server's thread must not fork.
    may_share = workers > 1 and threading.current_thread() is threading.main_thread()
    log.missing  # noqa: B018  (found once, before the workers copy it)
    while chunks and not (may_share and time.monotonic() - start > _ALONE_SECONDS):
        yield from _replayed(log, rules, chunks.pop(0))
    if chunks:
        with suppress(OSError), multiprocessing.Pool(workers) as pool:  # a sandbox may forbid its semaphores
            for found in pool.imap(partial(_replayed, log, rules), chunks[:]):
                chunks.pop(0)
                yield from found
    for chunk in chunks:
        yield from _replayed(log, rules, chunk)


def _replayed(log: CommitLog, rules: Sequence[Rule], commits: Sequence[Commit]) -> list[tuple[Commit, list[Outcome]]]:
    """Replays rules over commits. Only files that some rule covers are read."""
    found = []
    reader = _Reader(log)
    for commit, diffs in log.diffs(commits):
        files = reader.files(diffs or [])
        call = ResolvedCall(ToolCall(_line(commit, rules)), log.root, branch="")
        call.edits = call.staged = call.finished = files
        call.is_past_commit, call.history = True, NoConversation(History(), [file.names[0] for file in files])
        concerned = [rule for rule in rules if diffs is None or _is_concerned(rule, files)]
        verdict = evaluate(concerned, call)
        outcomes = {id(rule): Outcome(True, diffs is None) for rule in concerned}
        for match in verdict.unknown:
            outcomes[id(match.rule)].is_unknown = True
        for match in verdict.matches:
            if len(places := outcomes[id(match.rule)].places) < _PLACES:
                places.append(_place(match, files))
        found.append((commit, [outcomes.get(id(rule), Outcome()) for rule in rules]))
    return found


class _Reader:
    """Reads and measures each version of a file once, since one commit's result is the next one's start."""

    def __init__(self, log: CommitLog) -> None:
        self._log, self._room = log, 0
        self._text = lru_cache(maxsize=8)(git.Blobs(log.root).text)
        self._counts: defaultdict[tuple[str, str], dict[str, list[int] | None]] = defaultdict(dict)

    def files(self, diffs: list[FileDiff]) -> list[ChangedFile]:
        self._room, found = MAX_BYTES, []
        for diff in (one for one in diffs if FOLDER not in one.names[-1].split("/")):  # a rule quotes what it forbids
            found += (made := files_of(diff, self._read))
            made[0].counted = tuple(self._counts[blob, diff.names[-1]] for blob in (diff.old, diff.new))
        return found

    def _read(self, blob: str) -> str:
        if blob in self._log.missing or self._room < 0:
            raise Unknown
        self._room -= len(text := self._text(blob))
        return text


def _line(commit: Commit, rules: Sequence[Rule]) -> str:
    if all(entry.watches_writes for rule in rules for entry in rule.entries):
        return ""
    return f"git commit -m {shlex.quote(storable(commit.message[:_MAX_MESSAGE]))}"


def _is_concerned(rule: Rule, files: list[ChangedFile]) -> bool:
    watched = [entry.values("paths") for entry in rule.entries]
    return not all(watched) or any(paths.covers(globs, file) for globs in watched for file in files)


def _place(match: Match, files: list[ChangedFile]) -> dict[str, Any]:
    file = next((one for one in files if match.line and match.path in one.names), None)
    line = "".join(file.texts[1].split("\n", match.line)[match.line - 1 : match.line]) if file else ""
    return {"path": storable(match.path), "line": match.line, "text": one_line(redact(line[:2000]), 160)}
