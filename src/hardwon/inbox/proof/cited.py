"""Compares a replay with the evidence: how often the person asked, and how often the rule would have come first."""

from dataclasses import dataclass
from typing import Any

from hardwon.model.item import count_conversations, count_pull_requests
from hardwon.model.strings import plural


@dataclass
class Cited:
    """Of `total` pieces of evidence from conversations and reviews, the rule would have spoken up before `preceded`.

    The other counts are of conversations: all that were `replayed`, those in which it `matched`, those that the
    evidence is from (`asked`), and those of them in which it came `first`, or matched at all (`both`).
    """

    total: int = 0
    preceded: int = 0
    replayed: int = 0
    matched: int = 0
    asked: int = 0
    first: int = 0
    both: int = 0
    is_failure: bool = False
    pull_requests: int = 0  # that its review comments are from
    on_lines: int = 0  # the comments whose lines it matches

    @classmethod
    def of(cls, evidence: list[dict[str, Any]], first_hits: dict[str, str], replayed: int, on_lines: int) -> "Cited":
        """Sums up a draft's evidence.

        `first_hits` has, by conversation, the time at which the rule would first have spoken up.
        """
        pieces = [piece for piece in evidence if piece.get("conversation")]
        met = [piece for piece in pieces if piece["conversation"] in first_hits]
        preceded = [piece for piece in met if first_hits[piece["conversation"]] <= piece.get("at", "")]
        asked, first, both = map(count_conversations, (pieces, preceded, met))
        is_failure = bool(pieces) and all("error" in piece for piece in pieces)
        total, pulls = len(pieces) + sum("url" in piece for piece in evidence), count_pull_requests(evidence)
        counts = total, len(preceded) + on_lines, replayed, len(first_hits), asked, first, both
        return cls(*counts, is_failure, pulls, on_lines)

    @property
    def unasked(self) -> int:
        """The conversations in which it would have spoken up although nobody asked."""
        return self.matched - self.both

    def as_json(self) -> dict[str, Any]:
        return {
            "cited": {"total": self.total, "preceded": self.preceded},
            "conversations": {
                "total": self.replayed,
                "matched": self.matched,
                "asked": self.asked,
                "unasked": self.unasked,
            },
        }

    def in_words(self, is_advice: bool) -> str:
        if self.pull_requests and not self.asked:
            matches = f" It matches the lines of {self.on_lines:,} of those {plural(self.total, 'comment')}."
            asked = f"Reviewers asked for this in {plural(self.pull_requests, 'pull request')}."
            return asked if is_advice else asked + matches
        if not self.asked:
            return ""
        opening = "This failed" if self.is_failure else "You asked for this"
        asked = f"{opening} in {self.asked:,} of {plural(max(self.asked, self.replayed), 'conversation')}."
        spoken = f"It would have spoken up first in {self.first:,} of those, and in {plural(self.unasked, 'other')}."
        return asked if is_advice else f"{asked} {spoken}"
