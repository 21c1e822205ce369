"""Turns the lines of instruction files, such as AGENTS.md, and of their imports into items and drafts."""

import os
from pathlib import Path

from hardwon.base import __version__
from hardwon.base.strings import checksum
from hardwon.inbox.documents import instructions
from hardwon.inbox.documents.instructions import DraftedLine
from hardwon.inbox.drafting.draft import Draft
from hardwon.inbox.sources import FileSource, file_stat_signature
from hardwon.store import marks
from hardwon.store.items import Item, clip_text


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
