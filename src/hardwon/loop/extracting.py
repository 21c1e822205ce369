"""Implements `extract`: lists what a daily log holds that is not recorded yet."""

from collections.abc import Iterator
from datetime import date, timedelta
from itertools import islice
from pathlib import Path
from typing import Any

from hardwon.base.errors import BadInput
from hardwon.base.event import RECORDED
from hardwon.inbox.documents import daily_logs as logs
from hardwon.inbox.documents.daily_logs import Passage
from hardwon.inbox.drafting.similarity import titles_conflict
from hardwon.rules.event_matching import terms_in
from hardwon.store import event_archive, events, lessons
from hardwon.store.database import Store

CAPTURED = 0.7  # the share of a passage's terms that an event, lesson or rule must hold
_NEAREST = 3000  # events of each type, on either side of the day
_ARCHIVED = 100_000  # lines of a month's archive
_TOLD = [kind for kind in RECORDED if kind != "failure"]  # a tool's output captures no one's insight


def extract_from_daily_log(store: Store, typed_date: str = "yesterday") -> dict[str, Any]:
    day, workspace = logs.parse_day(typed_date), store.workspace
    paths = logs.logs_of_day(Path(workspace.root), day)
    found: list[tuple[str, Passage]] = []
    skipped = []
    for path in paths:
        try:
            found += [(workspace.relative(path), passage) for passage in logs.read_log_passages(path)]
        except (OSError, BadInput) as error:
            if len(paths) == 1:
                raise
            skipped.append({"file": workspace.relative(path), "line": 0, "reason": str(error)})
    captured = _texts_already_recorded(store, day, {passage.said for _, passage in found})
    new = [(name, one) for name, one in found if one.said not in captured]
    return {
        "date": day.isoformat(),
        "files": [workspace.relative(path) for path in paths],
        "signals": [{"file": name, "line": one.line, "kind": one.kind, "text": one.text} for name, one in new],
        "captured": len(found) - len(new),
        "skipped": skipped,
    }


def _texts_already_recorded(store: Store, day: date, texts: set[str]) -> set[str]:
    wanted = {text: terms for text in texts if (terms := terms_in(text))}
    holders: dict[str, list[str]] = {}
    for text, terms in wanted.items():
        for term in terms:
            holders.setdefault(term, []).append(text)
    captured: set[str] = set()
    for title, detail in _recorded_texts(store, day) if wanted else ():
        known = terms_in(f"{title} {detail}")
        for text in {text for term in holders.keys() & known for text in holders[term]} - captured:
            if len(wanted[text] & known) >= CAPTURED * len(wanted[text]) and not titles_conflict(text, title):
                captured.add(text)
    return captured


def _recorded_texts(store: Store, day: date) -> Iterator[tuple[str, str]]:
    yield from ((rule.title, rule.body) for rule in store.rulebook.all())
    yield from ((lesson.title, lesson.evidence) for lesson in lessons.list_all(store))
    yield from ((text, "") for text in events.nearest_event_texts(store, day.isoformat(), _TOLD, _NEAREST))
    for month in {(day + timedelta(days=later)).isoformat()[:7] for later in (0, 7)}:
        for event in islice(event_archive.read(store, month), _ARCHIVED):
            if event.get("type") in _TOLD:
                yield f"{event.get('problem')} {event.get('solution')}", ""
