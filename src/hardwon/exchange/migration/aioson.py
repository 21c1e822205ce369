"""Reads AIOSON's `.aioson/` folder: its rules, brains, features and settings, and its database."""

import json
import re
import shutil
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from hardwon import clients
from hardwon.base import clock, git, names
from hardwon.base.event import Event
from hardwon.base.listing import ARCHIVE
from hardwon.base.strings import plural
from hardwon.exchange import lenient_json
from hardwon.exchange.migration import documents
from hardwon.exchange.migration.source_data import Json, SourceData, SourceFile, SourceLesson
from hardwon.store.features import Feature
from hardwon.store.lessons import LESSON_TYPES, Lesson

_SETTINGS = {
    "enabled": "distill",
    "skip_on_classification": "skip_classifications",
    "auto_promote_threshold": "promote_threshold",
    "staleness_window_features_min": "staleness_window",
    "timeout_ms": "distill_timeout_ms",
}
_STATUSES = {name: name for name in ("done", "in_progress", "abandoned", "paused", "failed")}
_STATUSES |= {"complete": "done", "completed": "done", "qa_failed": "failed", "cancelled": "abandoned"}
_ARCHIVED = re.compile(rf"(.*?){ARCHIVE}/(?:(\d{{4}}-\d\d-\d\d)/)?(.*)")
TABLES = ("project_learnings", "execution_events", "evolution_log")
_LOADS = "event_type IN ('rule_loaded', 'brain_loaded')"


def read(root: Path, folder: Path) -> SourceData:
    found = SourceData("aioson", root)
    _read_rules(found, folder / "rules")
    for file in found.walk(folder / "brains", ".brain.json"):
        name, day = _split_archived_name(file.relative_to(folder / "brains").as_posix()[: -len(".brain.json")])
        if (brain := found.read_json(file)) is not None:
            found.files.append(SourceFile(name, brain, file, True, day))
    _read_features(found, folder / "context")
    _read_settings(found, folder)
    if _read_runtime_database(found, folder):
        _add_creation_dates(found, folder / "rules")
    return found


def _read_rules(found: SourceData, folder: Path) -> None:
    for file in found.walk(folder, ".md"):
        if old := documents.read_rule_file(found, file, folder):
            old.name, old.archived_on = _split_archived_name(old.name)
            old.rule.slug, old.reason = old.name, "archived in AIOSON"
            if old.rule.agents and "all" not in old.rule.agents:
                # Its agents are roles that one client plays in turn, and a hook knows only the client.
                old.rule = old.rule.with_fields(agents=list(dict.fromkeys([*old.rule.agents, *clients.NAMES])))
            found.rules.append(old)


def _add_creation_dates(found: SourceData, folder: Path) -> None:
    """Sets each AIOSON rule's creation date from git history, so that old rules that were never used show as stale."""
    log = git.output(folder, "log", "--no-show-signature", "--format=%x00%as", "--name-only", "--relative", "--", ".")
    commits = (commit.split("\n") for commit in (log or "").split("\0"))
    first = {name: day for day, *changed in commits for name in changed}
    for old in found.rules:
        day = first.get(old.key) or clock.iso_timestamp(old.file.stat().st_mtime)[:10]
        old.rule = old.rule.with_fields(created=old.rule.created or min(day, clock.today()))


def _split_archived_name(name: str) -> tuple[str, str]:
    """Splits an archived AIOSON file's name into its original name and archive date, which is empty if not archived."""
    archived = _ARCHIVED.fullmatch(name)
    return (archived[1] + archived[3], archived[2] or clock.today()) if archived else (name, "")


def _read_features(found: SourceData, context: Path) -> None:
    file, columns = context / "features.md", ["slug", "status", "started", "completed"]
    rows = [_table_cells(line) for line in (found.read_text(file, lenient_json.MAX_BYTES) or "").split("\n")]
    for line, (cells, below) in enumerate(zip(rows, [*rows[1:], []], strict=True), 1):
        if _is_table_separator(below) or {"slug", "status"} <= set(map(lenient_json.snake_case, cells)):
            columns = [{"feature": "slug"}.get(name, name) for name in map(lenient_json.snake_case, cells)]
        elif any(cells) and not _is_table_separator(cells):
            row = lenient_json.with_snake_keys(dict(zip(columns, cells, strict=False)))
            slug, status = (
                lenient_json.text_field(row, "slug"),
                re.sub(r"^[\W_]+", "", lenient_json.snake_case(row.get("status", ""))),
            )
            if not names.is_safe_name(slug) or status not in _STATUSES:
                found.skip(file, line, f"a feature needs a slug, and a status among {', '.join(list(_STATUSES)[:5])}")
                continue
            started, closed = (
                found.parse_value_or_skip(file, line, lenient_json.timestamp_field, row, name) or ""
                for name in ("started", "completed")
            )
            is_open = _STATUSES[status] in ("in_progress", "paused")
            closed = "" if is_open else closed or started or clock.iso_timestamp()
            classification = _read_classification(found, context / f"prd-{slug}.md")
            found.features.append(Feature(slug, classification, _STATUSES[status], "", started, closed))


