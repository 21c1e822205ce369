"""Implements `unless_asked`: lifts an entry when the person asks for the action in these words."""

from __future__ import annotations

from hardwon.guard.matchers import values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from hardwon.guard.effects.target import Target
    from hardwon.guard.matchers.contract import Prefilters


def parse_value(value: Any) -> list[str]:
    if isinstance(value, bool):
        raise ValueError("expected the words that the person would use, such as `unless_asked: commit`")
    return values.parse_comma_list(value)


def prefilters(phrases: list[str]) -> Prefilters:
    from hardwon.base.text.word_lists import fold_text

    return {"asked": [[[max(fold_text(phrase).replace("'", " ").split() or [""], key=len)]] for phrase in phrases]}


def matches_target(phrases: list[str], target: Target) -> bool:
    """Records on the target whether the person asked for the action, and returns True.

    The match is then let through, and counted as an override.
    """
    target.is_asked_for = target.call.history.was_asked_for(target, phrases)
    return True


def describe(phrases: list[str]) -> str:
    return f"unless the person asks to {values.join_with_or(phrases)}"
