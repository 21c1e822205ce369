"""From instruction files and feedback notes to proposals and pending items."""

import os
from pathlib import Path

from hardwon import __version__
from hardwon.db import items, marks
from hardwon.db.database import Store
from hardwon.inbox import queue as proposing
from hardwon.inbox.documents import instructions
from hardwon.inbox.documents.instructions import Line
from hardwon.model.item import Item
from hardwon.model.proposal import Proposal
from hardwon.model.redaction import redact
from hardwon.model.strings import checksum

MAX_TEXT = 2000  # characters kept of an item


class Documents:
    """Collects what the files hold, and stores it at once, since an inbox is slow to open beside many rules."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._proposals: list[Proposal] = []
        self._items: dict[tuple[str, str], list[Item]] = {}  # by file and folder
        self._marks: dict[str, object] = {}

    def read_instructions(self, path: Path) -> list[str]:
        """Returns the names of the file and its imports. They are parsed only if one has changed. Raises BadInput."""
        mark = f"instructions read {__version__} {path.absolute()}"
        last = marks.get(self._store, mark)
        if last and all(_version(name) == version for name, version in last["versions"].items()):
            return list(last["files"])
        before = _version(path)
        found = instructions.read(path, Path(self._store.workspace.root))
        names = {self._store.workspace.relative(file): folder for file, folder in found.files.items()}
        for place in [*names.items(), *(last["files"].items() if last else ())]:
            self._items.setdefault(place, [])
        for line in found.lines:
            self._take(line, self._store.workspace.relative(line.file))
        versions = {str(named): _version(named) for named in found.named} | {str(path.absolute()): before}
        self._marks[mark] = {"files": names, "versions": versions}
        return list(names)

    def add_note(self, path: Path, text: str) -> None:
        name = self._store.workspace.relative(path.absolute())
        self._items[name, ""] = [Item("note", _clipped(text), f"note {checksum(text.split())}", name)] if text else []

    def store(self) -> None:
        store = self._store
        gone = [place for place in items.pending_places(store) if not _version(Path(store.workspace.root, place[0]))]
        with store.transaction():
            if self._proposals:
                inbox = proposing.Inbox(store)
                for proposal in self._proposals:
                    if not inbox.in_force(proposal.rule):
                        inbox.offer(proposal)
            for item in (item for found in self._items.values() for item in found):
                items.add(store, item)
            for place in [*self._items, *gone]:
                items.drop_others(store, *place, [item.key for item in self._items.get(place, [])])
            for mark, value in self._marks.items():
                marks.put(store, mark, value)

    def _take(self, line: Line, name: str) -> None:
        passage, where = line.passage, [line.folder] * bool(line.folder)
        evidence = [{"text": passage.text, "source": f"{name}:{passage.line}"}]
        for rule in line.rules:
            sourced = rule.with_fields(source=line.file.name if os.path.isabs(name) else name)
            key = f"instructions {checksum(passage.text, rule.title, *where)}"
            self._proposals.append(Proposal(sourced, "instructions", key, evidence))
        if line.is_pending:
            text = f"{passage.text}\n```\n{passage.code}\n```" if passage.code else passage.text
            key = f"instruction {checksum(text.split(), passage.context, line.folder)}"
            item = Item("instruction", _clipped(text), key, name, passage.line, _clipped(passage.heading), line.folder)
            self._items[name, line.folder].append(item)


def _clipped(text: str) -> str:
    text = redact(text)  # first, so that the cut leaves no half of a secret
    return text if len(text) <= MAX_TEXT else text[: MAX_TEXT - 1] + "…"


def _version(path: str | Path) -> list[int] | None:
    try:
        stat = os.stat(path)
    except (OSError, ValueError):
        return None
    return [stat.st_size, stat.st_mtime_ns, stat.st_ino]
