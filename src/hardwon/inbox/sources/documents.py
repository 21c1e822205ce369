"""Turns documents into items and drafts: instruction files, an agent's notes and its daily logs."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from hardwon.base import __version__, files
from hardwon.base.errors import BadInput
from hardwon.base.strings import checksum
from hardwon.base.text.terms import search_terms
from hardwon.clients.claude import transcripts
from hardwon.inbox import grammar
from hardwon.inbox.documents import daily_logs, instructions, learnings
from hardwon.inbox.documents.instructions import DraftedLine
from hardwon.inbox.drafting.draft import Draft
from hardwon.store import items, marks
from hardwon.store.database import Store
from hardwon.store.items import Item, clip_text

_ENOUGH_TERMS = 2


class FileSource:
    """A source over `paths`. `names` lists the files that were read, and `skipped` those that could not be."""

    def __init__(self, store: Store, paths: Sequence[Path]) -> None:
        self.store, self.paths = store, paths
        self.names: list[str] = []
        self.skipped: list[tuple[Path, BadInput]] = []
        self.held: dict[tuple[str, str], list[Item]] = {}  # by file and folder, of each file that was read anew
        self.marks: dict[str, object] = {}

    def read_file(self, path: Path) -> list[Item | Draft]:
        """Returns the new items and drafts in a file, and lists all its items in `held`.

        Raises BadInput and OSError.
        """
        raise NotImplementedError

    def read(self) -> Iterator[Item | Draft]:
        for path in self.paths:
            try:
                yield from self.read_file(path)
            except BadInput as error:
                self.skipped.append((path, error))
            except OSError as error:
                self.skipped.append((path, BadInput.in_file("unreadable", path, 0, str(error.strerror))))

    def save_read_position(self) -> None:
        root = self.store.workspace.root
        gone = [
            place
            for place in items.files_with_pending_items(self.store)
            if not file_stat_signature(Path(root, place[0]))
        ]
        for place in [*self.held, *gone]:
            items.delete_items_gone_from_file(self.store, *place, [item.key for item in self.held.get(place, [])])
        for mark, value in self.marks.items():
            marks.put(self.store, mark, value)


def file_stat_signature(path: str | Path) -> list[int] | None:
    try:
        stat = os.stat(path)
    except (OSError, ValueError):
        return None
    return [stat.st_size, stat.st_mtime_ns, stat.st_ino]


class InstructionSource(FileSource):
    def read_file(self, path: Path) -> list[Item | Draft]:
        """Returns the items and drafts of an instruction file and its imports, or none if they are unchanged."""
        mark, workspace = f"instructions read {__version__} {path.absolute()}", self.store.workspace
        last = marks.get(self.store, mark)
        if last and all(file_stat_signature(name) == known for name, known in last["versions"].items()):
            self.names += last["files"]
            return []
        before = file_stat_signature(path)
        found = instructions.draft_rules_from_file(path, Path(workspace.root))
        names = {workspace.relative(file): folder for file, folder in found.files.items()}
        for place in [*names.items(), *(last["files"].items() if last else ())]:
            self.held.setdefault(place, [])
        versions = {str(named): file_stat_signature(named) for named in found.named} | {str(path.absolute()): before}
        self.marks[mark] = {"files": names, "versions": versions}
        self.names += names
        return [one for line in found.lines for one in self._items_and_drafts(line, workspace.relative(line.file))]

    def _items_and_drafts(self, line: DraftedLine, name: str) -> list[Item | Draft]:
        if not (line.rules or line.is_pending):
            return []
        passage, where = line.passage, [line.folder] if line.folder else []
        text = f"{passage.text}\n```\n{passage.code}\n```" if passage.code else passage.text
        key = f"instruction {checksum(text.split(), passage.context, line.folder)}"
        item = Item("instruction", clip_text(text), key, name, passage.line, clip_text(passage.heading), line.folder)
        self.held[name, line.folder].append(item)
        found: list[Item | Draft] = [item] if line.is_pending else []
        for rule in line.rules:
            draft = Draft(
                rule.with_fields(source=line.file.name if os.path.isabs(name) else name), origin="instructions"
            )
            draft.key = f"instructions {checksum(passage.text, rule.title, *where)}"
            # A line that says more than its drafts do goes on waiting.
            draft.items, draft.evidence = ([], item.as_evidence) if line.is_pending else ([item], [])
            found.append(draft)
        return found


class LogSource(FileSource):
    def read_file(self, path: Path) -> list[Item | Draft]:
        """Returns drafts of the rules that a daily log states, or none if it is unchanged."""
        name, stat = self.store.workspace.relative(path.resolve()), path.stat()
        mark, version = f"log read {name}", [stat.st_size, stat.st_mtime_ns]
        found: list[Item | Draft] = []
        if marks.get(self.store, mark) != version:
            stated = [one for one in daily_logs.read_log_passages(path) if one.is_stated]
            self.marks[mark], self.held[name, ""] = version, []
            for passage in stated:
                rule = grammar.draft_rule(passage.said).with_fields(source=path.name if os.path.isabs(name) else name)
                if not rule.is_advice or len(set(search_terms(passage.said))) >= _ENOUGH_TERMS:
                    item = Item("note", passage.text, f"log {checksum(passage.said)}", name, passage.line)
                    self.held[name, ""].append(item)
                    found.append(Draft(rule, items=[item], origin="log", key=item.key))
        self.names.append(name)
        return found


class NoteSource(FileSource):
    def read_file(self, path: Path) -> list[Item | Draft]:
        """Returns the items in one of Claude Code's feedback notes, or in a plain note in `.learnings/`."""
        name = self.store.workspace.relative(path.absolute())
        if learnings.is_learning_note(path):
            found = learnings.split_into_sections(files.read_text(path, transcripts.MAX_NOTE_BYTES, "a note"))
        else:
            found = [(0, "", text)] if (text := transcripts.read_feedback_note(path)) else []
        self.held[name, ""] = [
            Item("note", clip_text(text), f"note {checksum(text.split())}", name, line, clip_text(heading))
            for line, heading, text in found
        ]
        self.names += [name] if found else []
        return [*self.held[name, ""]]
