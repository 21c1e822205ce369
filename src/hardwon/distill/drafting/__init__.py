"""A rule from plain words."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from hardwon.model.action import Action
from hardwon.model.names import slugify
from hardwon.model.rule import Rule


def rule_type(text: str) -> str:
    """MUST, NEVER, CHECK or PREFER, by the wording."""
    kinds = {"NEVER": r"never|don't|do not|stop|avoid", "PREFER": "prefer", "CHECK": "check|verify"}
    return next((kind for kind, cue in kinds.items() if re.search(rf"(?i)\b({cue})\b", text)), "MUST")


def draft(sentence: str, recent: Sequence[Action] = ()) -> Rule:
    """The rule that a sentence states."""
    title = " ".join(sentence.split()).rstrip(".")
    fields: dict[str, Any] = {"type": rule_type(title)}
    ban = r"(?i)\b(?:never|don't|do not|not|instead of) (?:use |run )?(?:`([\w -]+)`|(npm|yarn|pip)\b)"
    if found := re.search(ban, title):
        fields |= {"category": "tooling", "enforce": "deny", "command": [found[1] or found[2]]}
    return Rule(slugify(title), title, "", fields)
