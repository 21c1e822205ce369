"""One entry of a rule's `match`, or the top-level matchers that are short for one."""

from __future__ import annotations

from hardwon.model.field_table import ENTRY_FIELDS, WRITES
from hardwon.model.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_OF_THE_FILE = frozenset({"content", "removes", "lacks", "max_lines", "code", "filename"})
_SLOW_TESTS = ("when", "requires", "unless_asked")  # these may start git or read the conversation's state


class Entry(Record):
    """`fields` are checked. `kinds` says what it looks at, and is several only for writes and reads."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self.fields = fields
        self.kinds: tuple[str, ...] = WRITES
        if "when" in fields:
            self.kinds = tuple(fields["when"])
        elif "tool" in fields:
            self.kinds = ("tool",)
        elif "command" in fields or "line" in fields:
            self.kinds = ("command",)
        # Beside a command and `requires`, `paths` only says which edits count.
        limits_edits = self.kinds == ("command",) and "requires" in fields
        tests = [name for name in fields if not (name == "paths" and limits_edits)]
        self.tests = sorted(tests, key=_SLOW_TESTS.__contains__)
        self.watches_writes = any(kind in WRITES for kind in self.kinds)
        self.tests_files = any(ENTRY_FIELDS[name].per_file for name in tests)

    @property
    def guards_hand_edits(self) -> bool:
        """Whether it tests only a path, which a generator or a package manager is meant to write.

        One that watches deleting but not creating is about committed files, and holds by every route.
        """
        keeps_files = "delete" in self.kinds and "create" not in self.kinds
        return self.watches_writes and not (keeps_files or self.requires_change or _OF_THE_FILE & self.fields.keys())

    @property
    def requires_change(self) -> bool:
        """Whether it requires that some file is changed too, which a commit shows."""
        return any(isinstance(step, dict) and "'changed':" in str(step) for step in self.values("requires"))

    @property
    def shows_in_commits(self) -> bool:
        """Whether a commit's files and message can decide it."""
        if self.fields.keys() & {"branches", "unless_asked", "line"} or self.guards_hand_edits:
            return False
        if "requires" in self.fields:
            return self.requires_change and self.kinds[0] not in ("read", "tool", "reply")
        if self.kinds == ("message",):
            return any("commit" in one for one in self.values("command") or ["commit"])
        if self.kinds == ("finish",):
            return bool(self.fields.keys() & {"new", *_OF_THE_FILE})
        return self.watches_writes or (self.kinds == ("commit",) and self.tests_files)

    def values(self, name: str) -> list[Any]:
        """Returns the values of a field that is a list."""
        found: list[Any] = self.fields.get(name, [])
        return found
