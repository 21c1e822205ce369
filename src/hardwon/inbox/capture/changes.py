"""What is stored of the files that a call changes: enough for a backtest, or a mark that some is missing."""

from __future__ import annotations

from hardwon.effects.changed_file import changed_lines
from hardwon.model.redaction import redact
from hardwon.model.secret_cues import holds_secrets

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from hardwon.effects.changed_file import ChangedFile

MAX_TEXT = 4000  # characters of each side
_FLAGS = ("makes_folder", "may_be_folder", "source", "moved_to", "undoes", "was_made")


def stored(file: ChangedFile, line: str) -> dict[str, Any]:
    """Returns what is kept of a changed file.

    Only the lines that differ. Of a write by a shell `line`, only those that the line itself holds.
    """
    name = file.names[0] if file.names else file.path
    kind = "delete" if file.deletes else "write" if file.is_new else "edit"
    found: dict[str, Any] = {"path": redact(name), "kind": kind, "new": file.is_new, "place": file.place}
    texts = ("", "") if file.deletes else file.texts if file.is_new and not file.source else changed_lines(*file.texts)
    for side, text, is_lost in zip(("before", "after"), texts, (file.deletes, file.lost_after), strict=True):
        is_private = holds_secrets(name) or (line and any(one not in line for one in text[:MAX_TEXT].split("\n")))
        found[side] = "" if is_private or not text else redact(text[: MAX_TEXT + 500])[:MAX_TEXT]
        if is_lost or found[side] != text:
            found[f"lost_{side}"] = True
    found |= {} if file.whole else {"whole": False}
    return found | {flag: value for flag in _FLAGS if (value := getattr(file, flag)) not in (None, [], False)}
