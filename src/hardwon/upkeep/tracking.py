"""Implements `track`: links new events to rules and lessons. It can be interrupted and resumed at any point."""

import math
import sqlite3
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

from hardwon.base import clock
from hardwon.base.event import MISTAKES, Event
from hardwon.base.rule import Rule
from hardwon.rules.event_matching import EventMatcher, MatchCandidate, QuotedCommandMatcher
from hardwon.store import calls, database, events, lessons, marks, outcomes
from hardwon.store.database import Store
from hardwon.store.events import LinkableEvent

PAGE = 2000  # ids read at a time
MAX_WRITES = 500  # links to a transaction, give or take one event's
CATCH_UP_SECONDS = 1.0
_BRIEF_WAIT = 0.2
_QUICK_CALLS = 10_000  # a replay cannot be cut short, so one over more calls than this is left to `track`
_EVENTS_MARK, _CALLS_MARK = "tracked through", "replayed through"
_LISTED = 100
SUCCESSES = ("success", "discovery")
MAX_LINKS = 3  # to rules, and to lessons, by words: an event that fits more than that fits none of them well
Link = tuple[Event, str, str]  # the event, the kind of link, and its target


@dataclass
class EventLinkingResult:
    """Reports the result of linking events to rules and lessons.

    `counts` and `links` are the new links. If `complete`, every event up to the id `through` has been processed.
    """

    through: int
    complete: bool = True
    counts: Counter[str] = field(default_factory=Counter)
    links: list[dict[str, str]] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        names = {"violations": "violation", "precedents": "precedent", "applications": "lesson_applied"}
        counts = {name: self.counts[kind] for name, kind in (names | {"validations": "validated"}).items()}
        return {"linked": self.counts.total(), **counts, "links": self.links}


def link_new_events(store: Store) -> EventLinkingResult:
    with store.transaction():
        outcomes.record_rules_first_seen(store)
        marks.put(store, "last ran track", clock.iso_timestamp())
    tracked = _link_events_until_deadline(store, math.inf)
    store.checkpoint()
    return tracked


def link_events_with_time_limit(store: Store) -> bool:
    """Links new events for a short time before a report, without waiting for locks. Returns whether it finished."""
    if not store.writable:
        return False
    store.set_lock_timeout(_BRIEF_WAIT)
    try:
        return _link_events_until_deadline(store, time.monotonic() + CATCH_UP_SECONDS).complete
    except sqlite3.OperationalError as error:
        if database.is_unavailable(error):
            return False
        raise
    finally:
        store.set_lock_timeout(store.lock_timeout)


def _link_events_until_deadline(store: Store, deadline: float) -> EventLinkingResult:
    tracked = EventLinkingResult(events.last_id(store))
    # Calls come first, so that a mistake which is both a call and an event counts once.
    waiting = _find_earlier_breaches(store, tracked, deadline)
    cursors, start = marks.get(store, _EVENTS_MARK, {}), events.first_id(store) - 1
    groups: defaultdict[int, list[str]] = defaultdict(list)
    for target in [
        *(f"rule:{slug}" for slug in store.rulebook.slugs()),
        *outcomes.active_or_promoted_lesson_ids(store),
    ]:
        if target not in waiting and (cursor := max(start, cursors.get(target, 0))) < tracked.through:
            groups[cursor].append(target)
    for cursor in sorted(groups, reverse=True):  # what is new, before a new rule's long look back
        _link_events(store, tracked, groups[cursor], cursor, deadline)
    return tracked


def _find_earlier_breaches(store: Store, tracked: EventLinkingResult, deadline: float) -> set[str]:
    """Records the past calls that would have broken each rule. Returns the rules not finished by the deadline."""
    cursors, last = marks.get(store, _CALLS_MARK, {}), calls.last_id(store)
    behind = [rule for rule in store.rulebook.all() if not rule.is_advice and cursors.get(rule.slug, 0) < last]
    earliest = cache(partial(events.earliest_call_time, store))
    waiting = set()
    for rule in behind:
        oldest = earliest(cursors.get(rule.slug, 0))
        if oldest and oldest <= outcomes.created_at(store, rule) and not _count_earlier_breaches(store, rule):
            if time.monotonic() > deadline or (deadline < math.inf and last > _QUICK_CALLS):
                tracked.complete = False
                waiting.add(f"rule:{rule.slug}")
                continue
            from hardwon.inbox.proof import backtests

            backtests.record_baseline_breaches(
                store, rule, counted=events.conversations_fired_in(store, f"rule:{rule.slug}")
            )
            tracked.counts["precedent"] += _count_earlier_breaches(store, rule)
    if done := [rule.slug for rule in behind if f"rule:{rule.slug}" not in waiting]:
        _advance_cursors(store, _CALLS_MARK, done, last)
    return waiting


def _count_earlier_breaches(store: Store, rule: Rule) -> int:
    return outcomes.usage_stats_for(store, f"rule:{rule.slug}").count("precedent")


def _link_events(store: Store, tracked: EventLinkingResult, targets: list[str], cursor: int, deadline: float) -> None:
    linker, links = EventLinker(store, targets), []
    while cursor < tracked.through and time.monotonic() < deadline:
        end = min(cursor + PAGE, tracked.through)
        for entry in events.events_in_range(store, cursor, end, linker.since):
            links += linker.links(entry)
            if len(links) >= MAX_WRITES or time.monotonic() > deadline:
                end = entry.id
                break
        cursor = end
        if len(links) >= MAX_WRITES:
            _store_event_links(store, tracked, links, targets, cursor)
            links = []
    _store_event_links(store, tracked, links, targets, cursor)
    tracked.complete &= cursor == tracked.through


