"""Defines the data that `migrate` has read from another tool, before it is stored.

Its rules and lessons still have that tool's names.
"""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from hardwon.base import files, system
from hardwon.base.errors import HardwonError
from hardwon.base.event import Event
from hardwon.base.rule import Rule
from hardwon.exchange import lenient_json
from hardwon.guard.secrets import redact
from hardwon.rules import rulefile
from hardwon.store.features import Feature
from hardwon.store.lessons import Lesson

Json = dict[str, Any]
Value = TypeVar("Value")


@dataclass
class SourceRule:
    """A rule read from another tool.

    `key` identifies it across runs of `migrate`. If `archived_on` has a date, the rule is imported as archived.
    """

    rule: Rule
    key: str
    file: Path
    line: int = 1
    name: str = ""
    archived_on: str = ""
    reason: str = ""


@dataclass
class SourceLesson:
    """A lesson read from another tool.

    `counts` holds its totals, such as times applied, in the form of events.
    """

    lesson: Lesson
    file: Path
    line: int | None
    counts: list[Event]


@dataclass
class SourceFile:
    """A JSON file that `migrate` copies into the workspace under `name`: a brain or another data file."""

    name: str
    value: Any
    file: Path
    is_brain: bool = False
    archived_on: str = ""


@dataclass
class LoggedCheck:
    name: str
    action: str
    rules: list[str]
    at: str
    saved: bool


@dataclass
class SourceData:
    """Collects what was read from another tool.

    `root` is the folder or file that was named, or the project around it: no link is followed out of it.

    Each of `counts` stands for a running total, of which a later run takes only the growth. `history` and `notes`
    hold the arguments of `store.history.add` and `store.notes.add`. `skipped` is what is left out, and `warnings` is
    what comes over in another shape.
    """

    tool: str
    root: Path
    rules: list[SourceRule] = field(default_factory=list)
    lessons: list[SourceLesson] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    counts: list[Event] = field(default_factory=list)
    checks: list[LoggedCheck] = field(default_factory=list)
    features: list[Feature] = field(default_factory=list)
    history: list[Json] = field(default_factory=list)
    notes: list[Json] = field(default_factory=list)
    files: list[SourceFile] = field(default_factory=list)
    settings: dict[str, tuple[Any, Path]] = field(default_factory=dict)
    skipped: list[Json] = field(default_factory=list)
    warnings: list[Json] = field(default_factory=list)

    def make_report_row(self, file: Path, line: int | None, reason: str) -> Json:
        return {"file": self.display_path(file), "line": line, "reason": redact(reason)}

    def skip(self, file: Path, line: int | None, reason: str) -> None:
        if (remark := self.make_report_row(file, line, reason)) not in self.skipped[-1:]:
            self.skipped.append(remark)

    def display_path(self, file: Path) -> str:
        return file.name if file == self.root else system.relative(file, self.root)

    def is_readable(self, file: Path) -> bool:
        """Returns whether a file exists and is safe to read.

        A symlink that leads out of the project is skipped, or a cloned repository could have a private file copied in.
        """
        if os.path.lexists(file) and not files.is_within(file, self.root):
            self.skip(file, None, "a link that leads out of the project is followed only if you name it")
            return False
        return file.is_file()

    def walk(self, folder: Path, *suffixes: str) -> Iterator[Path]:
        """Yields the files below a folder that have one of the suffixes, except READMEs.

        Others are reported as skipped.
        """
        for top, folders, names in os.walk(folder):
            folders.sort()
            for link in (Path(top, name) for name in folders if Path(top, name).is_symlink()):
                self.skip(link, None, "a link to a folder is followed only if you name it")
            for name in sorted(name for name in names if not name.lower().startswith(("readme.", "."))):
                if name.lower().endswith(suffixes):
                    yield Path(top, name)
                else:
                    self.skip(Path(top, name), None, f"only {' and '.join(suffixes)} files are read here")

    def read_text(self, file: Path, limit: int = rulefile.MAX_BYTES) -> str | None:
        """Reads a file of the other tool.

        None for a file that is missing or unreadable. An unreadable one is reported.
        """
        if self.is_readable(file) and file.stat().st_size > limit:
            self.skip(file, None, f"larger than {limit // 1024:,} KB")
            return None
        return self._read_or_report(file, lambda: lenient_json.strip_colours(file.read_text(encoding="utf-8-sig")))

    def read_json(self, file: Path) -> Any:
        return self._read_or_report(file, lambda: lenient_json.JsonFile.read(file, "-").value)

    def parse_value_or_skip(
        self, file: Path, line: int | None, reader: Callable[..., Value], *given: Any
    ) -> Value | None:
        """Calls a `lenient_json` reader on one value of a record. If that fails, reports the value and returns None."""
        try:
            return reader(*given)
        except ValueError as error:
            self.skip(file, line, f"{error}; the rest of the entry is taken")
            return None

    def skip_for_error(self, file: Path, error: HardwonError) -> None:
        self.skip(file, error.line or None, error.problem)

    def _read_or_report(self, file: Path, reader: Callable[[], Value]) -> Value | None:
        try:
            return reader() if self.is_readable(file) else None
        except HardwonError as error:
            self.skip_for_error(file, error)
        except UnicodeDecodeError as error:
            self.skip(file, error.object.count(b"\n", 0, error.start) + 1, "not UTF-8; save the file as UTF-8")
        except OSError as error:
            self.skip(file, None, error.strerror or "it cannot be read")
        return None
