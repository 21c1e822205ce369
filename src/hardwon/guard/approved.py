"""Keeps the approved version of a rule or settings file in force after an agent's command has weakened it.

The rule compiler logs each change that weakens a file. If one happened during an agent's call, the hook pins the
earlier text, which applies until the file changes again.
"""

from __future__ import annotations

import os
import time

from hardwon.base import files, listing, quick_json
from hardwon.base.memory import LogBackedDict
from hardwon.base.strings import checksum
from hardwon.base.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


def pinned_versions(workspace: Workspace) -> dict[str, str]:
    """Returns the approved text of each rule file that an agent changed and that nobody has changed since."""
    stored = (
        files.read_json_lines(workspace.approved_rules_path) if os.path.isfile(workspace.approved_rules_path) else []
    )
    return {path: text for one in stored for path, (text, stat) in one.items() if listing.change_stamp(path) == stat}


def unpin_changed_files(workspace: Workspace) -> None:
    """Unpins the approved text of files that have changed again, so that deleting one later cannot revive it."""
    stored = (
        files.read_json_lines(workspace.approved_rules_path) if os.path.isfile(workspace.approved_rules_path) else []
    )
    if stored and len(texts := pinned_versions(workspace)) < len(stored[0]):
        pin_approved_versions(workspace, texts)


def pin_approved_versions(workspace: Workspace, texts: dict[str, str]) -> None:
    """Stores the approved text of the rule files that an agent changed, replacing what was stored."""
    if texts:
        workspace.private_folder()
        stored = {path: [text, listing.change_stamp(path)] for path, text in texts.items()}
        files.write_atomic(workspace.approved_rules_path, quick_json.dumps(stored), follow=False)
    else:
        files.remove(workspace.approved_rules_path)


def accept_current_text(workspace: Workspace, paths: Iterable[str]) -> None:
    """Accepts the current text of these rule files, since the person changed or confirmed it."""
    log, paths = _weakened_rules_log(workspace), set(paths)
    for path in paths:
        log.set(path, None)
    log.save()
    if not paths.isdisjoint(texts := pinned_versions(workspace)):
        pin_approved_versions(workspace, {path: text for path, text in texts.items() if path not in paths})


def log_change_by_person(workspace: Workspace, path: str, text: str) -> None:
    """Logs that the person's own command is about to write this text to a file, or to remove it if the text is "".

    It is logged first, so that a hook running at the same time never takes the change for an agent's.
    """
    log = _log_of_changes_by_person(workspace)
    log.set(path, [*log.get(path, list[object]())[-2:], [time.time_ns(), _text_checksum(text)]])
    log.save()
    log.compact()


def log_weakened_rules(workspace: Workspace, earlier: dict[str, tuple[str, int]]) -> None:
    """Logs the earlier text of each weakened rule file, and when that text was written."""
    log = _weakened_rules_log(workspace)
    for path, (text, written) in earlier.items():
        log.set(path, [*log.get(path, list[object]())[-2:], [time.time_ns(), text, written]])
    log.save()
    log.compact()


def texts_before_weakening(workspace: Workspace, nanoseconds: int) -> dict[str, str]:
    """Returns the earlier text of each rule file that has been weakened since the given time."""
    return {
        path: text
        for path, versions in _weakened_rules_log(workspace).values.items()
        for at, text, written in reversed(versions or ())
        if at >= nanoseconds and not _is_text_accepted_by_person(workspace, path, written)
    }


def _is_text_accepted_by_person(workspace: Workspace, path: str, written: int) -> bool:
    """Returns whether the file's current text came from the person's own command, run after the time `written`."""
    current, changes = (
        _text_checksum(files.text_or_empty(path)),
        _log_of_changes_by_person(workspace).values.get(path, ()),
    )
    return any(written < at and text == current for at, text in changes)


def _text_checksum(text: str) -> str:
    return checksum(text.removeprefix("\ufeff").split())


def _log_of_changes_by_person(workspace: Workspace) -> LogBackedDict:
    return LogBackedDict(workspace, "cache", f"accepted {workspace.root}")


def _weakened_rules_log(workspace: Workspace) -> LogBackedDict:
    return LogBackedDict(workspace, "cache", f"weakened {workspace.root}")
