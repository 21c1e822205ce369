"""Only a person can make a rule block calls. Until they confirm it, an imported rule warns and keeps its old level."""

from typing import Any

from hardwon.db import rule_changes
from hardwon.db.file_transaction import FileTransaction
from hardwon.model.rule import Rule
from hardwon.rules.changes import Change

FIELD = "original_enforce"


def lowered(rule: Rule) -> Rule:
    return rule if rule.enforce == "warn" else rule.with_fields(enforce="warn", **{FIELD: rule.enforce})


def is_lowered(own: Rule, arriving: Rule) -> bool:
    """Whether our copy still waits for its level. Removing the field says that it is to go on warning."""
    return own.enforce == "warn" != arriving.enforce and own.fields.get(FIELD) == arriving.enforce


def restore(changing: FileTransaction, own: Rule) -> None:
    change = Change({FIELD: None, "enforce": own.fields[FIELD]})
    rule_changes.amend(changing, own.slug, change, f"confirmed as {own.fields[FIELD]}")


def described(slug: str, rule: Rule) -> dict[str, Any]:
    """Returns what a person is asked to confirm."""
    return {"rule": slug, "title": rule.title, "enforce": rule.enforce}
