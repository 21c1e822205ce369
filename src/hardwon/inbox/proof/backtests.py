"""Finds what rules would have stopped among the recorded calls. Results are cached by conversation."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from hardwon.base.event import Event
from hardwon.base.rule import Rule
from hardwon.base.strings import checksum, one_line
from hardwon.inbox.drafting.draft import matcher_fields_of
from hardwon.inbox.proof.replay import replay
from hardwon.store import calls, events, messages, outcomes, proof_cache
from hardwon.store.calls import RecordedCall
from hardwon.store.database import Store
from hardwon.store.items import Evidence
from hardwon.store.proof_cache import cache_key

LATEST_CALLS = 20_000  # that a draft is tried on while a person waits; `maintain` tries it on the rest
_BATCH = 200  # conversations between saves, so that an interrupted run loses little
SAMPLES = 5
_UNCACHED_CALLS = 5000  # the most that are replayed here, since the caller holds the write lock


@dataclass
class BacktestSummary:
    """Counts a rule's matches in the recorded calls.

    `unknown` counts the calls of which too little was kept to tell. `hits` may hold only the newest.
    """

    actions: int
    hits: list[RecordedCall] = field(default_factory=list)
    matched: int = 0
    unknown: int = 0

    @property
    def summary(self) -> str:
        doubt = f", and {self.unknown:,} more cannot be told" if self.unknown else ""
        return f"would have stopped {self.matched:,} of {self.actions:,} past calls{doubt}"

    def as_json(self, limit: int = SAMPLES) -> dict[str, Any]:
        newest = sorted(self.hits, key=lambda past: past.at, reverse=True)[:limit]
        samples = [{"at": past.at, "conversation": past.conversation, "text": describe_call(past)} for past in newest]
        return {"actions": self.actions, "matched": self.matched, "unknown": self.unknown, "samples": samples}


@dataclass
class Backtest:
    """A rule's matches in the recorded calls.

    `hits` holds the ids of matching calls, and `unknown` of those recorded in too little detail to decide.
    """

    actions: int = 0
    hits: list[int] = field(default_factory=list)
    unknown: list[int] = field(default_factory=list)
    samples: list[RecordedCall] = field(default_factory=list)

    @property
    def matched(self) -> int:
        return len(self.hits)

    @property
    def summary(self) -> str:
        return self._as_summary().summary

    def as_json(self, limit: int = SAMPLES) -> dict[str, Any]:
        return self._as_summary().as_json(limit)

    def _as_summary(self) -> BacktestSummary:
        return BacktestSummary(self.actions, self.samples, len(self.hits), len(self.unknown))


@dataclass
class _CachedReplay:
    """The cached result of replaying one rule over the recorded calls up to the id `through`.

    `call` is that call's key and `count` the number of calls at the time, which reveal if the history has changed.
    """

    through: int = 0
    call: int = 0
    count: int = 0
    hits: list[int] = field(default_factory=list)
    unknown: list[int] = field(default_factory=list)
    newest: list[list[Any]] = field(default_factory=list)  # time and id of the latest hits

    def remove_calls(self, ids: set[int]) -> None:
        self.hits = [one for one in self.hits if one not in ids]
        self.unknown = [one for one in self.unknown if one not in ids]
        self.newest = [one for one in self.newest if one[1] not in ids]


def backtest_on_calls(
    store: Store, rules: Sequence[Rule], latest: int | None = None, cited: Collection[str] = ()
) -> list[Backtest]:
    """Replays rules over the recorded calls, continuing from each rule's cached result.

    If a rule has more than `latest` calls left to replay, it is tried only on the newest `latest` calls and on those of
    the `cited` conversations.
    """
    kind = f"calls {messages.turn_grouping_version(store)}"
    keys = ["" if rule.is_advice else cache_key(store, kind, matcher_fields_of(rule)) for rule in rules]
    by_key = {key: rule for key, rule in zip(keys, rules, strict=True) if key}
    results = _cached_results(store, list(by_key))
    total, last = calls.count(store), calls.last_id(store)
    behind: defaultdict[int, list[str]] = defaultdict(list)
    for key, result in results.items():
        behind[result.through].append(key)
    actions: dict[str, int] = {}
    for through, group in behind.items():
        chosen = {key: results[key] for key in group}
        if latest and total > latest and last - through > latest:
            results |= _replay_latest(store, {key: by_key[key] for key in group}, latest, sorted(cited))
            actions |= dict.fromkeys(group, calls.count_calls_for_replay(store, latest, sorted(cited)))
        elif through < last:
            _replay_new_calls(store, [by_key[key] for key in group], chosen, through)
    samples = {one.id: one for one in calls.get_many(store, [n for one in results.values() for _, n in one.newest])}
    found = []
    for key in keys:
        result = results.get(key, _CachedReplay())
        newest = [samples[number] for _, number in result.newest if number in samples]
        found.append(Backtest(actions.get(key, total), result.hits, result.unknown, newest))
    return found


def _replay_latest(store: Store, rules: dict[str, Rule], latest: int, cited: list[str]) -> dict[str, _CachedReplay]:
    """Replays rules over only the most recent calls. The results are cached until another call is recorded."""
    last = calls.last_id(store)
    end = last, calls.key_of(store, last), calls.count(store)
    names = {key: f"{key} latest {latest} {checksum(cited)}" for key in rules}
    kept = {name: _CachedReplay(**value) for name, value in proof_cache.get(store, list(names.values())).items()}
    kept = {name: one for name, one in kept.items() if (one.through, one.call, one.count) == end}
    if fresh := {key: _CachedReplay(*end) for key in rules if names[key] not in kept}:
        _replay_into_results(
            store, [rules[key] for key in fresh], list(fresh.values()), calls.calls_for_replay(store, latest, cited)
        )
        proof_cache.put(store, {names[key]: vars(one) for key, one in fresh.items()})
    return {key: fresh.get(key) or kept[names[key]] for key in rules}


def _cached_results(store: Store, keys: list[str]) -> dict[str, _CachedReplay]:
    results = {key: _CachedReplay(**value) for key, value in proof_cache.get(store, keys).items()}
    ends = {one.through for one in results.values()}
    now = {number: (calls.key_of(store, number), calls.count_up_to_id(store, number)) for number in ends}
    results = {key: one for key, one in results.items() if one.call == now[one.through][0]}
    if expired := {key: one for key, one in results.items() if one.count != now[one.through][1]}:
        kept = calls.all_ids(store)
        for result in expired.values():
            result.remove_calls({*result.hits, *result.unknown} - kept)
            result.count = now[result.through][1]
        proof_cache.put(store, {key: vars(one) for key, one in expired.items()})
    return {key: results.get(key) or _CachedReplay() for key in keys}


def _replay_new_calls(store: Store, rules: list[Rule], results: dict[str, _CachedReplay], through: int) -> None:
    """Replays rules over every conversation that has had calls since the call with the id `through`.

    That includes the call's own conversation, which may have continued.
    """
    conversations = calls.conversations_since_call(store, through)
    if through:
        replayed = calls.ids_in_conversations(store, [name for name, _ in conversations])
        for result in results.values():
            result.remove_calls(replayed)

    for done in range(0, len(conversations), _BATCH):
        if done and store.announce:
            store.announce("info", f"Replaying past calls: {done / len(conversations):.0%}")
        batch = conversations[done : done + _BATCH]
        past = (call for name, _ in batch for call in calls.of_conversation(store, name))
        _replay_into_results(store, rules, list(results.values()), past)
        end = (last := batch[-1][1]), calls.key_of(store, last), calls.count_up_to_id(store, last)
        for result in results.values():
            result.through, result.call, result.count = end
        proof_cache.put(store, {key: vars(one) for key, one in results.items()})


def _replay_into_results(
    store: Store, rules: list[Rule], results: list[_CachedReplay], past: Iterable[RecordedCall]
) -> None:
    for at, call, is_unknown in replay(store, rules, past):
        result = results[at]
        ids = result.unknown if is_unknown else result.hits
        if call.id in ids[-1:]:  # by two entries, one of them at the end of the turn
            continue
        ids.append(call.id)
        if not is_unknown and (len(result.newest) < SAMPLES or [call.at, call.id] > result.newest[-1]):
            result.newest = sorted([*result.newest, [call.at, call.id]], reverse=True)[:SAMPLES]


def summarise_full_backtest(
    store: Store, rules: Sequence[Rule], samples: int = SAMPLES
) -> tuple[BacktestSummary, list[BacktestSummary]]:
    """Replays rules over all recorded calls. Returns the newest hits of all together, and each rule's counts."""
    whole = BacktestSummary(calls.count(store))
    each = [BacktestSummary(whole.actions) for _ in rules]
    matched: set[int] = set()
    unknown: set[int] = set()
    for at, past, is_unknown in replay(store, rules):
        each[at].matched += not is_unknown
        each[at].unknown += is_unknown
        if not is_unknown and past.id not in matched:
            whole.hits.append(past)
            if len(whole.hits) > 2 * samples + 1000:
                whole.hits = sorted(whole.hits, key=lambda one: one.at, reverse=True)[:samples]
        (unknown if is_unknown else matched).add(past.id)
    whole.matched, whole.unknown = len(matched), len(unknown - matched)
    return whole, each


