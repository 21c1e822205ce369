"""Stores another tool's data in the workspace. What an earlier run stored is left as the user now has it.

Rules, lessons and settings go in one transaction. The logs, which can be long, follow in many short ones; each record
has a key, so the next run finishes one that was interrupted.
"""

import json
import os
import time
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import tomlkit

from hardwon.base import clock, names
from hardwon.base.errors import BadInput
from hardwon.base.event import Event
from hardwon.base.rule import MATCHERS, Rule
from hardwon.exchange import existing_rules, lenient_json, records
from hardwon.exchange.existing_rules import ExistingRules, filename_safe_slug
from hardwon.exchange.migration import mark_migrated
from hardwon.exchange.migration.source_data import Json, LoggedCheck, SourceData, SourceLesson, SourceRule
from hardwon.guard.secrets import redact_json
from hardwon.rules import configfile, recall
from hardwon.rules.rulefile import without_secrets
from hardwon.store import (
    archiving,
    events,
    features,
    file_transaction,
    history,
    lessons,
    lookup,
    marks,
    notes,
    rule_changes,
    self_reports,
)
from hardwon.store.database import Store
from hardwon.store.file_transaction import FileTransaction

KINDS = ("rules", "archived_rules", "lessons", "events", "features", "brains", "checks", "notes", "history", "settings")
BATCH_SECONDS = 0.5
_PAUSE_SECONDS = 0.11  # a process that waits for SQLite's lock tries again every 0.1 s
Count = Callable[[str, bool], bool]  # is told the kind of thing and whether it is new


@dataclass
class MigrationResult:
    """Reports the outcome of a migration.

    `counts` is how many records this run imported, and `known` how many an earlier run already had.
    """

    sources: list[str]
    counts: Counter[str] = field(default_factory=lambda: Counter(dict.fromkeys(KINDS, 0)))
    known: Counter[str] = field(default_factory=Counter)
    rules: list[str] = field(default_factory=list)
    skipped: list[Json] = field(default_factory=list)
    warnings: list[Json] = field(default_factory=list)
    lowered: list[Json] = field(default_factory=list)
    restored: list[str] = field(default_factory=list)

    def tally_new_or_known(self, kind: str, is_new: bool) -> bool:
        (self.counts if is_new else self.known)[kind] += 1
        return is_new


def migrate(store: Store, sources: list[SourceData], confirmed: bool, dry_run: bool) -> MigrationResult:
    """Stores what was read from other tools.

    `confirmed` means that a person has agreed to keep the blocking rules blocking.
    """
    done = MigrationResult([found.tool for found in sources])
    steps: deque[Callable[[], None]] = deque()
    with file_transaction.transaction(store, dry_run) as changing:
        existing = ExistingRules(store, lambda rule: str(rule.fields.get("migrated_from")))
        for found in sources:
            found = replace(found, skipped=list(found.skipped))  # it may be stored twice: first as a dry run
            migration = _Migration(changing, existing, found, done, confirmed)
            migration.run()
            _copy_files(changing, found, done.tally_new_or_known)
            _copy_settings(changing, found, done.tally_new_or_known)
            steps += [partial(migration.add_event, event) for event in found.events]
            steps += [partial(migration.store_logged_check, check) for check in found.checks]
            steps.append(partial(mark_migrated, store, found.tool))
            done.skipped += found.skipped
            done.warnings += found.warnings
        _run_batch(steps)
    while steps:
        time.sleep(_PAUSE_SECONDS)
        with file_transaction.transaction(store, dry_run):
            _run_batch(steps)
    store.checkpoint()
    return done


def rules_needing_confirmation(store: Store, sources: list[SourceData]) -> list[Json]:
    """Returns the blocking rules that a migration lowers to warnings unless a person confirms them."""
    return migrate(store, [replace(found, events=[], checks=[]) for found in sources], False, dry_run=True).lowered


def _run_batch(steps: deque[Callable[[], None]]) -> None:
    deadline = time.monotonic() + BATCH_SECONDS
    while steps:
        steps.popleft()()
        if time.monotonic() >= deadline:
            return


