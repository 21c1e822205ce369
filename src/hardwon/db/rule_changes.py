"""Creating and amending rule files, each with its entry in the history."""

import os
from typing import Any

from hardwon.db import history
from hardwon.db.database import Store
from hardwon.db.file_transaction import FileTransaction
from hardwon.disk.workspace import personal_rules
from hardwon.model import clock, names
from hardwon.model.errors import BadInput
from hardwon.model.redaction import redact, redact_all
from hardwon.model.rule import MATCHERS, Rule
from hardwon.rules import fields, rulefile


def free_path(store: Store, slug: str, personal: bool = False) -> tuple[str, str]:
    """The slug, numbered if a file has it or an archived rule's history does, and the path for it."""
    if not names.is_safe(slug):
        raise BadInput("invalid_id", f"{slug!r} cannot name a rule file")
    folder = personal_rules() if personal else store.workspace.rules
    slug, number = slug.lower(), 1
    while True:
        name = slug if number == 1 else f"{slug}-{number}"
        path = os.path.join(folder, f"{name}.md")
        archived = [entry["event_type"] for entry in history.entries(store, f"rule:{name}")][-1:] == ["archived"]
        if not (os.path.lexists(path) or store.rulebook.get(name) or archived):
            return name, path
        number += 1


def create(
    changes: FileTransaction, rule: Rule, event_type: str, reason: str, *, feature: str = "", personal: bool = False
) -> tuple[Rule, str]:
    """Writes a new rule file. Returns the rule as written, and its path."""
    slug, path = free_path(changes.store, rule.slug, personal)
    rule = _written(changes, Rule(slug, rule.title, rule.body, {"created": clock.today(), **rule.fields}), path)
    history.begin(changes.store, f"rule:{slug}", event_type, reason, feature)
    meet(changes.store, slug, clock.stamp())
    return rule, path


def meet(store: Store, slug: str, at: str) -> None:
    store.db.execute("REPLACE INTO met VALUES (?, ?)", (slug, at))


def rewrite(changes: FileTransaction, rule: Rule, event_type: str, reason: str) -> tuple[Rule, str]:
    """Puts `rule` in the place of the one with its slug, and keeps the comments if only fields differ."""
    path = path_of(changes.store, rule.slug)
    old = changes.store.rulebook.get(rule.slug)
    if old and (old.title, old.body) == (rule.title, rule.body):
        new = fields.checked(without_secrets(rule).fields)
        differing = {name: new.get(name) for name in old.fields | new if old.fields.get(name) != new.get(name)}
        text = rulefile.with_fields(rulefile.read_text(path), **differing)
        rule = _written(changes, rule, path, text)
    else:
        rule = _written(changes, rule, path)
    history.begin(changes.store, f"rule:{rule.slug}", event_type, reason)
    return rule, path


def path_of(store: Store, slug: str) -> str:
    if path := store.rulebook.files().get(slug):
        return path
    raise BadInput("not_found", f"rule:{slug} is not in force")


def without_secrets(rule: Rule) -> Rule:
    """Matchers stay as they are: a pattern that describes a secret is none."""
    kept: dict[str, Any] = {name: rule.fields[name] for name in (*MATCHERS, "unless") if name in rule.fields}
    return Rule(rule.slug, redact(rule.title), redact(rule.body), redact_all(rule.fields) | kept)


def rendered(rule: Rule, name: str, text: str = "") -> tuple[Rule, str]:
    """The rule as it will be read back from the file called `name`, and that file's text. Raises BadInput."""
    rule = without_secrets(rule)
    text = text or rulefile.render(Rule(rule.slug, rule.title, rule.body, fields.checked(rule.fields)))
    if len(text.encode()) > rulefile.MAX_BYTES:
        raise BadInput("too_large", f"rule:{rule.slug} would be larger than {rulefile.MAX_BYTES // 1024} KB")
    return rulefile.parse(text, rule.slug, name)[0], text


def _written(changes: FileTransaction, rule: Rule, path: str, text: str = "") -> Rule:
    rule, text = rendered(rule, changes.store.workspace.relative(path), text)
    changes.write(path, text)
    return rule
