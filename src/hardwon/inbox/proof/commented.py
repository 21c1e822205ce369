"""Tries a draft on the lines that its review comments are about."""

from collections.abc import Sequence
from typing import Any

from hardwon.guard import examples
from hardwon.guard.examples import Example
from hardwon.model.rule import Rule
from hardwon.model.strings import one_line

_OF_CODE = {"content", "code"}
_MAX_EXAMPLE = 300  # characters
Piece = dict[str, Any]


def matched(rule: Rule, evidence: Sequence[Piece]) -> list[Piece]:
    """Returns the comments on whose lines the rule would have spoken up."""
    return [piece for piece in evidence if "url" in piece and examples.entries_matching(rule, _commented(piece))]


def problems(rule: Rule, evidence: Sequence[Piece]) -> list[str]:
    cited = [piece for piece in evidence if piece.get("lines")]
    is_about_code = rule.entries and all(one.tests_files and _OF_CODE & one.fields.keys() for one in rule.entries)
    if not (cited and is_about_code):
        return []
    if not (found := matched(rule, cited)):
        sample = f"`{one_line(cited[-1]['lines'], 120)}` in {cited[-1]['path']}"
        return [f"it matches none of the lines commented on, such as {sample}"]
    if all(piece["suggestion"] is not None and examples.entries_matching(rule, _suggested(piece)) for piece in found):
        return [f"it also matches what the reviewer suggested: `{one_line(found[-1]['suggestion'], 120)}`"]
    return []


def with_examples(rule: Rule, evidence: Sequence[Piece]) -> Rule:
    """Adds the lines of a comment as a `match` example, and its suggestion as a `pass` example."""
    short = [one for one in evidence if one.get("suggestion") and len(one["lines"] + one["suggestion"]) <= _MAX_EXAMPLE]
    for piece in reversed(matched(rule, short)):
        if not examples.entries_matching(rule, _suggested(piece)):
            new = {"match": _commented(piece), "pass": _suggested(piece)}
            listed = {side: [one for one in rule.examples.get(side, []) if one != case] for side, case in new.items()}
            return rule.with_fields(examples={side: [*listed[side], case] for side, case in new.items()})
    return rule


def _commented(piece: Piece) -> Example:
    sides = {"before": piece["lines"], "content": ""} if piece["removed"] else {"content": piece["lines"]}
    return {"path": piece["path"], **sides}


def _suggested(piece: Piece) -> Example:
    return {"path": piece["path"], "content": piece["suggestion"]}
