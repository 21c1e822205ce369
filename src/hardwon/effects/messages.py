"""The message that a command of a line gives, with the text of any file that it names."""

from __future__ import annotations

from hardwon.disk.files import text_of
from hardwon.shell import messages
from hardwon.shell.reading import joined

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.effects.call import ResolvedCall


def message(call: ResolvedCall, place: int) -> tuple[str | None, bool] | None:
    """Returns the message that the command at `place` gives, as `shell.messages.message` does."""

    def read(word: str) -> str | None:
        path = call.resolved(joined(call.folder(place) or "", word))
        if written := next((edit for edit in call.edits if edit.path == path), None):
            return None if written.lost_after or not written.whole else written.texts[1]
        return (text_of(path) or None) if call.live else None

    return messages.message(call.reading, place, read)
