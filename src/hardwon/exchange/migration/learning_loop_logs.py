"""What the learning-loop skill logs: events, the guard's checks, and weekly metrics."""

import json
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from hardwon.exchange import lenient_json
from hardwon.exchange.migration.source_data import Check, Json, SourceData
from hardwon.inbox.capture import reports
from hardwon.model import clock
from hardwon.model.event import MISTAKES, RECORDED, Event

READ = ("events.jsonl", "archive", "guard-log.jsonl", "metrics.json")
_PLURALS = {"mistakes": "mistake", "successes": "success", "debug_sessions": "debug_session"}
_PLURALS |= {"discoveries": "discovery"}
_TELLINGS = ("description", "summary", "details", "message", "text", "lesson", "note")


def read(found: SourceData, folder: Path) -> None:
    for file in (*found.walk(folder / "archive", ".jsonl"), folder / "events.jsonl"):
        for line, record in _lines(found, file):
            try:
                found.events.append(_event(record, found.tool))
            except (ValueError, RecursionError) as error:
                found.skip(file, line, str(error))
    for line, record in _lines(found, file := folder / "guard-log.jsonl"):
        if not (name := lenient_json.text(record, "id")):
            found.skip(file, line, "the check has no id")
            continue
        at = found.value(file, line, lenient_json.time, record, "ts", "timestamp") or ""
        matched, saved = lenient_json.words(record.get("matched_rules")), lenient_json.flag(record.get("save_logged"))
        found.checks.append(Check(name, lenient_json.text(record, "action"), matched, at, saved))
    _metrics(found, folder / "metrics.json")


def _lines(found: SourceData, file: Path) -> Iterator[tuple[int, Json]]:
    if found.has(file):
        with file.open("rb") as stream:
            for line, _, record in reports.json_lines(stream):
                if isinstance(record, ValueError):
                    found.skip(file, line, str(record))
                else:
                    yield line, lenient_json.keyed(record)


def _event(record: Json, tool: str) -> Event:
    """Agents invent types and keys. A record with a problem or a solution is kept, as a discovery if need be."""
    kind = lenient_json.snake(lenient_json.text(record, "type", "event_type", "event"))
    if {"problem", "solution"} & record.keys():
        record = record | ({"type": kind} if kind in RECORDED else {"type": "discovery", "old_type": kind})
    elif kind in RECORDED:
        side = "problem" if kind in (*MISTAKES, "failure", "debug_session") else "solution"
        record = record | {"type": kind, side: lenient_json.text(record, *_TELLINGS)}
    event = reports.event_from({"source": tool} | record)
    event.key = event.key or json.dumps(record, sort_keys=True)
    return event


def _metrics(found: SourceData, file: Path) -> None:
    """Adds totals only for weeks whose events are gone; other weeks are counted from their events."""
    weekly = lenient_json.keyed(found.json(file)).get("weekly")
    have = {clock.week(event.at) for event in found.events}
    weeks = {
        lenient_json.text(one, "week"): one
        for one in map(lenient_json.keyed, weekly if isinstance(weekly, list) else ())
    }
    for name in sorted(weeks.keys() - have):
        try:
            at = f"{date.fromisoformat(f'{name}-1')}T00:00:00.000Z"
        except ValueError:
            found.skip(file, None, f"{name!r} is not a week such as 2026-W09")
            continue
        nested = [lenient_json.keyed(value) for key, value in weeks[name].items() if "event" in key or "type" in key]
        totals = {_PLURALS.get(key, key): value for group in (weeks[name], *nested) for key, value in group.items()}
        for kind in RECORDED:
            if isinstance(totals.get(kind), int) and (count := lenient_json.count(totals, kind)):
                found.counts.append(Event(kind, at=at, count=count, key=f"metrics {name} {kind}"))
    if weeks:
        found.skip(file, None, "its totals and ratios, which `hardwon metrics` works out from the events")
