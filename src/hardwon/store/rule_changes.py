"""Creates and amends rule files, and records each change in the history."""

import os
import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from hardwon.base import clock, files, names
from hardwon.base.errors import BadInput
from hardwon.base.rule import Rule
from hardwon.base.workspace import personal_rules_folder
from hardwon.guard import approved
from hardwon.guard.secrets import redact, redact_json
from hardwon.rules import compiler, fields, rulefile
from hardwon.rules.changes import Change, apply_to_text, content_hash, diff, differences, with_same_line_endings
from hardwon.rules.rulefile import PATTERNS, without_secrets
from hardwon.store import history, rule_versions
from hardwon.store.database import Store
from hardwon.store.file_transaction import FileTransaction


@dataclass
class RuleFile:
    """A rule's file and its text.

    `name` is the path as it is shown.
    """

    slug: str
    path: str
    name: str
    text: str

    @property
    def version(self) -> str:
        return content_hash(self.text)

    @cached_property
    def rule(self) -> Rule | None:
        """Returns the rule, or None if the file is broken."""
        try:
            return rulefile.parse(self.text, self.slug, self.name)[0]
        except BadInput:
            return None


@dataclass
class PlannedEdit:
    """A planned change to a rule file.

    `file` is as it was. `text`, `rule` and `warnings` are those of the file after the change.
    """

    file: RuleFile
    text: str
    rule: Rule
    warnings: list[str]
    last_good: Rule | None = None  # of a broken file

    @property
    def is_text_changed(self) -> bool:
        return self.text != self.file.text

    @property
    def version(self) -> str:
        return content_hash(self.text)

    @property
    def diff(self) -> str:
        return diff(self.file.text, self.text, self.file.name)

    @property
    def field_differences(self) -> dict[str, dict[str, Any]]:
        return differences(self.file.rule or self.last_good or Rule(self.file.slug, ""), self.rule)


def unused_slug_and_path(store: Store, slug: str, personal: bool = False) -> tuple[str, str]:
    """Returns an unused slug and its path. A number is added if a file or an archived rule has the slug."""
    if not names.is_safe_name(slug):
        raise BadInput("invalid_id", f"{slug!r} cannot name a rule file")
    folder = personal_rules_folder() if personal else store.workspace.rules
    slug, number = slug.lower(), 1
    while True:
        name = slug if number == 1 else f"{slug}-{number}"
        path = os.path.join(folder, f"{name}.md")
        archived = [entry["event_type"] for entry in history.entries(store, f"rule:{name}")][-1:] == ["archived"]
        if not (os.path.lexists(path) or store.rulebook.get(name) or archived):
            return name, path
        number += 1


def create(
    changes: FileTransaction,
    rule: Rule,
    event_type: str,
    reason: str,
    *,
    feature: str = "",
    personal: bool = False,
    **data: Any,
) -> tuple[Rule, str]:
    """Writes a new rule file. Returns the rule as written, and its path. `data` goes into the history's entry."""
    slug, path = unused_slug_and_path(changes.store, without_secrets(rule).slug, personal)
    dated = Rule(slug, rule.title, rule.body, {"created": clock.today(), **rule.fields})
    rule, text = validate_and_render(
        dated, changes.store.workspace.relative(path), keeps_regexes=event_type == "imported"
    )
    changes.write(path, text)
    written = {"text": zlib.crc32(text.encode())} if data else {}
    history.start_new_entry(changes.store, f"rule:{slug}", event_type, reason, feature, **data | written)
    set_first_seen(changes.store, slug, clock.iso_timestamp())
    rule_versions.put(changes.store, rule)
    return rule, path


def remove_if_unchanged(changes: FileTransaction, slug: str, created: dict[str, Any], reason: str) -> Rule | None:
    """Deletes a rule file if it is unchanged since the history entry `created`. Returns the deleted rule, or None."""
    file = read(changes.store, slug)
    if zlib.crc32(file.text.replace("\r\n", "\n").encode()) != created["data"].get("text"):
        return None
    changes.remove(file.path)
    history.start_new_entry(changes.store, f"rule:{slug}", "removed", reason)
    rule_versions.drop(changes.store, slug)
    return file.rule


def set_first_seen(store: Store, slug: str, at: str) -> None:
    store.db.execute("REPLACE INTO met VALUES (?, ?)", (slug, at))


