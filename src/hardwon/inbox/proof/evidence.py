"""Tries a draft on its evidence: the turns, review comments and failed calls that it cites."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from hardwon.base.field_table import SEARCHES
from hardwon.base.rule import Rule
from hardwon.base.strings import one_line, plural
from hardwon.guard import examples
from hardwon.guard.examples import Example
from hardwon.inbox.proof.backtests import describe_call
from hardwon.inbox.proof.replay import Outcome, replay
from hardwon.store import calls, items
from hardwon.store.calls import RecordedCall
from hardwon.store.database import Store
from hardwon.store.items import Evidence, Item, count_conversations, count_pull_requests

_MAX_EXAMPLE = 300  # characters


@dataclass
class EvidenceCounts:
    """Counts how much of its evidence a draft would have caught.

    Of `total` pieces of evidence, the rule would have fired before `preceded`. The other counts are of conversations:
    all that were `replayed`, those in which it `matched`, those that the evidence is from (`asked`), and those of them
    in which it fired `first`, or at all (`both`).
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
    def from_evidence(
        cls, evidence: list[Evidence], first_hits: dict[str, str], replayed: int, on_lines: int
    ) -> "EvidenceCounts":
        """Counts a draft's pieces of evidence, their conversations, and how many the rule would have caught.

        `first_hits` maps each conversation to the time at which the rule would first have fired in it.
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
    def unasked_conversations(self) -> int:
        """Returns the number of conversations in which the rule would have fired although nobody asked for it."""
        return self.matched - self.both

    def as_json(self) -> dict[str, Any]:
        return {
            "cited": {"total": self.total, "preceded": self.preceded},
            "conversations": {
                "total": self.replayed,
                "matched": self.matched,
                "asked": self.asked,
                "unasked": self.unasked_conversations,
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
        others = plural(self.unasked_conversations, "other")
        spoken = f"It would have spoken up first in {self.first:,} of those, and in {others}."
        return asked if is_advice else f"{asked} {spoken}"


def matched_comments(rule: Rule, evidence: Sequence[Evidence]) -> list[Evidence]:
    """Returns the review comments whose commented code the rule would have matched."""
    return [
        piece
        for piece in evidence
        if "url" in piece and examples.entries_matching(rule, _example_from_commented_lines(piece))
    ]


def problems_with_cited_comments(rule: Rule, evidence: Sequence[Evidence]) -> list[str]:
    cited = [piece for piece in evidence if piece.get("lines")]
    is_about_code = rule.entries and all(one.tests_files and SEARCHES & one.fields.keys() for one in rule.entries)
    if not (cited and is_about_code):
        return []
    if not (found := matched_comments(rule, cited)):
        sample = f"`{one_line(cited[-1]['lines'], 120)}` in {cited[-1]['path']}"
        return [f"it matches none of the lines commented on, such as {sample}"]
    if all(
        piece["suggestion"] is not None and examples.entries_matching(rule, _example_from_suggestion(piece))
        for piece in found
    ):
        return [f"it also matches what the reviewer suggested: `{one_line(found[-1]['suggestion'] or '', 120)}`"]
    return []


def with_comment_examples(rule: Rule, evidence: Sequence[Evidence]) -> Rule:
    """Adds a review comment's code to a rule as a `match` example, and its suggested fix as a `pass` example."""
    short = [one for one in evidence if (fix := one.get("suggestion")) and len(one["lines"] + fix) <= _MAX_EXAMPLE]
    for piece in reversed(matched_comments(rule, short)):
        if not examples.entries_matching(rule, _example_from_suggestion(piece)):
            new = {"match": _example_from_commented_lines(piece), "pass": _example_from_suggestion(piece)}
            listed = {side: [one for one in rule.examples.get(side, []) if one != case] for side, case in new.items()}
            return rule.with_fields(examples={side: [*listed[side], case] for side, case in new.items()})
    return rule


def _example_from_commented_lines(piece: Evidence) -> Example:
    sides = {"before": piece["lines"], "content": ""} if piece["removed"] else {"content": piece["lines"]}
    return {"path": piece["path"], **sides}


def _example_from_suggestion(piece: Evidence) -> Example:
    return {"path": piece["path"], "content": piece["suggestion"]}


def problems_with_cited_calls(store: Store, item: Item, rules: Sequence[Rule]) -> list[list[str]]:
    """Returns, for each rule drafted from an item, the ways in which it gets the item's recorded calls wrong.

    A call that cannot be judged does not count against a rule.
    """
    recorded, found = replay_item_calls(store, item, rules)
    if item.kind == "complaint":
        return [
            [
                f"it still stops `{describe_call(past)}`, which the person says is fine"
                for at, past, is_unknown in found
                if at == place and not is_unknown and rule.enforce in ("deny", "ask")
            ]
            for place, rule in enumerate(rules)
        ]
    # A message can state several rules, so it is enough that one draft matches. What is judged at the end of a turn
    # is no single call's fault.
    if found or not recorded or any(_watches_finish_or_reply(rule) for rule in rules):
        return [[] for _ in rules]
    listed = ", ".join(f"`{one_line(describe_call(past), 80)}`" for past in recorded[:3])
    problem = f"it matches none of the calls that item {item.id} corrects, such as {listed}"
    return [([problem] if not rule.is_advice else []) for rule in rules]


def replay_item_calls(store: Store, item: Item, rules: Sequence[Rule]) -> tuple[list[RecordedCall], list[Outcome]]:
    """Replays an item's calls in their conversations. Returns the calls, and where the rules fire on them."""
    if not (recorded := items.cited_calls(store, item)):
        return [], []
    played = replay(store, rules, calls.of_conversation(store, item.conversation))
    return recorded, [outcome for outcome in played if outcome[1].id in item.calls]


def _watches_finish_or_reply(rule: Rule) -> bool:
    return any(entry.kinds in (("finish",), ("reply",)) for entry in rule.entries)
