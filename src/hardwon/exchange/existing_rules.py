"""Compares imported rules with the workspace's own. An imported rule only warns until a person confirms its level."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from hardwon.base import names
from hardwon.base.errors import BadInput
from hardwon.base.listing import ARCHIVE, MAX_DEPTH
from hardwon.base.rule import Rule
from hardwon.rules import rulefile
from hardwon.rules.changes import Change
from hardwon.store import lookup, marks, rule_changes
from hardwon.store.database import Store
from hardwon.store.file_transaction import FileTransaction

_MAX_SLUG_BYTES = 200
_PLAIN = re.compile(r"\w[\w.+@-]*")
FIELD = "original_enforce"


class ExistingRules:
    """Looks up a workspace's rules by where they were imported from.

    `key_of` reads the origin from a rule's fields. The database remembers it too, in case the file loses it or breaks.
    """

    def __init__(self, store: Store, key_of: Callable[[Rule], str]) -> None:
        self.store = store
        archived = [item for item in lookup.list_archived(store, "rule") if item.folder == store.workspace.rules]
        self._taken = {*store.rulebook.paths_by_slug(), *(item.name for item in archived)}
        self._slugs: dict[str, str] = {}
        for item in archived:
            with suppress(BadInput):
                self._slugs[key_of(rulefile.read(item.path, item.name)[0])] = item.name
        self._slugs |= {key_of(rule): rule.slug for rule in store.rulebook.project_rules()}

    def slug_imported_from(self, key: str) -> str:
        """Returns the slug of the active or archived rule that was imported from `key`, or empty if there is none."""
        slug: str = self._slugs.get(key) or marks.get(self.store, f"arrived {key}", "")
        return slug if slug in self._taken else ""

    def reserve_slug(self, key: str, slug: str) -> str:
        """Reserves an unused slug for an imported rule, adding a number if `slug` is taken."""
        name, number = slug, 1
        while name in self._taken or rule_changes.unused_slug_and_path(self.store, name)[0] != name:
            number += 1
            name = f"{slug}-{number}"
        self._taken.add(name)
        marks.put(self.store, f"arrived {key}", name)
        return name


def filename_safe_slug(name: str) -> str:
    """Returns a slug that is safe as a file name and in a shell: the name itself if it already is."""
    slug = name.lower()
    parts = slug.split("/")
    plain = all(_PLAIN.fullmatch(part) and part != ARCHIVE and not part.endswith(".md") for part in parts)
    fits = len(parts) <= MAX_DEPTH and len(slug.encode(errors="replace")) <= _MAX_SLUG_BYTES
    return slug if plain and fits and parts[-1].partition(".")[0] != "readme" else names.slugify(name)


def lower_to_warn(rule: Rule) -> Rule:
    return rule if rule.enforce == "warn" else rule.with_fields(enforce="warn", **{FIELD: rule.enforce})


def was_lowered_to_warn(own: Rule, arriving: Rule) -> bool:
    """Returns whether our copy of a rule was lowered to `warn` and still awaits confirmation."""
    return own.enforce == "warn" != arriving.enforce and own.fields.get(FIELD) == arriving.enforce


def restore_level(changing: FileTransaction, own: Rule) -> None:
    change = Change({FIELD: None, "enforce": own.fields[FIELD]})
    rule_changes.amend(changing, own.slug, change, f"confirmed as {own.fields[FIELD]}")


def level_summary(slug: str, rule: Rule) -> dict[str, Any]:
    """Returns the slug, title and level of a rule, for the person to confirm."""
    return {"rule": slug, "title": rule.title, "enforce": rule.enforce}