class _Migration:
    def __init__(
        self,
        changing: FileTransaction,
        existing: ExistingRules,
        found: SourceData,
        done: MigrationResult,
        confirmed: bool,
    ) -> None:
        self.changing, self.store, self.existing = changing, changing.store, existing
        self.found, self.done, self.confirmed = found, done, confirmed
        self.targets: dict[str, str] = {}  # by what the other tool calls them
        self.keys: set[str] = set()  # of the logs' records, since a dry run rolls back each batch
        own = self.store.rulebook.all()
        self.aliases = {name.lower() for rule in own for name in lenient_json.string_list(rule.fields.get("aliases"))}

    def run(self) -> None:
        found, store, done = self.found, self.store, self.done
        ordered = sorted(found.rules, key=lambda old: bool(old.archived_on))
        new = [(old, text) for old in ordered if (text := self._assign_slug_and_render(old))]
        for lesson in found.lessons:
            self._store_lesson(lesson)
        for entry in sorted(found.history, key=lambda entry: entry["start_at"]):
            key = f"{found.tool} history {entry['target']} {entry['event_type']} {entry['start_at']}"
            if done.tally_new_or_known("history", events.mark_keys_seen(store, key)):
                ours: Json = entry | {"target": self._id_after_migration(entry["target"])}
                history.add(store, **ours)
        for old, text in new:  # after the old history, so that the entries are in order
            self._write_rule(old, text)
        for event in found.counts:
            self._store_count_increase(self._with_migrated_target(event))
        for feature in {one.slug: one for one in found.features}.values():
            if done.tally_new_or_known("features", features.get(store, feature.slug) is None):
                features.put(store, feature)
        for note in found.notes:
            if done.tally_new_or_known("notes", events.mark_keys_seen(store, f"{found.tool} note {json.dumps(note)}")):
                notes.add(store, **note)

    def add_event(self, event: Event) -> None:
        is_new = events.add(self.store, self._with_migrated_target(event)) is not None
        self.done.tally_new_or_known("events", is_new and event.key not in self.keys)
        self.keys.add(event.key)

    def store_logged_check(self, check: LoggedCheck) -> None:
        named = [self.targets.get(f"rule:{name}".lower(), "") for name in check.rules]
        slugs = [target.removeprefix("rule:") for target in named if target]
        is_new = self_reports.store_check(self.store, check.name, check.action, slugs, check.at)
        self.done.tally_new_or_known("checks", is_new and check.name not in self.keys)
        self.keys.add(check.name)
        if check.saved:
            self_reports.record_check_as_stopped(self.store, check.name, check.at)

    def _assign_slug_and_render(self, old: SourceRule) -> str:
        """Chooses a migrated rule's slug, and returns the text of its file, or empty if an earlier run wrote it."""
        key, content = f"{self.found.tool}:{old.key}", _content_hash(old)
        if f"rule:{old.key}".lower() in self.targets:
            self.found.skip(old.file, old.line, "it repeats an earlier rule")
            return ""
        if slug := self.existing.slug_imported_from(key):
            text = ""
            self._reconcile_migrated_rule(
                old, slug, changed=marks.get(self.store, f"content {key}", content) != content
            )
        else:
            try:
                text = rule_changes.validate_and_render(self._fields_for_migrated_rule(old, key), "-")[1]
            except BadInput as error:
                self.found.skip_for_error(old.file, error)
                return ""
            slug = self.existing.reserve_slug(key, filename_safe_slug(without_secrets(old.rule).slug))
            marks.put(self.store, f"content {key}", content)
        self.done.tally_new_or_known("archived_rules" if old.archived_on else "rules", bool(text))
        for name in filter(None, (old.key, old.name)):
            self.targets.setdefault(f"rule:{name}".lower(), f"rule:{slug}")
        return text

    def _fields_for_migrated_rule(self, old: SourceRule, key: str) -> Rule:
        rule = old.rule if self.confirmed else existing_rules.lower_to_warn(old.rule)
        fields = {"created": clock.today(), "source": self.found.tool} | rule.fields | {"migrated_from": key}
        if old.name and "aliases" in fields and old.name.lower() in self.aliases:
            fields["old_id"] = fields.pop("aliases")[0]
            said = f"another rule has the id {old.name}, so this one has only its slug"
            self.done.warnings.append(self.found.make_report_row(old.file, old.line, said))
        self.aliases.add(old.name.lower())
        return Rule(rule.slug, rule.title, rule.body, fields)

    def _reconcile_migrated_rule(self, old: SourceRule, slug: str, changed: bool) -> None:
        own = self.store.rulebook.get(slug)
        if changed:
            self.found.skip(old.file, old.line, f"it has changed since it was migrated; rule:{slug} stays as it is")
        if own and existing_rules.was_lowered_to_warn(own, old.rule) and self.confirmed:
            existing_rules.restore_level(self.changing, own)
            self.done.restored.append(slug)
        elif own and existing_rules.was_lowered_to_warn(own, old.rule):
            self.done.lowered.append(existing_rules.level_summary(slug, old.rule))

    def _write_rule(self, old: SourceRule, text: str) -> None:
        target, folder = self._id_after_migration(f"rule:{old.key}"), self.store.workspace.rules
        slug = target.removeprefix("rule:")
        if old.archived_on:
            self.changing.write(archiving.archive_path(folder, "rule", slug, old.archived_on), text)
            if [entry["event_type"] for entry in history.entries(self.store, target)][-1:] != ["archived"]:
                history.start_new_entry(self.store, target, "archived", old.reason)
            return
        self.changing.write(os.path.join(folder, f"{slug}.md"), text)
        history.start_new_entry(self.store, target, "migrated", f"from {self.found.display_path(old.file)}")
        if "" < old.rule.created < clock.today():  # or `metrics` would count an old promotion in this week
            rule_changes.set_first_seen(self.store, slug, clock.iso_timestamp(clock.to_epoch_seconds(old.rule.created)))
        self.done.rules.append(slug)
        if said := recall.oversized_rule_warning(
            Rule(slug, old.rule.title, old.rule.body, old.rule.fields), self.store.config.budget
        ):
            self.done.warnings.append(self.found.make_report_row(old.file, old.line, said))
        if not self.confirmed and old.rule.enforce != "warn":
            self.done.lowered.append(existing_rules.level_summary(slug, old.rule))

    def _store_lesson(self, old: SourceLesson) -> None:
        lesson, store = old.lesson, self.store
        key = f"arrived {self.found.tool} lesson {lesson.id} {records.short_json_hash(lesson.title)}"
        if self.done.tally_new_or_known("lessons", not (name := marks.get(store, key, ""))):
            usable = names.is_safe_name(lesson.id) and not lessons.get(store, lesson.id)
            rule = self._id_after_migration(f"rule:{lesson.rule}").removeprefix("rule:")
            name = lessons.add(store, replace(lesson, id=lesson.id if usable else "", rule=rule)).id
            marks.put(store, key, name)
            if lesson.id and not usable:
                said = f"the id {lesson.id} is taken or unusable, so this is lesson:{name}"
                self.done.warnings.append(self.found.make_report_row(old.file, old.line, said))
        self.targets.setdefault(lesson.target.lower(), f"lesson:{name}")
        for event in old.counts:
            self._store_count_increase(_copy_event_with(event, target=f"lesson:{name}", feature=lesson.feature))

    def _store_count_increase(self, total: Event) -> None:
        """Stores the amount by which another tool's running total has grown since the last migration.

        A validation with a later date is stored even if the total is the same.
        """
        name = f"total {self.found.tool} {total.target} {total.type} {total.key}"
        count, at = marks.get(self.store, name, (0, ""))
        if total.count > count or (total.type == "validated" and not total.count and total.at > at):
            marks.put(self.store, name, (max(total.count, count), total.at))
            total.count, total.source, total.key = max(total.count - count, 0), self.found.tool, ""
            events.add(self.store, total)

    def _with_migrated_target(self, event: Event) -> Event:
        return _copy_event_with(event, target=self._id_after_migration(event.target))

    def _id_after_migration(self, old: str) -> str:
        return self.targets.get(old.lower(), old)