def read(store: Store, slug: str) -> RuleFile:
    """Returns the file of a rule that is not archived, even a broken one. Raises BadInput."""
    path = path_of(store, slug)
    name = store.workspace.relative(path)
    if path.startswith(store.workspace.rules) and not files.is_within(path, os.path.dirname(store.workspace.folder)):
        raise BadInput.in_file("bad_rule", name, 1, "a link that leads out of the project is not followed")
    return RuleFile(
        slug, path, name, approved.pinned_versions(store.workspace).get(path) or rulefile.read_text(path, name)
    )


def plan_edit(store: Store, slug: str, change: Change | str, version: str = "") -> PlannedEdit:
    """Computes the result of a change to a rule file, without writing it. `change` may be the file's whole new text.

    Raises BadInput: `changed_since` if a `version` is given and the file no longer has it, else `bad_rule`.
    """
    file = read(store, slug)
    if version and version != file.version:
        raise BadInput("changed_since", f"{file.name} has changed since it was read; look at it again")
    if isinstance(change, str):
        text = with_same_line_endings(file.text, change)
    else:
        text = apply_to_text(file.text, _redact_change(change, file.rule), slug, file.name)
    _check_size(slug, text)
    rule, warnings = rulefile.parse(text, slug, file.name)
    typos, good = compiler.typo_warnings(warnings), store.rulebook.get(slug)
    if typos and good and compiler.is_weakened_by_typo(good, rule):
        raise BadInput("bad_rule", typos[0])
    return PlannedEdit(file, text, rule, warnings, good or rule_versions.last_seen(store, slug))


def amend(
    changes: FileTransaction, slug: str, change: Change | str, reason: str, version: str = "", **data: Any
) -> PlannedEdit:
    """Changes a rule file, and records that in the history. All edits go through here. Raises as `plan` does.

    `data` goes into the history's entry, beside what changed.
    """
    planned = plan_edit(changes.store, slug, change, version)
    if planned.is_text_changed:
        changes.write(planned.file.path, planned.text)
        history.start_new_entry(
            changes.store, f"rule:{slug}", "amended", reason, changes=planned.field_differences, **data
        )
        rule_versions.put(changes.store, planned.rule)
    return planned


def amend_to_match(changes: FileTransaction, rule: Rule, reason: str) -> Rule:
    """Edits a rule's file so that it matches `rule`, changing only the parts that differ."""
    file = read(changes.store, rule.slug)
    old = rulefile.parse(file.text, file.slug, file.name)[0]
    return amend(changes, rule.slug, Change.between(old, rule), reason, file.version).rule


def path_of(store: Store, slug: str) -> str:
    if path := store.rulebook.paths_by_slug().get(slug):
        return path
    raise BadInput("not_found", f"rule:{slug} is not in force")


def validate_and_render(rule: Rule, name: str, keeps_regexes: bool = False) -> tuple[Rule, str]:
    """Redacts, validates and renders a rule. Returns it as parsed back, with the file's text. Raises BadInput."""
    safe = without_secrets(rule, keeps_regexes)
    text = rulefile.render(Rule(rule.slug, safe.title, safe.body, fields.validate_fields(safe.fields)))
    _check_size(rule.slug, text)
    return rulefile.parse(text, rule.slug, name)[0], text


def _check_size(slug: str, text: str) -> None:
    if len(text.encode(errors="replace")) > rulefile.MAX_BYTES:
        raise BadInput("too_large", f"rule:{slug} would be larger than {rulefile.MAX_BYTES // 1024} KB")


def _redact_change(change: Change, old: Rule | None) -> Change:
    """Redacts the new parts of a change. Old text stays, since it may hold a made-up key as an example."""
    old = old or Rule("", "")
    given = {
        name: new if name in PATTERNS else _redact_added_values(new, old.fields.get(name))
        for name, new in change.fields.items()
    }
    body = change.body
    if body:
        start = old.body if body.startswith(old.body) else ""
        body = start + redact(body[len(start) :])
    return Change(given, change.title and _redact_added_values(change.title, old.title), body)


def _redact_added_values(new: Any, old: Any) -> Any:
    if isinstance(new, dict) and isinstance(old, dict):
        return {
            key: _redact_added_values(one, old[key]) if key in old else redact_json({key: one})[key]
            for key, one in new.items()
        }
    if isinstance(new, list) and isinstance(old, list):
        return [one if one in old else redact_json(one) for one in new]
    return new if new == old else redact_json(new)
