"""Implements `when`: the kind of action that an entry applies to."""

from __future__ import annotations

from hardwon.base.field_table import WHENS, WRITES
from hardwon.guard import matchers
from hardwon.guard.effects.changed_file import is_generated_by_tools
from hardwon.guard.effects.target import Target
from hardwon.guard.matchers import values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


_WORDS = {
    "create": "creating a file",
    "modify": "changing a file",
    "delete": "deleting a file",
    "read": "reading a file",
    "commit": "committing a file",
    "message": "a message",
    "reply": "the last reply of a turn",
    "finish": "the end of a turn that changed a file",
}


def parse_value(value: Any) -> list[str]:
    kinds = list(dict.fromkeys(values.parse_choice(one, WHENS) for one in values.parse_comma_list(value)))
    if len(kinds) > 1 and (alone := [kind for kind in kinds if kind not in (*WRITES, "read")]):
        raise ValueError(f"{alone[0]} cannot be listed with others; give it an entry of its own")
    return kinds


def matches_target(kinds: list[str], target: Target) -> bool:
    file = target.file
    if target.kind != "write" or file is None:
        return True
    if file.makes_folder or (is_generated_by_tools(file.names[0]) and not _entry_watches_generated_files(target)):
        return False
    if file.deletes:
        return "delete" in kinds and not _entry_matches_file_names(target, file.moved_to)
    if "create" in kinds and "modify" in kinds:
        return True
    if "create" not in kinds and "modify" not in kinds:
        return False
    is_renamed = _entry_matches_file_names(target, file.source)
    is_created = (file.is_new and not is_renamed) or target.call.history.was_created_in_conversation(file)
    return ("create" if is_created else "modify") in kinds


def describe(kinds: list[str]) -> str:
    return " or ".join(_WORDS[kind] for kind in kinds)


def _entry_matches_file_names(target: Target, names: list[str]) -> bool:
    """Returns whether `names`, a renamed file's old or new path, also match the entry's `paths` and `filename`."""
    other, fields = Target(target.rule, target.entry, target.call, "read", names=names), target.entry.fields
    tests = [name for name in ("paths", "filename") if name in fields]
    return bool(names) and all(matchers.load_matcher(name).matches_target(fields[name], other) for name in tests)


def _entry_watches_generated_files(target: Target) -> bool:
    return any(is_generated_by_tools(glob) for glob in target.entry.values("paths"))
