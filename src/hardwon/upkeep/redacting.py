"""Implements `doctor --redact`: removes secrets from what an earlier version stored."""

import json
import re
import shutil
import sqlite3
from collections import Counter
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from hardwon.base import files, git
from hardwon.base.errors import BadInput
from hardwon.base.rule import Rule
from hardwon.base.strings import one_line
from hardwon.base.workspace import personal_rules_folder
from hardwon.exchange import syncing
from hardwon.guard.secrets.cues import HIDDEN
from hardwon.rules import rulefile
from hardwon.rules.changes import Change, apply_to_text
from hardwon.store import backups, file_transaction, history, marks, rule_versions, scrubbing
from hardwon.store.database import Store
from hardwon.store.scrubbing import Redactor

_COMMENT = re.compile(r"(?:^|(?<=\s))#[^\r\n]*|<!--.*?-->", re.MULTILINE | re.DOTALL)
_MARK = "may hold secrets"


@dataclass
class SecretLocation:
    """A file or database in which secrets were found.

    `count` is the number of texts to redact. `samples` and `path` are already redacted.
    """

    path: str
    action: str
    count: int = 1
    samples: list[str] = field(default_factory=list)


@dataclass
class RedactionPlan:
    redactor: Redactor
    places: list[SecretLocation] = field(default_factory=list)


def plan(store: Store) -> RedactionPlan:
    """Finds the stored secrets, and returns what `apply` would change."""
    redactor = Redactor()
    _find_secret_locations(store, redactor)
    taken = {path.stem.lower() for path in _rule_files(store)}
    for old, new in redactor.slugs.items():
        free = next(one for one in (new, *(f"{new}-{n}" for n in range(2, len(taken) + 3))) if one not in taken)
        taken.add(free)
        redactor.slugs[old] = free
    redactor.finish_collecting_secrets()
    return RedactionPlan(redactor, _find_secret_locations(store, redactor))


def may_hold_secrets(store: Store) -> bool:
    """Returns whether an earlier release stored a secret. A workspace that is found clean is not searched again."""
    if not marks.get(store, _MARK):
        return False
    redactor = Redactor()
    found = any(scrubbing.find_cells_to_redact(store.db, redactor)) or bool(_redacted_project_files(store, redactor))
    if not found and store.writable:
        marks.put(store, _MARK, False)
    return found


def apply(store: Store, planned: RedactionPlan) -> None:
    """Removes the secrets. The database and rule files go last, so that an interrupted run can be repeated."""
    redactor, workspace = planned.redactor, store.workspace
    for path in scrubbing.unreadable_database_copies(workspace):
        files.remove(path)
    for backup in backups.list_all(workspace):
        scrubbing.scrub_backup(backup, partial(_rewrite_backup, redactor))
    with file_transaction.transaction(store) as changes:
        for path in scrubbing.private_text_files(workspace):
            if found := _redact_private_file(path, redactor):
                files.write_atomic(path, found[0], follow=False)
        in_force = {Path(path): slug for slug, path in store.rulebook.paths_by_slug().items()}
        scrubbing.redact_database(store.db, redactor)
        marks.put(store, _MARK, False)
        for path, target, text in _redacted_project_files(store, redactor):
            changes.write(str(path), text)
            if target != path:
                changes.move(str(path), str(target))
            if path in in_force:
                slug = in_force[path].removesuffix(path.stem.lower()) + target.stem.lower()
                history.start_new_entry(store, f"rule:{slug}", "amended", "secrets were redacted")
                with suppress(BadInput):
                    rule_versions.put(store, rulefile.parse(text, slug, target.name)[0])
    shutil.rmtree(Path(workspace.private, "cache"), ignore_errors=True)
    scrubbing.purge_deleted_text(store)


def _rewrite_backup(redactor: Redactor, db: sqlite3.Connection) -> None:
    db.execute("BEGIN")
    scrubbing.redact_database(db, redactor)


def _find_secret_locations(store: Store, redactor: Redactor) -> list[SecretLocation]:
    def display_path(path: Path | str) -> str:
        return store.workspace.relative(path)

    places = []
    for path, target, text in _redacted_project_files(store, redactor):
        old = set(_read_text(path).splitlines())
        new = [line for line in text.splitlines() if line not in old]
        places.append(
            SecretLocation(
                display_path(target), "redact" if target == path else "redact and rename", len(new), new[:10]
            )
        )
    places += _secrets_in_database(display_path(store.path), store.db, redactor)
    for backup in backups.list_all(store.workspace):
        try:
            with closing(backups.open_backup(backup)) as db:
                places += _secrets_in_database(display_path(backup), db, redactor)
        except sqlite3.DatabaseError:
            places.append(SecretLocation(display_path(backup), "delete"))
    for path in scrubbing.private_text_files(store.workspace):
        if found := _redact_private_file(path, redactor):
            places.append(SecretLocation(display_path(path), "redact", found[1]))
    return places + [
        SecretLocation(display_path(path), "delete") for path in scrubbing.unreadable_database_copies(store.workspace)
    ]


