"""Tries drafts on the commits that the maintainers accepted. Each commit's outcome is cached for each draft."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from hardwon.db import proof_cache
from hardwon.db.database import Store
from hardwon.disk.commit_log import LATEST, Commit, CommitLog
from hardwon.guard import commit_replay
from hardwon.inbox.proof.cache_keys import key_of
from hardwon.model.redaction import redact
from hardwon.model.rule import Rule
from hardwon.model.strings import one_line, plural, storable

SAMPLES = 10
_PROGRESS_SECONDS = 2
_UNCONCERNED, _PASSED, _UNKNOWN = "unconcerned", "passed", "unknown"
Outcomes = dict[str, str | list[dict[str, Any]]]  # by commit: one of those three, or the places that matched


@dataclass
class Accepted:
    """Of the `commits`, it was `tried` on some, and some of those changed a file that it watches (`concerned`).

    It is `pending` while some wait to be replayed. `note` says what the clone lacks.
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


def run(store: Store, log: CommitLog, rules: Sequence[Rule], only_cached: bool = False) -> list[Accepted]:
    probes = [commit_replay.replayable(rule) for rule in rules]
    keys = [key_of(store, "commits", probe.fields) if probe.entries else "" for probe in probes]
    by_key = {key: probe for key, probe in zip(keys, probes, strict=True) if key}
    results: dict[str, Outcomes] = {key: {} for key in by_key} | proof_cache.get(store, list(by_key))
    if not only_cached:
        _update(store, log, by_key, results)
    return [_summed(log, results[key]) if key else Accepted(len(log.commits)) for key in keys]


def _update(store: Store, log: CommitLog, rules: dict[str, Rule], results: dict[str, Outcomes]) -> None:
    due = {key: [one for one in log.commits if results[key].get(one.id, _UNKNOWN) == _UNKNOWN] for key in rules}
    # A commit that could not be read is tried again only in a partial clone, which may have fetched more since.
    due = {key: [one for one in due[key] if one.id not in results[key] or log.is_partial] for key in rules}
    keys = [key for key in rules if due[key]]
    wanted = {commit.id for key in keys for commit in due[key]}
    commits, told = [one for one in log.commits if one.id in wanted], time.monotonic()
    try:
        for done, (commit, outcomes) in enumerate(commit_replay.replay(log, commits, [rules[key] for key in keys])):
            for key, one in zip(keys, outcomes, strict=True):
                state = _UNKNOWN if one.is_unknown else _PASSED if one.is_concerned else _UNCONCERNED
                results[key][commit.id] = one.places or state
            if store.announce and time.monotonic() > told + _PROGRESS_SECONDS:
                store.announce("info", f"Replaying accepted commits: {done:,} of {len(commits):,}")
                told = time.monotonic()
    finally:
        current = {commit.id for commit in log.commits}
        proof_cache.put(store, {key: {one: results[key][one] for one in current & {*results[key]}} for key in keys})


def _summed(log: CommitLog, outcomes: Outcomes) -> Accepted:
    known = [(commit, outcomes[commit.id]) for commit in log.commits if commit.id in outcomes]
    tried = [outcome for _, outcome in known if outcome != _UNKNOWN]
    hits = [(commit, places) for commit, places in known if isinstance(places, list)]
    found = Accepted(len(log.commits), len(tried), len(tried) - tried.count(_UNCONCERNED), len(hits))
    found.pending, found.samples = len(known) < len(log.commits), _samples(hits)
    if len(tried) < len(known) and log.is_partial:
        found.note = f"This is a partial clone, which lacks the files of {plural(len(known) - len(tried), 'commit')}."
    elif log.cut_off and len(log.commits) < LATEST:
        found.note = "This is a shallow clone; `git fetch --unshallow` brings more commits to try it on."
    elif not log.commits:
        found.note = "There are no commits to try it on."
    return found


def _samples(hits: list[tuple[Commit, list[dict[str, Any]]]]) -> list[dict[str, Any]]:
    """Returns a place from each of the newest commits, and first those in a file that no other sample names."""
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
