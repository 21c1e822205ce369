"""Defines an event: a record of something that happened, from which all statistics are derived."""

from __future__ import annotations

from hardwon.base import clock
from hardwon.base.record import Record
from hardwon.base.strings import checksum

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# What people and agents report, or the hook captures.
DESPITE_RULE = ("warning", "violation")  # the mistake was made although its rule existed
RECORDED = ("mistake", "success", "debug_session", "feedback", "discovery", "correction", "failure")
MISTAKES = ("mistake", "correction")
# What happens to a rule, lesson or brain, which is the event's `target`:
#   rule_loaded, brain_loaded   its text reached an agent
#   stopped, warning            it denied or asked about a call; it let one run with a warning
#   override                    the person let a call through
#   violation                   broken again after a warning, or a later mistake links to it
#   precedent                   the mistake that it covers, made before it existed
#   wrong                       a person marked a firing as wrong
#   validated                   confirmed, said again, or linked to a success
#   lesson_seen, lesson_applied
FIRINGS = ("stopped", "warning", "violation", "override")
USES = ("rule_loaded", *FIRINGS)
REPEATS = ("precedent", "warning", "violation")  # the known mistake was really made


class Event(Record):
    """Records something that happened.

    An event whose `key` is known is not stored again. One event can stand for `count` identical ones.
    """

    def __init__(
        self,
        type: str,
        *,
        at: str = "",
        category: str = "",
        tags: list[str] | None = None,
        problem: str = "",
        solution: str = "",
        sentiment: str = "",
        target: str = "",
        feature: str = "",
        agent: str = "",
        conversation: str = "",
        source: str = "",
        count: int = 1,
        tokens: int = 0,
        data: dict[str, Any] | None = None,
        key: str = "",
        id: int = 0,
    ) -> None:
        self.id = id
        self.type = type
        self.at = at or clock.iso_timestamp()
        self.category = category
        self.tags = tags or []
        self.problem = problem
        self.solution = solution
        self.sentiment = sentiment
        self.target = target
        self.feature = feature
        self.agent = agent
        self.conversation = conversation
        self.source = source
        self.count = count
        self.tokens = tokens
        self.data = data or {}
        self.key = key

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "key"}


def message_dedup_key(conversation: str, text: str) -> str:
    """Returns the key that keeps a typed message from being stored twice as an event."""
    return f"message {checksum(conversation, text.split())}"