def _store_event_links(
    store: Store, tracked: EventLinkingResult, links: list["Link"], targets: list[str], cursor: int
) -> None:
    with store.transaction():
        for event, kind, target in links:
            if events.link_to_rule_or_lesson(store, event, kind, target):
                tracked.counts[kind] += event.count
                if len(tracked.links) < _LISTED:
                    tracked.links.append({"event": f"event:{event.id}", "kind": kind, "target": target})
        _advance_cursors(store, _EVENTS_MARK, targets, cursor)


def _advance_cursors(store: Store, mark: str, names: list[str], cursor: int) -> None:
    """Saves how far tracking has got for the named rules. A position that is already further on is kept."""
    with store.transaction():
        cursors = marks.get(store, mark, {})
        marks.put(store, mark, cursors | {name: max(cursor, cursors.get(name, 0)) for name in names})


class EventLinker:
    """Works out which of the `wanted` rules and lessons each event concerns. It only reads, so it needs no lock."""

    def __init__(self, store: Store, wanted: Collection[str]) -> None:
        self._store = store
        rules = {f"rule:{rule.slug}": rule for rule in store.rulebook.all()}
        known = {lesson.target: lesson for lesson in lessons.list_all(store, "active", "promoted")}
        own_rules, own_lessons = [name for name in wanted if name in rules], [name for name in wanted if name in known]
        as_rules = {
            n: MatchCandidate(r.title, " ".join([*r.tags, *r.triggers, r.body]), r.category) for n, r in rules.items()
        }
        as_lessons = {n: MatchCandidate(one.title, " ".join(one.tags), one.category) for n, one in known.items()}
        self._subjects = as_rules | as_lessons
        self._rules, self._lessons = EventMatcher(as_rules, own_rules), EventMatcher(as_lessons, own_lessons)
        self._commands = QuotedCommandMatcher(store.rulebook, (rules[name] for name in own_rules))
        births = {name: outcomes.created_at(store, rules[name]) for name in own_rules}
        births |= {name: known[name].created_at for name in own_lessons}
        arrivals = events.last_event_id_before_creation(store)
        self._born = {name: (at, arrivals.get(name, 0)) for name, at in births.items()}
        self._counted_through = cache(partial(events.last_migrated_day, store))
        # A mistake of any age may be a precedent, but no success can apply what did not exist yet.
        self.since = dict.fromkeys(SUCCESSES, min(births.values(), default=""))
        self.since |= dict.fromkeys(MISTAKES if own_rules else (), "")

    def links(self, entry: LinkableEvent) -> list[Link]:
        targets = self._rules.find_matches(entry.text, entry.category)[:MAX_LINKS]
        if entry.type in SUCCESSES:
            targets += self._lessons.find_matches(entry.text, entry.category)[:MAX_LINKS]
        else:
            targets += [f"rule:{slug}" for slug in self._commands.find_matches(entry.problem)]
        if not targets or not (event := events.get(self._store, entry.id)):
            return []
        meanings = self._links_for_success if entry.type in SUCCESSES else self._links_for_mistake
        found = meanings(event, list(dict.fromkeys(targets)))
        return [(event, kind, target) for kind, target in found if event.at[:10] > self._counted_through(target, kind)]

    def _links_for_success(self, event: Event, targets: list[str]) -> Iterator[tuple[str, str]]:
        if event.at > clock.iso_timestamp(clock.now() + clock.DAY):
            return  # a mistyped year would keep a rule from ever fading
        # Getting away with what a rule forbids does not bear it out.
        done = event.solution or event.problem
        broken = [f"rule:{slug}" for slug in self._commands.find_matches(done)]
        for target in targets:
            if (
                self._is_after_creation(event, target)
                and target not in broken
                and not self._contradicts_rule(done, target)
            ):
                yield "validated" if target.startswith("rule:") else "lesson_applied", target

    def _links_for_mistake(self, event: Event, targets: list[str]) -> Iterator[tuple[str, str]]:
        for target in targets:
            is_later = self._is_after_creation(event, target)
            if event.type == "correction" and not self._reports_a_breach(event, target, is_later):
                continue
            if is_later:
                yield "violation", target
            elif not events.any_key_seen(self._store, f"precedent {target} {event.at[:10]}"):
                yield "precedent", target  # otherwise that day's calls were counted, and this is one of them

    def _reports_a_breach(self, event: Event, target: str, is_later: bool) -> bool:
        """Returns whether a correction says that the agent broke a rule, rather than restating or changing the rule."""
        if "disputes" in event.data:
            return False
        keys = [f"link {event.id} {kind} {target}" for kind in ("precedent", "validated", "violation")]
        if events.any_key_seen(self._store, *keys) or self._contradicts_rule(
            str(event.data.get("statement", "")), target
        ):
            return False
        return not is_later or event.data.get("label") != "rule" or bool(event.data.get("repeated"))

    def _is_after_creation(self, event: Event, target: str) -> bool:
        return (event.at, event.id) > self._born[target]

    def _contradicts_rule(self, text: str, target: str) -> bool:
        from hardwon.inbox.drafting.similarity import describes_breach, titles_conflict

        title = self._subjects[target].title
        return titles_conflict(text, title) or describes_breach(text, title)
