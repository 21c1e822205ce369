"""Backtests of drafts. Results are cached, and only conversations with new calls are replayed."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from hardwon.db import call_ids, calls, messages, proof_cache
from hardwon.db.calls import RecordedCall
from hardwon.db.database import Store
from hardwon.guard import backtest as guard
from hardwon.guard.replay import replay
from hardwon.inbox.drafting.draft import matchers
from hardwon.inbox.proof.cache_keys import key_of
from hardwon.model.rule import Rule

SAMPLES = guard.SAMPLES
_SAVE_EVERY = 5  # seconds, so that an interrupted run loses little


@dataclass
class Backtest:
    """`hits` and `unknown` hold ids of calls; for the latter, what would decide was not kept."""

    actions: int = 0
    hits: list[int] = field(default_factory=list)
    unknown: list[int] = field(default_factory=list)
    samples: list[RecordedCall] = field(default_factory=list)

    @property
    def matched(self) -> int:
        return len(self.hits)

    @property
    def summary(self) -> str:
        return self._counted().summary

    def as_json(self, limit: int = SAMPLES) -> dict[str, Any]:
        return self._counted().as_json(limit)

    def _counted(self) -> guard.Backtest:
        return guard.Backtest(self.actions, self.samples, len(self.hits), len(self.unknown))


@dataclass
class _Result:
    """Covers the conversations that ended by the call `through`, whose key is `call`. There were `count` calls then."""

    through: int = 0
    call: int = 0
    count: int = 0
    hits: list[int] = field(default_factory=list)
    unknown: list[int] = field(default_factory=list)
    newest: list[list[Any]] = field(default_factory=list)  # time and id of the latest hits

    def drop(self, ids: set[int]) -> None:
        self.hits = [one for one in self.hits if one not in ids]
        self.unknown = [one for one in self.unknown if one not in ids]
        self.newest = [one for one in self.newest if one[1] not in ids]


def run(store: Store, rules: Sequence[Rule], latest: int | None = None) -> list[Backtest]:
    """Replays rules over the recorded calls.

    With `latest`, a rule that has no recent result is tried on so many calls only.
    """
    kind = f"calls {messages.turns_version(store)}"
    keys = ["" if rule.is_advice else key_of(store, kind, matchers(rule)) for rule in rules]
    by_key = {key: rule for key, rule in zip(keys, rules, strict=True) if key}
    results = _cached(store, list(by_key))
    total, last = calls.count(store), call_ids.last(store)
    behind: defaultdict[int, list[str]] = defaultdict(list)
    for key, result in results.items():
        behind[result.through].append(key)
    actions: dict[str, int] = {}
    for through, group in behind.items():
        chosen = {key: results[key] for key in group}
        if latest and total > latest and last - through > latest:
            results |= _over_latest(store, {key: by_key[key] for key in group}, latest)
            actions |= dict.fromkeys(group, latest)
        elif through < last:
            _catch_up(store, [by_key[key] for key in group], chosen, through)
    samples = {one.id: one for one in calls.get_many(store, [n for one in results.values() for _, n in one.newest])}
    found = []
    for key in keys:
        result = results.get(key, _Result())
        newest = [samples[number] for _, number in result.newest if number in samples]
        found.append(Backtest(actions.get(key, total), result.hits, result.unknown, newest))
    return found


def _over_latest(store: Store, rules: dict[str, Rule], latest: int) -> dict[str, _Result]:
    """Replays rules over the latest calls. These results hold until another call is recorded."""
    last = call_ids.last(store)
    end = last, call_ids.key_of(store, last), calls.count(store)
    names = {key: f"{key} latest {latest}" for key in rules}
    kept = {name: _Result(**value) for name, value in proof_cache.get(store, list(names.values())).items()}
    kept = {name: one for name, one in kept.items() if (one.through, one.call, one.count) == end}
    if fresh := {key: _Result(*end) for key in rules if names[key] not in kept}:
        _replay(store, [rules[key] for key in fresh], list(fresh.values()), calls.replay(store, latest=latest))
        proof_cache.put(store, {names[key]: vars(one) for key, one in fresh.items()})
    return {key: fresh.get(key) or kept[names[key]] for key in rules}


def _cached(store: Store, keys: list[str]) -> dict[str, _Result]:
    results = {key: _Result(**value) for key, value in proof_cache.get(store, keys).items()}
    ends = {one.through for one in results.values()}
    now = {number: (call_ids.key_of(store, number), call_ids.count_through(store, number)) for number in ends}
    results = {key: one for key, one in results.items() if one.call == now[one.through][0]}
    if expired := {key: one for key, one in results.items() if one.count != now[one.through][1]}:
        kept = call_ids.every(store)
        for result in expired.values():
            result.drop({*result.hits, *result.unknown} - kept)
            result.count = now[result.through][1]
        proof_cache.put(store, {key: vars(one) for key, one in expired.items()})
    return {key: results.get(key) or _Result() for key in keys}


def _catch_up(store: Store, rules: list[Rule], results: dict[str, _Result], through: int) -> None:
    """The conversation of the call `through` is replayed too, since that call's result may have come in since."""
    conversations = call_ids.conversations_from(store, through)
    if through:
        replayed = call_ids.of_conversations(store, [name for name, _ in conversations])
        for result in results.values():
            result.drop(replayed)

    def save(last: int) -> None:
        end = last, call_ids.key_of(store, last), call_ids.count_through(store, last)
        for result in results.values():
            result.through, result.call, result.count = end
        proof_cache.put(store, {key: vars(one) for key, one in results.items()})

    def past() -> Iterator[RecordedCall]:
        due, finished = time.monotonic() + _SAVE_EVERY, 0
        for done, (name, last) in enumerate(conversations):
            yield from calls.of_conversation(store, name)
            # The replay has not seen this conversation end yet, so only the one before it is finished.
            if finished and time.monotonic() > due:
                save(finished)
                if store.announce:
                    store.announce("info", f"Replaying past calls: {done / len(conversations):.0%}")
                due = time.monotonic() + _SAVE_EVERY
            finished = last

    _replay(store, rules, list(results.values()), past())
    if conversations:
        save(conversations[-1][1])


def _replay(store: Store, rules: list[Rule], results: list[_Result], past: Iterable[RecordedCall]) -> None:
    for at, call, is_unknown in replay(store, rules, past):
        result = results[at]
        ids = result.unknown if is_unknown else result.hits
        if call.id in ids[-1:]:  # by two entries, one of them at the end of the turn
            continue
        ids.append(call.id)
        if not is_unknown and (len(result.newest) < SAMPLES or [call.at, call.id] > result.newest[-1]):
            result.newest = sorted([*result.newest, [call.at, call.id]], reverse=True)[:SAMPLES]