def _content_hash(old: SourceRule) -> str:
    """Returns a hash of a rule's text and matchers, without the dates and scores that the other tool keeps updating."""
    rule = old.rule
    does = [getattr(rule, name) for name in (*MATCHERS, "enforce", "scope", "load")]
    return records.short_json_hash(rule.title, rule.body, does, bool(old.archived_on))


def _copy_event_with(event: Event, **values: Any) -> Event:
    return Event(**vars(event) | values)


def _copy_files(changing: FileTransaction, found: SourceData, count: Count) -> None:
    store = changing.store
    folder = os.path.join(store.workspace.folder, "brains")
    brains = {
        item.name: item.path for item in (*lookup.list_archived(store, "brain"), *lookup.list_in_force(store, "brain"))
    }
    for old in found.files:
        name, text = (
            filename_safe_slug(old.name),
            json.dumps(redact_json(old.value), indent=2, ensure_ascii=False) + "\n",
        )
        if not old.is_brain:
            path = os.path.join(store.workspace.folder, name)
        elif old.archived_on:
            path = brains.get(name) or archiving.archive_path(folder, "brain", name, old.archived_on)
        else:
            path = brains.get(name) or os.path.join(folder, name + lookup.SUFFIXES["brain"])
        is_first = events.mark_keys_seen(store, f"{found.tool} file {name} {text}")
        if count("brains" if old.is_brain else "settings", not os.path.lexists(path)):
            changing.write(path, text)
        elif is_first and Path(path).read_text(encoding="utf-8-sig", errors="replace") != text:
            found.skip(old.file, None, f"{store.workspace.relative(path)} exists, and stays as it is")


def _copy_settings(changing: FileTransaction, found: SourceData, count: Count) -> None:
    if not found.settings:
        return
    store, path = changing.store, Path(configfile.path(changing.store.workspace))
    before = path.read_bytes().decode("utf-8-sig") if path.is_file() else ""
    document, own = tomlkit.parse(before), vars(store.config)
    for key, (given, file) in found.settings.items():
        try:
            value = configfile.validate_setting(key, given)
        except ValueError:
            found.skip(file, None, f"{given!r} is no value for `{key}`")
            continue
        # A setting that the user has since removed is not put back.
        if value == getattr(store.config, key) or not events.mark_keys_seen(
            store, f"{found.tool} setting {key} {value}"
        ):
            continue
        if key in own:
            found.skip(file, None, f"`{key}` stays {own[key]!r}, as you set it, and not {value!r}")
        elif count("settings", True):
            document[key] = value
    if (after := tomlkit.dumps(document)) != before:
        changing.write(str(path), after)