def describe_call(past: RecordedCall) -> str:
    action = past.action
    verb, names = ("edit", [one.path for one in action.changes]) if action.changes else ("read", action.reads)
    return one_line(action.command or (f"{verb} {', '.join(names)}" if names else "".join(action.tools[:1])), 160)


def record_baseline_breaches(
    store: Store, rule: Rule, evidence: Sequence[Evidence] = (), counted: Collection[str] = ()
) -> None:
    """Records how often a rule was broken before it existed, as a baseline for its metrics.

    It counts the past calls that the rule would have stopped or, if there are none, the corrections that it came from.
    The `counted` conversations are left out, since the rule really fired there.
    """
    target, born = f"rule:{rule.slug}", outcomes.created_at(store, rule)
    days = calls.count_by_day(store, backtest_on_calls(store, [rule], _UNCACHED_CALLS)[0].hits, born, list(counted))
    for day, count in days:
        at, key = min(f"{day}T12:00:00.000Z", born), f"precedent {target} {day}"
        events.add(store, Event("precedent", at=at, target=target, count=count, source="backtest", key=key))
    for piece in () if days else evidence:
        if "event" in piece:
            events.link_to_rule_or_lesson(
                store, Event("correction", at=piece["at"], id=piece["event"]), "precedent", target
            )
