"""Drafts the reminder for a step that the person keeps asking for: one command, or a change to one kind of file."""

import posixpath
from collections import Counter
from pathlib import Path
from typing import Any

from hardwon.inbox.documents.instruction_files import is_instruction_file
from hardwon.inbox.history import Message
from hardwon.inbox.repeats import steps, themes
from hardwon.inbox.repeats.grouping import CONVERSATIONS, conversations
from hardwon.inbox.repeats.themes import Theme
from hardwon.model.errors import BadInput
from hardwon.model.names import slugify
from hardwon.model.rule import Rule
from hardwon.rules import fields

_MAX_SUFFIXES = 4
_BODY = "The person keeps having to ask for this. If this change does not need it, say why and go on."
# The latest moment first.
_MOMENTS = {steps.PULL_REQUEST: "open a pull request", steps.COMMIT: "commit"}


def draft(theme: Theme, messages: list[Message]) -> Rule | None:
    """Returns None unless the agent had left the step out, and then took it, in three conversations.

    `messages` are all that were grouped. They show which files the project's work is done in.
    """
    step, name = theme.step, theme.step.partition(" ")[2]
    is_run = step.startswith(steps.RUN)
    made_up = [one for one in theme.messages if _has(one.then, step) and (is_run or not _has(one.before, step))]
    if conversations(made_up) < CONVERSATIONS or not (_can_be_required(step, messages) and themes.is_asked_for(theme)):
        return None
    moment = next((one for one in _MOMENTS if _precedes(one, theme.messages)), "")
    entry = {**_when(moment, step), "requires": [name if is_run else {"changed": themes.files_asked_for(theme)}]}
    if is_run or moment != steps.PULL_REQUEST:
        entry["paths"] = _edited(messages, step)
    title = f"{_order(step, name)} before you {_MOMENTS.get(moment, 'finish')}"
    try:
        given = fields.checked({"category": "workflow", "enforce": "remind", "match": [entry], "source": "request"})
    except BadInput:  # a file's name that is no glob
        return None
    return Rule(slugify(title), title, _BODY, given)


def _can_be_required(step: str, messages: list[Message]) -> bool:
    """Whether a step makes sense as a requirement.

    Not a source file, the folder in which most work is done, or the agent's own instructions.
    """
    if not step.startswith(steps.EDIT):
        return step.startswith(steps.RUN) and step not in ("run rm", "run mv")
    worked = [one.before for one in messages if any(map(themes.is_code, one.before))]
    is_usual = step.endswith("/**") and sum(_has(before, step) for before in worked) > len(worked) / 2
    return not (is_usual or themes.is_code(step) or is_instruction_file(Path(step.removeprefix(steps.EDIT))))


def _has(done: list[str], kind: str) -> bool:
    return any(kind in steps.kinds_of(step) for step in done)


def _precedes(moment: str, messages: list[Message]) -> bool:
    """Whether most requests came after this moment, so that a reminder then would have spared it."""
    return sum(moment in one.before for one in messages) >= len(messages) * 2 / 3


def _when(moment: str, step: str) -> dict[str, Any]:
    if moment == steps.COMMIT and step.startswith(steps.EDIT):
        return {"when": "commit"}
    return {"command": moment.removeprefix(steps.RUN)} if moment else {"when": "finish"}


def _edited(messages: list[Message], step: str) -> list[str]:
    """Returns globs for the types of file that the agent mostly changes: source files, if there are any."""
    edits = (
        {one for one in message.before if one.startswith(steps.EDIT) and not _has([one], step)} for message in messages
    )
    suffixes = Counter(suffix for found in edits for suffix in sorted({posixpath.splitext(one)[1] for one in found}))
    usual = [
        suffix for suffix, count in suffixes.most_common() if suffix[1:].isalnum() and count >= suffixes.total() / 20
    ]
    code = [suffix for suffix in usual if themes.is_code(suffix)]
    return [f"*{suffix}" for suffix in sorted((code or usual)[:_MAX_SUFFIXES])]


def _order(step: str, name: str) -> str:
    if step.startswith(steps.RUN):
        return f"Run `{name}`"
    if name.endswith("/**"):
        return f"Add or update a file in `{name.strip('/*')}/`"
    return f"Add or update tests (`{name}`)" if "*" in name else f"Update `{name}`"