def _table_cells(line: str) -> list[str]:
    is_row = line.lstrip().startswith("|") or line.count("|") >= 3
    return (
        [cell.strip(" \t`*") for cell in line.strip().removeprefix("|").removesuffix("|").split("|")] if is_row else []
    )


def _is_table_separator(cells: list[str]) -> bool:
    return bool(cells) and all("-" in cell and not cell.strip(":-") for cell in cells)


def _read_settings(found: SourceData, folder: Path) -> None:
    file = folder / "config" / "learning-loop.json"
    for name, value in lenient_json.with_snake_keys(found.read_json(file), drop_empty=False).items():
        if name in _SETTINGS:
            found.settings[_SETTINGS[name]] = value, file
        elif not name.startswith("$"):
            found.skip(file, None, f"Hardwon has no setting like `{name}`")
    file = folder / "context" / "project.context.md"
    if classification := _read_classification(found, file):
        found.settings["classification"] = classification, file


def _read_classification(found: SourceData, file: Path) -> str:
    document = documents.read_document(found, file)
    return (
        lenient_json.text_field(lenient_json.with_snake_keys(document.fields), "classification").upper()
        if document
        else ""
    )


def _read_runtime_database(found: SourceData, folder: Path) -> bool:
    """Reads AIOSON's database, and returns whether there was one."""
    file = folder / "runtime" / "aios.sqlite"
    tables: dict[str, list[Json]] = {}
    try:
        if found.is_readable(file):
            tables, others = _read_database(file)
            if others:
                found.skip(file, None, f"{plural(others, 'event')} about agents' runs, which are no loads")
        else:
            found.skip(file, None, "there is no database, so no loads, history or learnings in use")
    except (ValueError, OSError) as error:
        found.skip(file, None, f"its learnings, loads and history cannot be read: {error}")
    learnings = {
        row.get("learning_id"): (file, lenient_json.with_snake_keys(row)) for row in tables.get("project_learnings", ())
    }
    for copy in found.walk(folder / "context" / ARCHIVE, ".json"):
        if name := lenient_json.text_field(row := lenient_json.with_snake_keys(found.read_json(copy)), "learning_id"):
            learnings.setdefault(name, (copy, row | {"status": "archived"}))
    for row in tables.get("execution_events", ()):
        _add_load_event(found, file, lenient_json.with_snake_keys(row))
    for row in tables.get("evolution_log", ()):
        _add_history_entry(found, file, lenient_json.with_snake_keys(row))
    for place, row in learnings.values():
        _add_learning(found, place, row)
    return bool(tables)


def _add_learning(found: SourceData, file: Path, row: Json) -> None:
    name, title, kind = (lenient_json.text_field(row, key) for key in ("learning_id", "title", "type"))
    if not title:
        found.skip(file, None, f"the learning {name} has no title")
        return
    created, seen_at, changed = (
        found.parse_value_or_skip(file, None, lenient_json.timestamp_field, row, key, "created_at") or ""
        for key in ("created_at", "last_reinforced", "updated_at")
    )
    confidence = found.parse_value_or_skip(file, None, lenient_json.confidence_field, row)
    lesson = Lesson(
        title,
        kind if kind in LESSON_TYPES else "process",
        evidence=lenient_json.text_field(row, "evidence"),
        feature=lenient_json.text_field(row, "feature_slug"),
        confidence=Lesson.confidence if confidence is None else confidence,
        source=found.tool,
        created_at=created,
        id=name,
    )
    # It can write a learning's rule and leave the learning active, which would be promoted a second time here.
    twins = (old.name for old in found.rules if (old.rule.title, old.rule.source) == (title, "auto-promoted"))
    promoted_to = (
        lenient_json.text_field(row, "promoted_to").replace("\\", "/").rpartition("rules/")[2].removesuffix(".md")
    )
    lesson.rule = promoted_to or next(twins, "")
    status = lenient_json.text_field(row, "status")
    lesson.status = status if status in ("archived", "promoted") else "promoted" if lesson.rule else "active"
    if lesson.rule and not any(
        (one["target"], one["event_type"]) == (lesson.target, "promoted") for one in found.history
    ):
        entry = {"target": lesson.target, "event_type": "promoted", "reason": f"to rule:{lesson.rule}"}
        found.history.append(entry | {"start_at": changed, "end_at": changed})
    seen = found.parse_value_or_skip(file, None, lenient_json.count_field, row, "frequency") or 1
    found.lessons.append(SourceLesson(lesson, file, None, [Event("lesson_seen", at=seen_at, count=seen)]))


