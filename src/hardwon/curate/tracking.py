"""`track`: links new events to rules and lessons. It can be interrupted and resumed at any point."""

import math
import sqlite3
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from hardwon.db import database, event_pages, events, marks, outcomes, totals
from hardwon.db.database import Store
from hardwon.model import clock
from hardwon.model.rule import Rule

if TYPE_CHECKING:
    from hardwon.curate.linking import Link

PAGE = 2000  # ids read at a time
MAX_WRITES = 500  # links to a transaction, give or take one event's
CATCH_UP_SECONDS = 1.0
_BRIEF_WAIT = 0.2
_QUICK_CALLS = 10_000  # a replay cannot be cut short, so one over more calls than this is left to `track`
_EVENTS_MARK, _CALLS_MARK = "tracked through", "replayed through"
_LISTED = 100


@dataclass
class Tracked:
    """`counts` and `links` are what was new. If `complete`, every event up to the id `through` has been tracked."""

    through: int
    complete: bool = True
    counts: Counter[str] = field(default_factory=Counter)
    links: list[dict[str, str]] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        names = {"violations": "violation", "precedents": "precedent", "applications": "lesson_applied"}
        counts = {name: self.counts[kind] for name, kind in (names | {"validations": "validated"}).items()}
        return {"linked": self.counts.total(), **counts, "links": self.links}


def track(store: Store) -> Tracked:
    with store.transaction():
        outcomes.meet_rules(store)
        marks.put(store, "last ran track", clock.stamp())
    tracked = _advance(store, math.inf)
    store.checkpoint()
    return tracked


def catch_up(store: Store) -> bool:
    """Tracks briefly before a report, without waiting for a lock. False if events are left for `track`."""
    if not store.writable:
        return False
    store.wait_at_most(_BRIEF_WAIT)
    try:
        return _advance(store, time.monotonic() + CATCH_UP_SECONDS).complete
    except sqlite3.OperationalError as error:
        if database.is_unavailable(error):
            return False
        raise
    finally:
        store.wait_at_most(store.patience)


def _advance(store: Store, deadline: float) -> Tracked:
    tracked = Tracked(events.last_id(store))
    # Calls come first, so that a mistake which is both a call and an event counts once.
    waiting = _replay_calls(store, tracked, deadline)
    cursors, start = marks.get(store, _EVENTS_MARK, {}), event_pages.first_id(store) - 1
    groups: defaultdict[int, list[str]] = defaultdict(list)
    for target in [*(f"rule:{slug}" for slug in store.rulebook.slugs()), *totals.lesson_targets(store)]:
        if target not in waiting and (cursor := max(start, cursors.get(target, 0))) < tracked.through:
            groups[cursor].append(target)
    for cursor in sorted(groups, reverse=True):  # what is new, before a new rule's long look back
        _link_events(store, tracked, groups[cursor], cursor, deadline)
    return tracked


def _replay_calls(store: Store, tracked: Tracked, deadline: float) -> set[str]:
    """Finds precedents for the rules that have none, if older calls have come in. Returns those that must wait."""
    cursors, last = marks.get(store, _CALLS_MARK, {}), event_pages.last_call(store)
    behind = [rule for rule in store.rulebook.all() if not rule.is_advice and cursors.get(rule.slug, 0) < last]
    earliest = cache(partial(event_pages.earliest_call, store))
    waiting = set()
    for rule in behind:
        oldest = earliest(cursors.get(rule.slug, 0))
        if oldest and oldest <= outcomes.born(store, rule) and not _precedents(store, rule):
            if time.monotonic() > deadline or (deadline < math.inf and last > _QUICK_CALLS):
                tracked.complete = False
                waiting.add(f"rule:{rule.slug}")
                continue
            from hardwon.inbox import prior_mistakes

            prior_mistakes.record(store, rule, counted=event_pages.fired_in(store, f"rule:{rule.slug}"))
            tracked.counts["precedent"] += _precedents(store, rule)
    if done := [rule.slug for rule in behind if f"rule:{rule.slug}" not in waiting]:
        _move(store, _CALLS_MARK, done, last)
    return waiting


def _precedents(store: Store, rule: Rule) -> int:
    return outcomes.of(store, f"rule:{rule.slug}").count("precedent")


def _link_events(store: Store, tracked: Tracked, targets: list[str], cursor: int, deadline: float) -> None:
    from hardwon.curate.linking import Linker

    linker, links = Linker(store, targets), []
    while cursor < tracked.through and time.monotonic() < deadline:
        end = min(cursor + PAGE, tracked.through)
        for entry in event_pages.page(store, cursor, end, linker.since):
            links += linker.links(entry)
            if len(links) >= MAX_WRITES or time.monotonic() > deadline:
                end = entry.id
                break
        cursor = end
        if len(links) >= MAX_WRITES:
            _write(store, tracked, links, targets, cursor)
            links = []
    _write(store, tracked, links, targets, cursor)
    tracked.complete &= cursor == tracked.through


def _write(store: Store, tracked: Tracked, links: list["Link"], targets: list[str], cursor: int) -> None:
    with store.transaction():
        for event, kind, target in links:
            if events.link(store, event, kind, target):
                tracked.counts[kind] += event.count
                if len(tracked.links) < _LISTED:
                    tracked.links.append({"event": f"event:{event.id}", "kind": kind, "target": target})
        _move(store, _EVENTS_MARK, targets, cursor)


def _move(store: Store, mark: str, names: list[str], cursor: int) -> None:
    """Advances the bookmarks. One that is already further on, or is for another branch's rule, stays."""
    with store.transaction():
        cursors = marks.get(store, mark, {})
        marks.put(store, mark, cursors | {name: max(cursor, cursors.get(name, 0)) for name in names})
