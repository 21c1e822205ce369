"""Reads the notes that an agent keeps for itself: Claude Code's feedback notes, and plain notes in `.learnings/`."""

from pathlib import Path

from hardwon.base import files
from hardwon.base.strings import checksum
from hardwon.clients.claude import transcripts
from hardwon.inbox.documents import learnings
from hardwon.inbox.drafting.draft import Draft
from hardwon.inbox.sources import FileSource
from hardwon.store.items import Item, clip_text


class NoteSource(FileSource):
    def read_file(self, path: Path) -> list[Item | Draft]:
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