def _secrets_in_database(name: str, db: sqlite3.Connection, redactor: Redactor) -> list[SecretLocation]:
    texts = Counter(new for *_, new in scrubbing.find_cells_to_redact(db, redactor))
    near = (text[max(0, at - 50) : at + len(HIDDEN)] for text in texts if (at := text.find(HIDDEN)) >= 0)
    samples = list(dict.fromkeys(one_line(text, 80) for text in near))[:5]
    return [SecretLocation(name, "redact", texts.total(), samples)] if texts else []


def _redact_private_file(path: Path, redactor: Redactor) -> tuple[str, int] | None:
    """Redacts a private file. Returns the new text and the number of changed records, or None if nothing changes."""
    text = _read_text(path)
    old = [text] if path.suffix == ".json" else text.split("\n")
    new = list(map(redactor.redact_json_or_text, old))
    count = sum(before != after for before, after in zip(old, new, strict=True))
    return ("\n".join(new), count) if count else None


def _redacted_project_files(store: Store, redactor: Redactor) -> list[tuple[Path, Path, str]]:
    """Returns (old path, new path, new text) for each rule file, brain or synced file that contains a secret."""
    found = [(path, *_redacted_rule(path, redactor)) for path in _rule_files(store)]
    for path in sorted(Path(store.workspace.folder, "brains").rglob("*.json")):
        if not path.is_symlink():
            old = _read_text(path)
            new = redactor.redact_json_or_text(old.removeprefix("\ufeff").strip())
            is_same = new == old.removeprefix("\ufeff").strip()
            found.append((path, path, old if is_same else _indent_json(new)))
    for path in _possible_sync_targets(store):
        before, begin, rest = _read_text(path).partition(syncing.BEGIN.decode())
        block, end, after = rest.partition(syncing.END.decode())
        if end and "\ufffd" not in before + rest:
            found.append((path, path, before + begin + redactor.redact_text(block) + end + after))
    return [(path, target, text) for path, target, text in found if (path, _read_text(path)) != (target, text)]


def _redacted_rule(path: Path, redactor: Redactor) -> tuple[Path, str]:
    old, slug = _read_text(path), path.stem.lower()
    try:
        rule = rulefile.parse(old, slug, path.name)[0]
    except BadInput:
        return path, redactor.redact_text(old)
    safe = redactor.redact_rule(rule)
    if (safe.title, safe.body, safe.entries) == (rule.title, rule.body, rule.entries):
        safe = Rule(safe.slug, safe.title, safe.body, rule.fields)  # a made-up key in an example is no secret
    text = apply_to_text(old, Change.between(rule, safe), slug, path.name)
    commented = _COMMENT.sub(lambda comment: redactor.redact_text(comment[0]), text)
    with suppress(BadInput):  # what looks like a comment may lie in a value
        text = commented if rulefile.parse(commented, slug, path.name)[0].fields == safe.fields else text
    return path if safe.slug == slug else path.with_stem(safe.slug), text


def _indent_json(text: str) -> str:
    try:
        return json.dumps(json.loads(text), indent=2, ensure_ascii=False) + "\n"
    except ValueError:
        return text


def _possible_sync_targets(store: Store) -> list[Path]:
    root = Path(store.workspace.root)
    named = git.run_and_list_names(str(root), "grep", "-zlIF", "--untracked", "-e", syncing.BEGIN.decode()) or []
    paths = {*root.glob("*.md" if store.workspace.checkout else "**/*.md"), *(root / name for name in named)}
    return sorted(path for path in paths if path.is_file() and not path.is_symlink())


def _rule_files(store: Store) -> list[Path]:
    paths = [
        path for top in (store.workspace.rules, personal_rules_folder()) for path in sorted(Path(top).rglob("*.md"))
    ]
    return [path for path in paths if path.is_file() and not path.is_symlink() and path.stem.lower() != "readme"]


def _read_text(path: Path) -> str:
    try:
        return path.read_bytes().decode(errors="replace")
    except FileNotFoundError:  # a hook's file that has gone since
        return ""
