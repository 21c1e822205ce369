"""Compares a replay with the evidence: how often the person asked, and how often the rule would have come first."""

from dataclasses import dataclass
from typing import Any

from hardwon.model.item import count_conversations
from hardwon.model.strings import plural


@dataclass
class Cited:
    """Of `total` pieces of evidence from conversations, the rule would have spoken up before `preceded`.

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

    @classmethod
    def of(cls, evidence: list[dict[str, Any]], first_hits: dict[str, str], replayed: int) -> "Cited":
        """`first_hits` has, by conversation, the time at which the rule would first have spoken up."""
        pieces = [piece for piece in evidence if piece.get("conversation")]
        met = [piece for piece in pieces if piece["conversation"] in first_hits]
        preceded = [piece for piece in met if first_hits[piece["conversation"]] <= piece.get("at", "")]
        asked, first, both = map(count_conversations, (pieces, preceded, met))
        is_failure = bool(pieces) and all("error" in piece for piece in pieces)
        return cls(len(pieces), len(preceded), replayed, len(first_hits), asked, first, both, is_failure)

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
        if not self.asked:
            return ""
        opening = "This failed" if self.is_failure else "You asked for this"
        asked = f"{opening} in {self.asked:,} of {plural(max(self.asked, self.replayed), 'conversation')}."
        spoken = f"It would have spoken up first in {self.first:,} of those, and in {plural(self.unasked, 'other')}."
        return asked if is_advice else f"{asked} {spoken}"
