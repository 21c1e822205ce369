"""Reads the learning-loop skill's `memory/learning/` folder: its rules, lessons, notes and logs."""

import json
import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any

from hardwon.base import clock
from hardwon.base.errors import BadInput, CorruptData
from hardwon.base.event import MISTAKES, RECORDED, Event
from hardwon.base.strings import plural
from hardwon.exchange import lenient_json, records
from hardwon.exchange.migration.source_data import Json, LoggedCheck, SourceData, SourceFile, SourceLesson, SourceRule
from hardwon.inbox.capture import reports
from hardwon.store import notes
from hardwon.store.lessons import LESSON_TYPES, Lesson

_NOTE = re.compile(r"\s*[-*]\s*\[(?P<at>\d[^\]]*)\]\s*\**(?P<kind>[A-Za-z_]+)\**:\**\s*(?P<text>\S.*)")
_LOGS = ("events.jsonl", "archive", "guard-log.jsonl", "metrics.json")
_READ = ("rules.json", "lessons.json", "feedback-signals.json", *_LOGS)
_RETIRED = ("archived", "deprecated", "retired", "disabled", "inactive")
_PLURALS = {"mistakes": "mistake", "successes": "success", "debug_sessions": "debug_session"}
_PLURALS |= {"discoveries": "discovery"}
_TELLINGS = ("description", "summary", "details", "message", "text", "lesson", "note")


def read(root: Path, folder: Path) -> SourceData:
    """Reads the learning-loop skill's files.

    Raises CorruptData if its rules or lessons are not JSON, since all else refers to them.
    """
    found = SourceData("learning-loop", root)
    for name, take in (("rules", _read_rule), ("lessons", _read_lesson)):
        if found.is_readable(file := folder / f"{name}.json"):
            document = lenient_json.JsonFile.read(file, found.display_path(file))
            if document.entries(name) is None and document.value:
                raise CorruptData("bad_json", f"{found.display_path(file)}:1: expected a list, or one under `{name}`")
            for line, record in document.entries_with_line_numbers(name):
                take(found, file, line, record)
    _read_logs(found, folder)
    if folder.parent.name == "memory":
        _read_notes(found, folder.parent.parent / "SESSION-STATE.md")
    if (phrases := found.read_json(file := folder / "feedback-signals.json")) is not None:
        found.files.append(SourceFile(file.name, phrases, file))
    for other in sorted(folder.iterdir()):
        if other.name not in _READ and not other.name.lower().startswith((".", "readme.")):
            found.skip(other, None, "it is none of the skill's files of rules, lessons or events")
    return found


def _read_rule(found: SourceData, file: Path, line: int, record: Any) -> None:
    try:
        entry = records.rule_from_record(record, file.name, line)
    except BadInput as error:
        found.skip(file, line, error.message)
        return
    for problem in entry.unread:
        found.skip(file, line, f"{problem}; the rest of the entry is taken")
    given, rule = lenient_json.with_snake_keys(record), entry.rule
    if entry.id:
        rule = rule.with_fields(aliases=[entry.id])
    if "source_lesson" in given and not rule.source:
        rule = rule.with_fields(source=f"lesson:{lenient_json.text_field(given, 'source_lesson')}")
    # Ids are reused, within one file and from one workspace to the next.
    old = SourceRule(rule, f"{entry.id} {records.short_json_hash(rule.title)[:8]}".strip(), file, line, entry.id)
    if lenient_json.text_field(given, "status").lower() in _RETIRED or not lenient_json.parse_bool(
        given.get("enabled", True)
    ):
        old.archived_on, old.reason = clock.today(), "retired in learning-loop"
    found.rules.append(old)
    if validation := entry.validation_event(f"rule:{old.key}"):
        found.counts.append(validation)
    if violations := found.parse_value_or_skip(file, line, lenient_json.count_field, given, "violations"):
        at = (
            found.parse_value_or_skip(file, line, lenient_json.timestamp_field, given, "last_checked")
            or entry.last_validated
        )
        at = at or (rule.created and clock.iso_timestamp(clock.to_epoch_seconds(rule.created)))
        found.counts.append(Event("violation", at=at, target=f"rule:{old.key}", count=violations))


