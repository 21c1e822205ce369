"""Defines the guard's verdict on a call, and the matches in it."""

from __future__ import annotations

from hardwon.base.record import Record
from hardwon.base.rule import ENFORCEMENTS, Rule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Undecidable(Exception):
    """Raised when a test cannot be decided from what is known.

    With a `question`, the person is asked. With a `limit`, they are told which limit was exceeded.
    """

    def __init__(self, question: str = "", limit: str = "") -> None:
        self.question = question
        self.limit = limit


class Match(Record):
    """Records that a call breaks one rule.

    `enforce` is the rule's level, or a weaker one if the guard is unsure. `path` is the file concerned, if any, and
    `line` the line in its new text, or 0. `entry` is the index of the entry that matched, and `kind` what it tested.
    `root` is the root of the rule's workspace. `acts` identify the stopped actions; see `guard.permission`.
    """

    entry = 0
    kind = ""
    line = 0
    place: int | None = None  # of the command in its line
    root = ""
    acts: tuple[str, ...] = ()
    changed_at = 0  # for a change that was found afterwards: when the last call began that changed the file
    fault: Exception | None = None  # that kept the rule from being judged

    def __init__(self, rule: Rule, enforce: str, note: str = "", path: str = "") -> None:
        self.rule = rule
        self.enforce = enforce
        self.note = note
        self.path = path

    @property
    def text(self) -> str:
        return f"{self.rule.text}\n{self.note}" if self.note else self.rule.text

    def as_json(self) -> dict[str, Any]:
        rule = self.rule
        facts = {"rule": rule.slug, "enforce": self.enforce, "title": rule.title, "note": self.note, "path": self.path}
        return facts | {"line": self.line}


class Verdict(Record):
    """The outcome of judging a call.

    `question` is a reason to ask the person that comes from no rule, such as a change to the rules themselves.

    These take no part in the decision: `asked` would match had the person not asked for it, `unknown` could not be
    decided (one with a `note` met a limit or a fault), and `overruled` are personal rules against the project's.
    `notices` are of a commit: they would match if its files were edited by hand.
    """

    is_own_command = False  # the question is about a `hardwon` command that only a person may run
    lifts_rules = False  # the question is about a change to the rules

    def __init__(self, matches: list[Match], question: str = "") -> None:
        self.matches = sorted(matches, key=lambda match: (ENFORCEMENTS.index(match.enforce), -match.rule.priority))
        self.question = question
        self.asked: list[Match] = []
        self.unknown: list[Match] = []
        self.overruled: list[Match] = []
        self.notices: list[Match] = []

    @property
    def decision(self) -> str:
        levels = {match.enforce for match in self.matches} | ({"ask"} if self.question else set())
        return next((level for level in ENFORCEMENTS if level in levels), "none")

    @property
    def unchecked_rule_matches(self) -> list[Match]:
        return [match for match in self.unknown if match.note]

    def with_matches(self, matches: list[Match]) -> Verdict:
        changed = Verdict(matches, self.question)
        changed.asked, changed.unknown, changed.overruled = self.asked[:], self.unknown[:], self.overruled[:]
        changed.is_own_command, changed.lifts_rules = self.is_own_command, self.lifts_rules
        changed.notices = self.notices
        return changed

    def merged_with(self, other: Verdict) -> Verdict:
        """Combines this with another workspace's verdict on the same call. A rule that both have counts once."""
        added = [
            one for one in other.matches if all(one.rule != own.rule or one.root == own.root for own in self.matches)
        ]
        both = self.with_matches(self.matches + added)
        both.question = self.question or other.question
        both.is_own_command = self.is_own_command if self.question else other.is_own_command
        both.lifts_rules = self.lifts_rules or other.lifts_rules
        both.asked += [match for match in other.asked if all(match.rule != own.rule for own in self.asked)]
        both.unknown += other.unknown
        both.overruled += other.overruled
        return both

    def as_json(self) -> dict[str, object]:
        facts = {"decision": self.decision, "matches": [m.as_json() for m in self.matches], "question": self.question}
        facts["unjudged"] = [match.as_json() for match in self.unchecked_rule_matches]
        facts["notices"] = [match.as_json() for match in self.notices]
        return facts | {"overruled": [match.as_json() for match in self.overruled]}