def _add_load_event(found: SourceData, file: Path, row: Json) -> None:
    payload, kind = _parse_payload(row), row["event_type"]
    slug = lenient_json.text_field(payload, "target_slug") or lenient_json.text_field(row, "message").partition(":")[2]
    if not slug or not (at := found.parse_value_or_skip(file, None, lenient_json.timestamp_field, row, "created_at")):
        found.skip(file, None, f"the load {row.get('id')} has no target or no time")
        return
    event = Event(kind, at=at, target=f"{kind.partition('_')[0]}:{slug.lower()}", source=found.tool)
    event.agent, event.feature = (
        lenient_json.text_field(payload | row, "agent_name"),
        lenient_json.text_field(payload, "feature_slug"),
    )
    event.key = f"aioson load {row.get('id')} {at} {event.target}"
    found.events.append(event)


def _add_history_entry(found: SourceData, file: Path, row: Json) -> None:
    kind, name, event_type = (lenient_json.text_field(row, key) for key in ("target_type", "target_id", "event_type"))
    start = found.parse_value_or_skip(file, None, lenient_json.timestamp_field, row, "start_at", "applied_at")
    if not (start and name and event_type and kind in ("rule", "learning", "brain", "feature")):
        found.skip(file, None, f"the history entry {row.get('id')} is about no rule, learning, brain or feature")
        return
    payload, end = (
        _parse_payload(row),
        found.parse_value_or_skip(file, None, lenient_json.timestamp_field, row, "end_at"),
    )
    # An open distillation is a lock, and its owner will never close this copy.
    state = "failed" if event_type == "auto_distillation" and not end else lenient_json.text_field(payload, "state")
    found.history.append(
        {
            "target": f"{'lesson' if kind == 'learning' else kind}:{name}",
            "event_type": event_type,
            "reason": lenient_json.text_field(row, "reason"),
            "feature": lenient_json.text_field(row, "feature_slug"),
            "data": payload,
            "start_at": start,
            "end_at": end or start,
            "state": state,
        }
    )


def _parse_payload(row: Json) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        return lenient_json.with_snake_keys(
            json.loads(lenient_json.text_field(row, "payload_json"), parse_constant=str)
        )
    return {}


def _read_database(path: Path) -> tuple[dict[str, list[dict[str, Any]]], int]:
    """Returns the rows of each table, with only the loads among its events, and the count of other events.

    Raises ValueError.

    It opens a copy, since even a reader leaves files beside a database that has a write-ahead log.
    """
    with tempfile.TemporaryDirectory() as folder:
        for file in (path, path.with_name(f"{path.name}-wal"), path.with_name(f"{path.name}-journal")):
            if file.is_file():
                shutil.copyfile(file, Path(folder, file.name))
        try:
            with closing(sqlite3.connect(Path(folder, path.name))) as db:
                db.row_factory = sqlite3.Row
                db.text_factory = lambda data: data.decode(errors="replace")
                return _read_tables(db)
        except sqlite3.Error as error:
            raise ValueError(str(error)) from None


def _read_tables(db: sqlite3.Connection) -> tuple[dict[str, list[dict[str, Any]]], int]:
    present = {row[0] for row in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
    rows: dict[str, list[dict[str, Any]]] = {name: [] for name in TABLES}
    others = 0
    for name in present.intersection(TABLES):
        where = _LOADS if name == "execution_events" else "true"
        rows[name] = [dict(row) for row in db.execute(f"SELECT * FROM {name} WHERE {where} ORDER BY rowid")]
        others += db.execute(f"SELECT count(*) FROM {name} WHERE NOT ({where})").fetchone()[0]
    return rows, others
