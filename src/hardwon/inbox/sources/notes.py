"""Notes that an agent keeps for itself: Claude Code's notes of feedback, and plain notes in `.learnings/`."""

from pathlib import Path

from hardwon.clients.claude import notes
from hardwon.disk import files
from hardwon.inbox.documents import learnings
from hardwon.inbox.drafting.draft import Draft
from hardwon.inbox.sources.files import FileSource
from hardwon.model.item import Item, clipped
from hardwon.model.strings import checksum


class Notes(FileSource):
    def read_file(self, path: Path) -> list[Item | Draft]:
        name = self.store.workspace.relative(path.absolute())
        if learnings.is_note(path):
            found = learnings.sections(files.read_text(path, notes.MAX_BYTES, "a note"))
        else:
            found = [(0, "", text)] if (text := notes.feedback(path)) else []
        self.held[name, ""] = [
            Item("note", clipped(text), f"note {checksum(text.split())}", name, line, clipped(heading))
            for line, heading, text in found
        ]
        self.names += [name] if found else []
        return [*self.held[name, ""]]
