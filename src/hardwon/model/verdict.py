"""What the guard makes of an action."""

from __future__ import annotations

from hardwon.model.record import Record
from hardwon.model.rule import ENFORCEMENTS, Rule


class Match(Record):
    """`enforce` is the rule's own, or weaker where the guard is unsure. `path` is the file, for an edit."""

    def __init__(self, rule: Rule, enforce: str, note: str = "", path: str = "") -> None:
        self.rule = rule
        self.enforce = enforce
        self.note = note
        self.path = path

    @property
    def text(self) -> str:
        return f"{self.rule.text}\n{self.note}" if self.note else self.rule.text

    def as_json(self) -> dict[str, str]:
        rule = self.rule
        return {"rule": rule.slug, "enforce": self.enforce, "title": rule.title, "note": self.note, "path": self.path}


class Verdict(Record):
    """`question` is a reason to ask the person that comes from no rule, such as a change to the rules themselves."""

    def __init__(self, matches: list[Match], question: str = "") -> None:
        self.matches = sorted(matches, key=lambda match: (ENFORCEMENTS.index(match.enforce), -match.rule.priority))
        self.question = question

    @property
    def decision(self) -> str:
        levels = {match.enforce for match in self.matches} | ({"ask"} if self.question else set())
        return next((level for level in ENFORCEMENTS if level in levels), "none")

    def as_json(self) -> dict[str, object]:
        return {"decision": self.decision, "matches": [m.as_json() for m in self.matches], "question": self.question}
