"""Makes changes to workspace files atomic with a database transaction.

Before each file changes, its undo step is written to a journal. The commit marks the journal as finished. A journal
without that mark was left by a process that failed or died, and is rolled back.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hardwon.base import files, system
from hardwon.base.errors import BadInput
from hardwon.base.workspace import personal_rules_folder
from hardwon.guard import approved
from hardwon.store import intake, rule_versions
from hardwon.store.database import Store

SUFFIX = ".undo"


class FileTransaction:
    def __init__(self, store: Store, journal: str, dry_run: bool) -> None:
        self.store = store
        self.dry_run = dry_run
        self.paths: list[str] = []  # that it has changed
        self._journal = journal

    def write(self, path: str, text: str) -> None:
        _require_in_workspace(self.store, path)
        if self.dry_run:
            return
        self._write_journal({"path": path, "old": _read_file_as_hex(path), "new": text.encode(errors="replace").hex()})
        if os.path.lexists(path):
            approved.log_change_by_person(self.store.workspace, path, text)
        files.write_atomic(path, text)
        self.paths.append(path)

    def remove(self, path: str) -> None:
        _require_in_workspace(self.store, path)
        if not self.dry_run:
            self._write_journal({"path": path, "old": _read_file_as_hex(path), "new": None})
            approved.log_change_by_person(self.store.workspace, path, "")
            os.remove(path)
            self.paths.append(path)

    def move(self, source: str, destination: str) -> None:
        _require_in_workspace(self.store, os.path.dirname(source))
        _require_in_workspace(self.store, destination)
        if os.path.lexists(destination):
            raise BadInput("place_taken", f"{self.store.workspace.relative(destination)} already exists")
        if self.dry_run:
            return
        if text := approved.pinned_versions(self.store.workspace).get(source):
            self.write(source, text)
        self.paths += [source, destination]
        self._write_journal({"source": source, "destination": destination})
        os.makedirs(os.path.dirname(destination), exist_ok=True)
        approved.log_change_by_person(self.store.workspace, source, "")
        os.rename(source, destination)

    def _write_journal(self, step: dict[str, str | None]) -> None:
        files.append(self._journal, json.dumps(step) + "\n")


@contextmanager
def transaction(store: Store, dry_run: bool = False) -> Iterator[FileTransaction]:
    """Opens a database transaction that also covers file changes. It cannot be nested, so pass it to callees.

    A dry run does all the work, but touches no file, announces nothing and is rolled back.
    """
    if store.db.in_transaction:
        raise RuntimeError("a file transaction cannot join another transaction")
    name = os.urandom(8).hex() + SUFFIX
    journal = os.path.join(_journal_folder(store), name)
    announce, changing = store.announce, FileTransaction(store, journal, dry_run)
    try:
        store.announce = None if dry_run else announce
        with store.transaction():
            store.workspace.private_folder("undo")
            _roll_back_or_delete_journals(store)
            store.reload_rules()  # another process may have changed them while we waited for the lock
            rule_versions.record_file_changes(store)
            try:
                yield changing
                intake.mark_file_stored(store, _journal_folder(store), name)
                store.db.rollback() if dry_run else store.db.commit()
            except BaseException:
                _undo_journal(store, journal)
                raise
        files.remove(journal)
    finally:
        store.announce = announce
        store.reload_rules()
        if changing.paths:
            store.rulebook  # noqa: B018  (compiling notes what was weakened, which is then accepted)
            approved.accept_current_text(store.workspace, changing.paths)


def recover(store: Store) -> None:
    """Rolls back the file changes of a process that was killed."""
    if files.list_folder(_journal_folder(store), SUFFIX):
        with store.transaction():
            _roll_back_or_delete_journals(store)
        store.reload_rules()


def _journal_folder(store: Store) -> str:
    return os.path.join(store.workspace.private, "undo")


def _roll_back_or_delete_journals(store: Store) -> None:
    names = files.list_folder(_journal_folder(store), SUFFIX)
    void = intake.already_stored_files(store, _journal_folder(store), names)
    for name in names:
        if name in void:
            files.remove(os.path.join(_journal_folder(store), name))
        else:
            _undo_journal(store, os.path.join(_journal_folder(store), name))


def _undo_journal(store: Store, journal: str) -> None:
    """Rolls back the file changes listed in a journal, skipping any file that someone has edited since."""
    for step in reversed(files.read_json_lines(journal)):
        # Outside git the private folder can arrive with a download, so its journals are not trusted.
        if store.workspace.checkout is None and not all(
            _is_in_workspace(store, step[key]) for key in ("path", "source", "destination") if key in step
        ):
            continue
        if "source" in step:
            if os.path.lexists(step["destination"]) and not os.path.lexists(step["source"]):
                os.rename(step["destination"], step["source"])
            continue
        files.remove_temp_files_of(step["path"])
        if _read_file_as_hex(step["path"]) == step["new"]:
            if step["old"] is None:
                files.remove(step["path"])
            else:
                files.write_atomic(step["path"], bytes.fromhex(step["old"]).decode())
    files.remove(journal)


def _read_file_as_hex(path: str) -> str | None:
    return Path(path).read_bytes().hex() if os.path.isfile(path) else None


def _is_in_workspace(store: Store, path: str) -> bool:
    project = os.path.dirname(store.workspace.folder)
    in_git = ".git" in system.relative(os.path.realpath(path), project).lower().split("/")
    return (files.is_within(path, project) and not in_git) or path.startswith(personal_rules_folder())


def _require_in_workspace(store: Store, path: str) -> None:
    if not _is_in_workspace(store, path):
        raise BadInput("outside_workspace", f"{store.workspace.relative(path)} leads out of the project")