def _read_lesson(found: SourceData, file: Path, line: int, record: Any) -> None:
    given = lenient_json.with_snake_keys({"lesson": record} if isinstance(record, str) else record)
    if not (
        title := " ".join(lenient_json.text_field(given, "lesson", "title", "text", "summary", "description").split())
    ):
        found.skip(file, line, "it has no `lesson` text")
        return
    created, validated = (
        found.parse_value_or_skip(file, line, lenient_json.timestamp_field, given, key) or ""
        for key in ("created", "last_validated")
    )
    details = [
        f"{name.title()}: {lenient_json.text_field(given, name)}" for name in ("trigger", "action") if name in given
    ]
    kind, rule = lenient_json.text_field(given, "type").lower(), given.get("promoted_to_rule")
    confidence = found.parse_value_or_skip(file, line, lenient_json.confidence_field, given)
    lesson = Lesson(
        title,
        kind if kind in LESSON_TYPES else "process",
        lenient_json.text_field(given, "category"),
        "\n".join([lenient_json.text_field(given, "context"), *details]).strip(),
        lenient_json.string_list(given.get("tags")),
        confidence=Lesson.confidence if confidence is None else confidence,
        source=found.tool,
        status="promoted" if rule else "active",
        rule=rule.strip() if isinstance(rule, str) else "",
        created_at=created or validated,
        id=lenient_json.text_field(given, "id"),
    )
    if made := next((old.rule for old in found.rules if lesson.id and old.name == lesson.rule != ""), None):
        at = clock.iso_timestamp(clock.to_epoch_seconds(made.created)) if made.created else lesson.created_at
        entry = {"target": lesson.target, "event_type": "promoted", "reason": f"to rule:{lesson.rule}"}
        if at:
            found.history.append(entry | {"start_at": at, "end_at": at})
    counts = [Event("lesson_seen", at=lesson.created_at)]
    for event_type, key in (("lesson_applied", "times_applied"), ("save", "times_saved")):
        if times := found.parse_value_or_skip(file, line, lenient_json.count_field, given, key):
            counts.append(Event(event_type, at=validated or created, count=times))
    if validated > lesson.created_at and len(counts) == 1:
        counts.append(Event("validated", at=validated, count=0))
    found.lessons.append(SourceLesson(lesson, file, line, counts))


def _read_notes(found: SourceData, file: Path) -> None:
    others = []
    for line, text in enumerate((found.read_text(file, lenient_json.MAX_BYTES) or "").split("\n"), 1):
        if note := _NOTE.fullmatch(text.rstrip()):
            at = found.parse_value_or_skip(file, line, lenient_json.timestamp_field, note.groupdict(), "at") or ""
            kind = note["kind"].lower() if note["kind"].lower() in notes.KINDS else "fact"
            found.notes.append({"kind": kind, "text": note["text"], "at": at})
        elif text.strip("- \t") and not text.startswith("#"):
            others.append(line)
    if others:
        found.skip(file, others[0], f"{plural(len(others), 'line')} not in the form `- [time] KIND: text`")


def _read_logs(found: SourceData, folder: Path) -> None:
    for file in (*found.walk(folder / "archive", ".jsonl"), folder / "events.jsonl"):
        for line, record in _read_json_lines(found, file):
            try:
                found.events.append(_read_event(record, found.tool))
            except (ValueError, RecursionError) as error:
                found.skip(file, line, str(error))
    for line, record in _read_json_lines(found, file := folder / "guard-log.jsonl"):
        if not (name := lenient_json.text_field(record, "id")):
            found.skip(file, line, "the check has no id")
            continue
        at = found.parse_value_or_skip(file, line, lenient_json.timestamp_field, record, "ts", "timestamp") or ""
        matched, saved = (
            lenient_json.string_list(record.get("matched_rules")),
            lenient_json.parse_bool(record.get("save_logged")),
        )
        found.checks.append(LoggedCheck(name, lenient_json.text_field(record, "action"), matched, at, saved))
    _read_metrics(found, folder / "metrics.json")


def _read_json_lines(found: SourceData, file: Path) -> Iterator[tuple[int, Json]]:
    if found.is_readable(file):
        with file.open("rb") as stream:
            for line, _, record in reports.json_lines(stream):
                if isinstance(record, ValueError):
                    found.skip(file, line, str(record))
                else:
                    yield line, lenient_json.with_snake_keys(record)


def _read_event(record: Json, tool: str) -> Event:
    """Converts a logged record to an event.

    One of an unknown type is kept as a discovery, since agents invent types.
    """
    kind = lenient_json.snake_case(lenient_json.text_field(record, "type", "event_type", "event"))
    if {"problem", "solution"} & record.keys():
        record = record | ({"type": kind} if kind in RECORDED else {"type": "discovery", "old_type": kind})
    elif kind in RECORDED:
        side = "problem" if kind in (*MISTAKES, "failure", "debug_session") else "solution"
        record = record | {"type": kind, side: lenient_json.text_field(record, *_TELLINGS)}
    event = reports.event_from_report({"source": tool} | record)
    event.key = event.key or json.dumps(record, sort_keys=True)
    return event


def _read_metrics(found: SourceData, file: Path) -> None:
    """Imports the weekly totals of weeks whose events were deleted. Other weeks are counted from their events."""
    weekly = lenient_json.with_snake_keys(found.read_json(file)).get("weekly")
    have = {clock.iso_week(event.at) for event in found.events}
    weeks = {
        lenient_json.text_field(one, "week"): one
        for one in map(lenient_json.with_snake_keys, weekly if isinstance(weekly, list) else ())
    }
    for name in sorted(weeks.keys() - have):
        try:
            at = f"{date.fromisoformat(f'{name}-1')}T00:00:00.000Z"
        except ValueError:
            found.skip(file, None, f"{name!r} is not a week such as 2026-W09")
            continue
        nested = [
            lenient_json.with_snake_keys(value) for key, value in weeks[name].items() if "event" in key or "type" in key
        ]
        totals = {_PLURALS.get(key, key): value for group in (weeks[name], *nested) for key, value in group.items()}
        for kind in RECORDED:
            if isinstance(totals.get(kind), int) and (count := lenient_json.count_field(totals, kind)):
                found.counts.append(Event(kind, at=at, count=count, key=f"metrics {name} {kind}"))
    if weeks:
        found.skip(file, None, "its totals and ratios, which `hardwon metrics` works out from the events")
