"""What one event means for the rules and lessons: a violation, a precedent, a validation or an application."""

from collections.abc import Collection, Iterator
from functools import cache, partial

from hardwon.curate.event_matching import EventMatcher, Subject
from hardwon.curate.quoted_commands import QuotedCommands
from hardwon.db import event_pages, events, lessons, outcomes
from hardwon.db.database import Store
from hardwon.db.event_pages import Entry
from hardwon.model import clock
from hardwon.model.event import MISTAKES, Event

SUCCESSES = ("success", "discovery")
MAX_LINKS = 3  # to rules, and to lessons, by words: an event that fits more than that fits none of them well
Link = tuple[Event, str, str]  # the event, the kind of link, and its target


class Linker:
    """Links events to the `wanted` targets. It only reads, so it needs no lock."""

    def __init__(self, store: Store, wanted: Collection[str]) -> None:
        self._store = store
        rules = {f"rule:{rule.slug}": rule for rule in store.rulebook.all()}
        known = {lesson.target: lesson for lesson in lessons.list_all(store, "active", "promoted")}
        own_rules, own_lessons = [name for name in wanted if name in rules], [name for name in wanted if name in known]
        as_rules = {n: Subject(r.title, " ".join([*r.tags, *r.triggers, r.body]), r.category) for n, r in rules.items()}
        as_lessons = {n: Subject(one.title, " ".join(one.tags), one.category) for n, one in known.items()}
        self._subjects = as_rules | as_lessons
        self._rules, self._lessons = EventMatcher(as_rules, own_rules), EventMatcher(as_lessons, own_lessons)
        self._commands = QuotedCommands(store.rulebook, (rules[name] for name in own_rules))
        births = {name: outcomes.born(store, rules[name]) for name in own_rules}
        births |= {name: known[name].created_at for name in own_lessons}
        arrivals = event_pages.arrivals(store)
        self._born = {name: (at, arrivals.get(name, 0)) for name, at in births.items()}
        self._counted_through = cache(partial(event_pages.counted_through, store))
        # A mistake of any age may be a precedent, but no success can apply what did not exist yet.
        self.since = dict.fromkeys(SUCCESSES, min(births.values(), default=""))
        self.since |= dict.fromkeys(MISTAKES if own_rules else (), "")

    def links(self, entry: Entry) -> list[Link]:
        targets = self._rules.of(entry.text, entry.category)[:MAX_LINKS]
        if entry.type in SUCCESSES:
            targets += self._lessons.of(entry.text, entry.category)[:MAX_LINKS]
        else:
            targets += [f"rule:{slug}" for slug in self._commands.of(entry.problem)]
        if not targets or not (event := events.get(self._store, entry.id)):
            return []
        meanings = self._credits if entry.type in SUCCESSES else self._blames
        found = meanings(event, list(dict.fromkeys(targets)))
        return [(event, kind, target) for kind, target in found if event.at[:10] > self._counted_through(target, kind)]

    def _credits(self, event: Event, targets: list[str]) -> Iterator[tuple[str, str]]:
        if event.at > clock.stamp(clock.now() + clock.DAY):
            return  # a mistyped year would keep a rule from ever fading
        # Getting away with what a rule forbids does not bear it out.
        done = event.solution or event.problem
        broken = [f"rule:{slug}" for slug in self._commands.of(done)]
        for target in targets:
            if self._is_later(event, target) and target not in broken and not self._opposes(done, target):
                yield "validated" if target.startswith("rule:") else "lesson_applied", target

    def _blames(self, event: Event, targets: list[str]) -> Iterator[tuple[str, str]]:
        for target in targets:
            is_later = self._is_later(event, target)
            if event.type == "correction" and not self._is_complaint(event, target, is_later):
                continue
            if is_later:
                yield "violation", target
            elif not event_pages.is_known(self._store, f"precedent {target} {event.at[:10]}"):
                yield "precedent", target  # otherwise that day's calls were counted, and this is one of them

    def _is_complaint(self, event: Event, target: str, is_later: bool) -> bool:
        """Whether a correction reports a broken rule, and does not just repeat, reverse or create it."""
        if "disputes" in event.data:
            return False
        keys = [f"link {event.id} {kind} {target}" for kind in ("precedent", "validated", "violation")]
        if event_pages.is_known(self._store, *keys) or self._opposes(str(event.data.get("statement", "")), target):
            return False
        return not is_later or event.data.get("label") != "rule" or bool(event.data.get("repeated"))

    def _is_later(self, event: Event, target: str) -> bool:
        return (event.at, event.id) > self._born[target]

    def _opposes(self, text: str, target: str) -> bool:
        from hardwon.inbox.drafting.similarity import admits, opposed

        title = self._subjects[target].title
        return opposed(text, title) or admits(text, title)
