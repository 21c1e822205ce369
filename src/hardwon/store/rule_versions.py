"""Stores each rule as it was last seen, so that hand edits and pulls are recorded in the history."""

import json
from typing import Any

from hardwon.base.rule import Rule
from hardwon.base.strings import checksum, one_line, storable
from hardwon.guard.secrets import redact_json
from hardwon.rules import changes
from hardwon.store import history, marks
from hardwon.store.database import Store

_MAX_COMMITS = 200  # to look through for the one that changed a file


def put(store: Store, rule: Rule) -> None:
    row = (storable(store.workspace.root), rule.slug, _rule_checksum(rule), json.dumps(_redacted_rule_content(rule)))
    store.db.execute("REPLACE INTO rule_versions VALUES (?, ?, ?, ?)", row)


def drop(store: Store, slug: str) -> None:
    store.db.execute("DELETE FROM rule_versions WHERE (root, slug) = (?, ?)", (storable(store.workspace.root), slug))


def record_file_changes(store: Store) -> None:
    """Adds history entries for rule files that were changed by hand or by git. The first run only saves a baseline."""
    root = storable(store.workspace.root)
    if marks.get(store, f"rules seen {root}") == store.rulebook.stamp:
        return
    is_nested = store.db.in_transaction
    with store.transaction():
        if not is_nested:
            store.reload_rules()  # another process may have changed them while we waited for the lock
        book = store.rulebook
        seen = dict(store.db.execute("SELECT slug, checksum FROM rule_versions WHERE root = ?", (root,)).fetchall())
        changed = {rule.slug: rule for rule in book.all() if seen.get(rule.slug) != _rule_checksum(rule)}
        gone = sorted(seen.keys() - book.paths_by_slug().keys())  # a broken file's rule is not gone
        if (changed or gone) and (seen or _unreported_changes(store) is not None):
            _record_outside_changes(store, [*changed, *gone])
        for rule in changed.values():
            put(store, rule)
        for slug in gone:
            drop(store, slug)
        marks.put(store, f"rules seen {root}", book.stamp)


def take_unreported_changes(store: Store) -> dict[str, list[str]]:
    """Returns the slugs `added`, `removed`, `weakened` and `changed` since this was last called.

    It is empty if the person only added to their rules by hand, which is no news to them.
    """
    pending = _unreported_changes(store)
    if pending == {}:
        return {}
    marks.put(store, f"rule news {store.workspace.root}", {})
    found: dict[str, list[str]] = {"added": [], "removed": [], "weakened": [], "changed": []}
    is_news = False
    for slug, (parts, from_git) in (pending or {}).items():
        old, new = Rule(slug, *parts) if parts else None, last_seen(store, slug)
        if old != new:  # as after a switch to another branch and back
            kind = "removed" if not new else "added" if not old else "changed"
            kind = "weakened" if old and new and changes.ways_weakened(old, new) else kind
            found[kind].append(slug)
            is_news |= from_git or kind in ("removed", "weakened")
    return {kind: slugs for kind, slugs in found.items() if slugs and is_news}


def _unreported_changes(store: Store) -> dict[str, Any] | None:
    """Returns the rule changes that the person has not been told about, or None before the first conversation.

    Each slug maps to the rule as the person last knew it, and to whether git changed it.
    """
    pending: dict[str, Any] | None = marks.get(store, f"rule news {store.workspace.root}")
    return pending


def _record_outside_changes(store: Store, slugs: list[str]) -> None:
    from hardwon.rules.changes import differences
    from hardwon.store import lookup

    pending, commits = _unreported_changes(store) or {}, _latest_commits(store)
    archived = {item.name for item in lookup.list_archived(store, "rule")}
    for slug in slugs:
        old, read = last_seen(store, slug), store.rulebook.get(slug)
        new = read and Rule(slug, *_redacted_rule_content(read))
        kind = "edited" if old and new else "added" if new else "archived" if slug in archived else "removed"
        data: dict[str, Any] = {"changes": differences(old, new)} if old and new else {}
        history.start_new_entry(store, f"rule:{slug}", kind, commits.get(slug, "outside Hardwon"), **data)
        first, from_git = pending.get(slug, [old and _redacted_rule_content(old), False])
        pending[slug] = [first, from_git or slug in commits]
    marks.put(store, f"rule news {store.workspace.root}", pending)


def _latest_commits(store: Store) -> dict[str, str]:
    """Maps each rule's slug to the last commit of its file, for files with no uncommitted changes."""
    from hardwon.base import git

    folder = store.workspace.folder
    if store.workspace.checkout is None:
        return {}
    files = ("--name-only", "--no-renames", "--relative", "-z")
    edited = git.run_and_list_names(folder, "diff", *files, "HEAD", "--", "rules") or []
    edited += git.run_and_list_names(folder, "ls-files", "-oz", "--", "rules") or []
    log = git.output(folder, "log", f"-{_MAX_COMMITS}", "--format=%x01commit %h by %an: %s", *files, "--", "rules")
    found: dict[str, str] = {}
    for commit in (log or "").split("\x01")[1:]:
        subject, *names = commit.split("\0")
        for name in (name.lstrip("\n") for name in names):
            if name not in edited:
                found.setdefault(
                    name.lower().removeprefix("rules/").removesuffix(".md"), one_line(storable(subject), 120)
                )
    return found


def last_seen(store: Store, slug: str) -> Rule | None:
    sql = "SELECT rule FROM rule_versions WHERE (root, slug) = (?, ?)"
    row = store.db.execute(sql, (storable(store.workspace.root), slug)).fetchone()
    return Rule(slug, *json.loads(row[0])) if row else None


def _redacted_rule_content(rule: Rule) -> list[Any]:
    parts: list[Any] = redact_json([rule.title, rule.body, rule.fields])
    return parts


def _rule_checksum(rule: Rule) -> str:
    return checksum(json.dumps([rule.title, rule.body, rule.fields], sort_keys=True))
