"""AIOSON's `.aioson/` folder: its rules, brains, features and settings."""

import re
from pathlib import Path

from hardwon import clients
from hardwon.db.features import Feature
from hardwon.disk import git
from hardwon.exchange import lenient_json
from hardwon.exchange.migration import aioson_runtime, documents
from hardwon.exchange.migration.source_data import OldFile, SourceData
from hardwon.model import clock, names
from hardwon.rules.listing import ARCHIVE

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


def read(root: Path, folder: Path) -> SourceData:
    found = SourceData("aioson", root)
    _rules(found, folder / "rules")
    for file in found.walk(folder / "brains", ".brain.json"):
        name, day = _unarchived(file.relative_to(folder / "brains").as_posix()[: -len(".brain.json")])
        if (brain := found.json(file)) is not None:
            found.files.append(OldFile(name, brain, file, True, day))
    _features(found, folder / "context")
    _settings(found, folder)
    if aioson_runtime.read(found, folder):
        _date_rules(found, folder / "rules")
    return found


def _rules(found: SourceData, folder: Path) -> None:
    for file in found.walk(folder, ".md"):
        if old := documents.read(found, file, folder):
            old.name, old.archived_on = _unarchived(old.name)
            old.rule.slug, old.reason = old.name, "archived in AIOSON"
            if old.rule.agents and "all" not in old.rule.agents:
                # Its agents are roles that one client plays in turn, and a hook knows only the client.
                old.rule = old.rule.with_fields(agents=list(dict.fromkeys([*old.rule.agents, *clients.NAMES])))
            found.rules.append(old)


def _date_rules(found: SourceData, folder: Path) -> None:
    """Dates the rules, so that an old one with no migrated loads is reported as stale."""
    log = git.output(folder, "log", "--no-show-signature", "--format=%x00%as", "--name-only", "--relative", "--", ".")
    commits = (commit.split("\n") for commit in (log or "").split("\0"))
    first = {name: day for day, *changed in commits for name in changed}
    for old in found.rules:
        day = first.get(old.key) or clock.stamp(old.file.stat().st_mtime)[:10]
        old.rule = old.rule.with_fields(created=old.rule.created or min(day, clock.today()))


def _unarchived(name: str) -> tuple[str, str]:
    """The name that it had when in force, and the day that it was archived, if it was."""
    archived = _ARCHIVED.fullmatch(name)
    return (archived[1] + archived[3], archived[2] or clock.today()) if archived else (name, "")


def _features(found: SourceData, context: Path) -> None:
    file, columns = context / "features.md", ["slug", "status", "started", "completed"]
    rows = [_cells(line) for line in (found.text(file, lenient_json.MAX_BYTES) or "").split("\n")]
    for line, (cells, below) in enumerate(zip(rows, [*rows[1:], []], strict=True), 1):
        if _is_rule(below) or {"slug", "status"} <= set(map(lenient_json.snake, cells)):
            columns = [{"feature": "slug"}.get(name, name) for name in map(lenient_json.snake, cells)]
        elif any(cells) and not _is_rule(cells):
            row = lenient_json.keyed(dict(zip(columns, cells, strict=False)))
            slug, status = (
                lenient_json.text(row, "slug"),
                re.sub(r"^[\W_]+", "", lenient_json.snake(row.get("status", ""))),
            )
            if not names.is_safe(slug) or status not in _STATUSES:
                found.skip(file, line, f"a feature needs a slug, and a status among {', '.join(list(_STATUSES)[:5])}")
                continue
            started, closed = (
                found.value(file, line, lenient_json.time, row, name) or "" for name in ("started", "completed")
            )
            is_open = _STATUSES[status] in ("in_progress", "paused")
            closed = "" if is_open else closed or started or clock.stamp()
            classification = _classification(found, context / f"prd-{slug}.md")
            found.features.append(Feature(slug, classification, _STATUSES[status], "", started, closed))


def _cells(line: str) -> list[str]:
    is_row = line.lstrip().startswith("|") or line.count("|") >= 3
    return [cell.strip(" \t`*") for cell in line.strip().removeprefix("|").removesuffix("|").split("|")] * is_row


def _is_rule(cells: list[str]) -> bool:
    return bool(cells) and all("-" in cell and not cell.strip(":-") for cell in cells)


def _settings(found: SourceData, folder: Path) -> None:
    file = folder / "config" / "learning-loop.json"
    for name, value in lenient_json.keyed(found.json(file), drop_empty=False).items():
        if name in _SETTINGS:
            found.settings[_SETTINGS[name]] = value, file
        elif not name.startswith("$"):
            found.skip(file, None, f"Hardwon has no setting like `{name}`")
    file = folder / "context" / "project.context.md"
    if classification := _classification(found, file):
        found.settings["classification"] = classification, file


def _classification(found: SourceData, file: Path) -> str:
    document = documents.opened(found, file)
    return lenient_json.text(lenient_json.keyed(document.fields), "classification").upper() if document else ""
