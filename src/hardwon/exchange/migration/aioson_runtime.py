"""What AIOSON keeps in its database: learnings, loads and history."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from hardwon.db import aioson
from hardwon.exchange import lenient_json
from hardwon.exchange.migration.source_data import Json, OldLesson, SourceData
from hardwon.model.event import Event
from hardwon.model.lesson import LESSON_TYPES, Lesson
from hardwon.model.strings import plural
from hardwon.rules.listing import ARCHIVE


def read(found: SourceData, folder: Path) -> bool:
    """Whether there was a database to read. An archived learning is in a file as well."""
    file = folder / "runtime" / "aios.sqlite"
    tables: dict[str, list[Json]] = {}
    try:
        if found.has(file):
            tables, others = aioson.read(file)
            if others:
                found.skip(file, None, f"{plural(others, 'event')} about agents' runs, which are no loads")
        else:
            found.skip(file, None, "there is no database, so no loads, history or learnings in use")
    except (ValueError, OSError) as error:
        found.skip(file, None, f"its learnings, loads and history cannot be read: {error}")
    learnings = {row.get("learning_id"): (file, lenient_json.keyed(row)) for row in tables.get("project_learnings", ())}
    for copy in found.walk(folder / "context" / ARCHIVE, ".json"):
        if name := lenient_json.text(row := lenient_json.keyed(found.json(copy)), "learning_id"):
            learnings.setdefault(name, (copy, row | {"status": "archived"}))
    for row in tables.get("execution_events", ()):
        _load(found, file, lenient_json.keyed(row))
    for row in tables.get("evolution_log", ()):
        _entry(found, file, lenient_json.keyed(row))
    for place, row in learnings.values():
        _learning(found, place, row)
    return bool(tables)


def _learning(found: SourceData, file: Path, row: Json) -> None:
    name, title, kind = (lenient_json.text(row, key) for key in ("learning_id", "title", "type"))
    if not title:
        found.skip(file, None, f"the learning {name} has no title")
        return
    created, seen_at, changed = (
        found.value(file, None, lenient_json.time, row, key, "created_at") or ""
        for key in ("created_at", "last_reinforced", "updated_at")
    )
    confidence = found.value(file, None, lenient_json.confidence, row)
    lesson = Lesson(
        title,
        kind if kind in LESSON_TYPES else "process",
        evidence=lenient_json.text(row, "evidence"),
        feature=lenient_json.text(row, "feature_slug"),
        confidence=Lesson.confidence if confidence is None else confidence,
        source=found.tool,
        created_at=created,
        id=name,
    )
    # It can write a learning's rule and leave the learning active, which would be promoted a second time here.
    twins = (old.name for old in found.rules if (old.rule.title, old.rule.source) == (title, "auto-promoted"))
    promoted_to = lenient_json.text(row, "promoted_to").replace("\\", "/").rpartition("rules/")[2].removesuffix(".md")
    lesson.rule = promoted_to or next(twins, "")
    status = lenient_json.text(row, "status")
    lesson.status = status if status in ("archived", "promoted") else "promoted" if lesson.rule else "active"
    if lesson.rule and not any(
        (one["target"], one["event_type"]) == (lesson.target, "promoted") for one in found.history
    ):
        entry = {"target": lesson.target, "event_type": "promoted", "reason": f"to rule:{lesson.rule}"}
        found.history.append(entry | {"start_at": changed, "end_at": changed})
    seen = found.value(file, None, lenient_json.count, row, "frequency") or 1
    found.lessons.append(OldLesson(lesson, file, None, [Event("lesson_seen", at=seen_at, count=seen)]))


def _load(found: SourceData, file: Path, row: Json) -> None:
    payload, kind = _payload(row), row["event_type"]
    slug = lenient_json.text(payload, "target_slug") or lenient_json.text(row, "message").partition(":")[2]
    if not slug or not (at := found.value(file, None, lenient_json.time, row, "created_at")):
        found.skip(file, None, f"the load {row.get('id')} has no target or no time")
        return
    event = Event(kind, at=at, target=f"{kind.partition('_')[0]}:{slug.lower()}", source=found.tool)
    event.agent, event.feature = (
        lenient_json.text(payload | row, "agent_name"),
        lenient_json.text(payload, "feature_slug"),
    )
    event.key = f"aioson load {row.get('id')} {at} {event.target}"
    found.events.append(event)


def _entry(found: SourceData, file: Path, row: Json) -> None:
    kind, name, event_type = (lenient_json.text(row, key) for key in ("target_type", "target_id", "event_type"))
    start = found.value(file, None, lenient_json.time, row, "start_at", "applied_at")
    if not (start and name and event_type and kind in ("rule", "learning", "brain", "feature")):
        found.skip(file, None, f"the history entry {row.get('id')} is about no rule, learning, brain or feature")
        return
    payload, end = _payload(row), found.value(file, None, lenient_json.time, row, "end_at")
    # An open distillation is a lock, and its owner will never close this copy.
    state = "failed" if event_type == "auto_distillation" and not end else lenient_json.text(payload, "state")
    found.history.append(
        {
            "target": f"{'lesson' if kind == 'learning' else kind}:{name}",
            "event_type": event_type,
            "reason": lenient_json.text(row, "reason"),
            "feature": lenient_json.text(row, "feature_slug"),
            "data": payload,
            "start_at": start,
            "end_at": end or start,
            "state": state,
        }
    )


def _payload(row: Json) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        return lenient_json.keyed(json.loads(lenient_json.text(row, "payload_json"), parse_constant=str))
    return {}
