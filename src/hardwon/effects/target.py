"""What an entry looks at in a call."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from hardwon.effects.call import ResolvedCall
    from hardwon.effects.changed_file import ChangedFile
    from hardwon.model.entry import Entry
    from hardwon.model.rule import Rule


class Target:
    """One command, file, read or text. `kind` is the entry's, with "write" for its three sorts of write.

    `place` is the command's among those of the line. `text` is None where it cannot be known.
    A matcher that holds may leave a `note` for the agent, and the `line` of the file.
    """

    note = ""
    line = 0
    is_body_only = False  # a message with no title
    is_asked_for = False
    is_partial = False  # a text of which the line computes a part
    beside: Sequence[ChangedFile] = ()  # all the files of its call, commit or turn

    def __init__(
        self,
        rule: Rule,
        entry: Entry,
        call: ResolvedCall,
        kind: str,
        place: int | None = None,
        file: ChangedFile | None = None,
        names: list[str] | None = None,
        text: str | None = None,
        is_in_doubt: bool = False,
    ) -> None:
        self.rule = rule
        self.entry = entry
        self.call = call
        self.kind = kind
        self.place = place
        self.file = file
        self.names = file.names if file else names or []
        self.text = text
        self.is_in_doubt = is_in_doubt  # what it stands for is not known, so it can be no sure match
