"""Converts rules to and from the learning-loop skill's records, which is how exports hold them."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from hardwon.base import clock, names
from hardwon.base.errors import BadInput
from hardwon.base.event import Event
from hardwon.base.rule import LIMITS, MATCHERS, TYPES, Rule
from hardwon.exchange import lenient_json
from hardwon.inbox.grammar import rule_type
from hardwon.rules import fields, rulefile
from hardwon.rules.rulefile import without_secrets
from hardwon.store import outcomes
from hardwon.store.database import Store

NO_CATEGORY = "general"
_TITLES, _REASONS = ("rule", "title", "text", "description"), ("reason", "why", "rationale")
_MAX_RECORD = 3 * rulefile.MAX_BYTES  # an export can hold a text twice, and escapes some of it
_MATCHING = (*MATCHERS, *LIMITS)
_READ = (
    *("id", "_original_id", "_hash", "hardwon", "type", "category", "created", "confidence", "confidence_score"),
    *("last_validated", "validation_count", "violations", "last_checked"),
)


@dataclass
class ImportedRule:
    """A rule read from an export or a pack.

    `id` is its name there, and `unread` lists values that could not be parsed.
    """

    rule: Rule
    id: str
    file: str = ""
    line: int = 1
    last_validated: str = ""
    validations: int = 0
    unread: list[str] = field(default_factory=list)

    def validation_event(self, target: str) -> Event | None:
        at = min(self.last_validated or self.rule.created or clock.iso_timestamp(), clock.iso_timestamp())
        if not self.validations and (not self.last_validated or at[:10] <= self.rule.created):
            return None
        return Event(
            "validated", at=clock.iso_timestamp(clock.to_epoch_seconds(at)), target=target, count=self.validations
        )


def short_json_hash(*values: Any) -> str:
    canonical = "".join(json.dumps(value, sort_keys=True) for value in values)
    return hashlib.sha256(canonical.encode()).hexdigest()[:16]


def record_hash(record: dict[str, Any]) -> str:
    return short_json_hash({key: value for key, value in record.items() if key not in ("_hash", "_original_id")})


def manifest_hash(metadata: dict[str, Any], records: list[Any]) -> str:
    return short_json_hash({key: value for key, value in metadata.items() if key != "manifest_hash"}, records)


def record_from_rule(rule: Rule, created: str, last_validated: str, validations: int) -> dict[str, Any]:
    """Converts a rule to an export record. Its score is as of the last validation; readers let it fade from there."""
    lesson = rule.source.removeprefix("lesson:") if rule.source.startswith("lesson:") else None
    record = {
        "id": next(iter(lenient_json.string_list(rule.fields.get("aliases"))), rule.slug),
        "type": rule.type,
        "category": rule.category or NO_CATEGORY,
        "rule": rule.title,
        "reason": _first_paragraph(rule.body),
        "created": created,
        "source_lesson": rule.fields.get("source_lesson", lesson),
        "confidence_score": rule.confidence,
        "last_validated": last_validated or created,
        "validation_count": validations,
        "hardwon": {"slug": rule.slug, "body": rule.body, "fields": rule.fields},
    }
    return record | {"_hash": record_hash(record), "_original_id": record["id"]}


def rule_from_record(record: Any, file: str, line: int) -> ImportedRule:
    """Converts an exported record to a rule, skipping an unreadable date, score or count. Raises BadInput."""
    if len(json.dumps(record, ensure_ascii=False)) > _MAX_RECORD:
        raise BadInput("too_large", f"it is larger than {rulefile.MAX_BYTES // 1024} KB")
    given = lenient_json.with_snake_keys({"rule": record} if isinstance(record, str) else record)
    title = " ".join(lenient_json.text_field(given, *_TITLES).split())
    if not title:
        raise BadInput("bad_rule", "it has no `rule` text")
    unread: list[str] = []

    def read_or_note_error(reader: Callable[..., Any], *name: str) -> Any:
        try:
            return reader(given, *name)
        except ValueError as error:
            unread.append(str(error))
            return None

    validated, kind = (
        read_or_note_error(lenient_json.timestamp_field, "last_validated") or "",
        lenient_json.text_field(given, "type").upper(),
    )
    stated = {
        "type": kind if kind in TYPES else rule_type(title),
        "category": lenient_json.text_field(given, "category"),
        "created": (read_or_note_error(lenient_json.timestamp_field, "created") or validated)[:10],
        "confidence": read_or_note_error(lenient_json.confidence_field),
    }
    name, reason = lenient_json.text_field(given, "id", "_original_id"), lenient_json.text_field(given, *_REASONS)
    if isinstance(own := given.get("hardwon"), dict):
        rule = _rebuild_exported_rule(own, title, reason, stated if kind else stated | {"type": None})
        name = lenient_json.text_field(own, "slug") or name
    else:
        used = [next((one for one in choices if one in given), "") for choices in (_TITLES, _REASONS)]
        others = {key: value for key, value in given.items() if key not in (*_READ, *used)}
        rule = Rule(names.slugify(title), title, reason, _rename_invalid_fields(others | stated, unread))
    return ImportedRule(
        rule, name, file, line, validated, read_or_note_error(lenient_json.count_field, "validation_count") or 0, unread
    )


def _rename_invalid_fields(given: dict[str, Any], unread: list[str]) -> dict[str, Any]:
    """Returns a foreign record's fields, with each invalid one renamed to `old_NAME`.

    If one matcher is invalid, all are renamed, since the rest alone would match more.
    """
    while True:
        try:
            return fields.validate_fields(given)
        except fields.BadField as error:
            unread.append(error.message)
            aside = _MATCHING if error.field in _MATCHING else (error.field,)
            given = {f"old_{name}" if name in aside else name: value for name, value in given.items()}


def _rebuild_exported_rule(own: dict[str, Any], title: str, reason: str, stated: dict[str, Any]) -> Rule:
    """Rebuilds a rule from a record that Hardwon exported.

    If another program has edited the record's top-level keys, they override the copy under its `hardwon` key.
    """
    given = own.get("fields", {key: value for key, value in own.items() if key not in ("slug", "body")})
    if not isinstance(given, dict):
        raise BadInput("bad_rule", "hardwon.fields is not an object")
    body = lenient_json.text_field(own, "body")
    body = body if _first_paragraph(body) == reason else "\n\n".join([reason, *body.split("\n\n")[1:]]).strip()
    rule = Rule(
        lenient_json.text_field(own, "slug") or names.slugify(title), title, body, fields.validate_fields(given)
    )
    implied = vars(rule) | {"category": rule.category.strip() or NO_CATEGORY}
    changed = {name: value for name, value in stated.items() if value not in (None, "", implied[name])}
    return rule.with_fields(**changed)


def _first_paragraph(body: str) -> str:
    return body.partition("\n\n")[0].strip()


def export(store: Store, category: str = "") -> dict[str, Any]:
    own, found, wanted = store.rulebook.project_rules(), outcomes.list_all(store), category.strip().casefold()
    exported = []
    for rule in own:
        if wanted in ("", (rule.category or NO_CATEGORY).casefold()):
            outcome, created = found[f"rule:{rule.slug}"], rule.created or outcomes.created_at(store, rule)[:10]
            validations = outcome.count("validated", "save")
            exported.append(
                record_from_rule(
                    without_secrets(rule, keeps_regexes=True),
                    created,
                    outcome.last_validated[:10],
                    validations,
                )
            )
    metadata = {
        "export_version": "1.4.0",
        "export_format": "learning-loop-rules",
        "agent_handle": os.environ.get("AGENT_HANDLE") or store.config.agent_handle or "anonymous",
        "exported_at": clock.iso_timestamp()[:19] + "Z",
        "source_workspace": store.config.project or os.path.basename(os.path.dirname(store.workspace.folder)),
        "filter_applied": bool(wanted),
        "filter_category": category.strip() or None,
        "total_rules_in_source": len(own),
        "exported_rules_count": len(exported),
    }
    statistics = {
        "categories": dict(Counter(one["category"] for one in exported)),
        "rule_types": dict(Counter(one["type"] for one in exported)),
        "avg_confidence": round(fmean([one["confidence_score"] for one in exported] or [0]), 2),
    }
    metadata["manifest_hash"] = manifest_hash(metadata, exported)
    return {"metadata": metadata, "statistics": statistics, "rules": exported}
