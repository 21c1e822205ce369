"""Finds what worked after a call failed, and drafts the rule for a spelling of a call that has always failed."""

import os
import re
import shlex
from collections import Counter

from hardwon.db import calls
from hardwon.db.calls import RecordedCall
from hardwon.db.database import Store
from hardwon.inbox.capture import signatures
from hardwon.inbox.capture.fixes import LOOKING
from hardwon.inbox.repeats import steps
from hardwon.inbox.repeats.grouping import CONVERSATIONS
from hardwon.model.errors import BadInput
from hardwon.model.names import slugify
from hardwon.model.rule import Rule
from hardwon.rules import fields
from hardwon.shell import Command, read

_PATIENCE = 6  # calls
_MAX_SPELLING = 4  # words


def worked_next(store: Store, failed: RecordedCall) -> RecordedCall | None:
    """Returns the first call after it that succeeded at much the same thing, or else the first edit."""
    later = [call for call in calls.following(store, failed, _PATIENCE) if call.status == "ok"]
    words = _words(failed)
    retries = (call for call in later if _words(call) != words and len(_words(call) & words) >= len(words) / 2 > 0)
    return next(retries, None) or next((call for call in later if call.action.changes), None)


def draft(store: Store, failed: list[RecordedCall], error: str) -> Rule | None:
    """Returns a rule that is told at the start, since a stop would cost as much as the failure."""
    found = _missing_file(store, failed) if failed[-1].action.reads else _command(store, failed, error)
    if found is None:
        return None
    title, entry, breach = found
    given = {"type": "CHECK", "category": "tooling", "load": "always", "enforce": "warn", "match": [entry]}
    try:
        given = fields.checked(given | {"examples": {"match": [breach]}, "source": "failure"})
    except BadInput:  # a word that is no pattern
        return None
    # Tool output is never put into a rule, which agents read as the person's word.
    return Rule(slugify(title), title, "It has failed every time that it was tried here.", fields.shortened(given))


def _missing_file(store: Store, failed: list[RecordedCall]) -> tuple[str, dict[str, object], object] | None:
    path, conversations = _commonest([(call, "".join(call.action.reads[:1])) for call in failed])
    if (
        conversations < CONVERSATIONS
        or os.path.isabs(path)
        or os.path.lexists(os.path.join(store.workspace.root, path))
    ):
        return None
    if any(path in call.action.reads for call in calls.succeeded_with(store, path)):
        return None
    retries = (worked_next(store, call) for call in failed)
    other, times = _commonest([(call, call.action.reads[0]) for call in retries if call and call.action.reads])
    instead = f": read `{other}`" if times > 1 and not os.path.isabs(other) else ""
    return f"There is no `{path}`{instead}", {"when": "read", "paths": f"/{path}"}, {"read": path}


def _command(store: Store, failed: list[RecordedCall], error: str) -> tuple[str, dict[str, object], object] | None:
    """Returns the shortest start of the failed commands that never succeeded, if another command did in its place."""
    if not signatures.did_not_start(error.lower()):
        return None
    blamed = [(call, found[0]) for call in failed if (found := _subjects(call))]
    for length in range(1, _MAX_SPELLING + 1):
        spelling, conversations = _commonest([(call, " ".join(one.words[:length])) for call, one in blamed])
        if conversations < CONVERSATIONS:
            return None
        if not _has_worked(store, spelling.split()):
            break
    else:
        return None
    if spelling.split()[-1] not in re.findall(r"[\w./:@-]*\w", error):  # then its surroundings are at fault
        return None
    retries = [retry for call, _ in blamed if (retry := worked_next(store, call)) and _subjects(retry)]
    other, times = _commonest([(call, steps.name_of(_subjects(call)[0])) for call in retries])
    if times < 2 or f"{other} ".startswith(f"{spelling} "):
        return None
    old = _commonest([(call, steps.name_of(one)) for call, one in blamed])[0]
    example = f": `{other}`" if old == spelling else f": `{other}` in place of `{old}`"
    return (
        f"Do not run `{spelling}`, which fails here. This works{example}",
        {"command": spelling},
        shlex.join(spelling.split()),
    )


def _has_worked(store: Store, words: list[str]) -> bool:
    """Whether this command has ever succeeded here. A run whose failure a pipe would hide does not count."""
    ran = (one for call in calls.succeeded_with(store, " ".join(words)) for one in _subjects(call))
    return any(one.proven and one.words[: len(words)] == words for one in ran)


def _subjects(call: RecordedCall) -> list[Command]:
    return [one for one in read(call.action.command).commands if one.program not in LOOKING and not one.by_runner]


def _commonest(pairs: list[tuple[RecordedCall, str]]) -> tuple[str, int]:
    """Returns the text that most conversations have, and their number."""
    counts = Counter(text for _, text in dict.fromkeys((call.conversation, text) for call, text in pairs))
    return counts.most_common(1)[0] if counts else ("", 0)


def _words(call: RecordedCall) -> set[str]:
    if call.action.reads:
        return {part for path in call.action.reads for part in os.path.splitext(os.path.basename(path)) if part}
    return set(call.action.command.partition("\n")[0].split()) - {"2>&1", "&&", "|"}
