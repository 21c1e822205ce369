"""A proposal: a rule, or a change to one, that waits for a person."""

from dataclasses import dataclass, field
from typing import Any

from hardwon.model.amendment import Amendment
from hardwon.model.rule import Rule


@dataclass
class Proposal:
    """`origin` is one of: correction, request, failure, instructions, log, lesson, starter, teach, import, ignored,
    agent, model.

    `key` identifies the same proposal when it is made again, so that a rejected one stays rejected. `target` is the
    lesson that it promotes, or the rule that it amends; then `amendment` holds what it changes. Each piece of
    `evidence` has `text`, and may have `at`, `conversation`, `source`, and the `event`, `message` or `call` that it
    quotes. `status` is "latent" (not shown), "pending", "accepted" or "rejected". A `personal` one
    becomes a rule for all of the user's projects.
    """

    rule: Rule
    origin: str
    key: str
    evidence: list[dict[str, Any]] = field(default_factory=list)
    target: str = ""
    note: str = ""
    status: str = "pending"
    created_at: str = ""
    id: int = 0
    amendment: Amendment | None = None
    personal: bool = False
    decided_at: str = ""

    @property
    def amends(self) -> str:
        """The slug of the rule that it changes, or empty."""
        return self.target.removeprefix("rule:") if self.target.startswith("rule:") else ""

    @property
    def is_open(self) -> bool:
        return self.status in ("pending", "latent")

    def rule_over(self, in_force: Rule | None) -> Rule:
        """Returns what accepting gives, when `in_force` is the rule that it amends as that is now."""
        if in_force is None:
            return self.rule
        amendment = Amendment.adding(self.rule) if self.amendment is None else self.amendment
        return amendment.applied_to(in_force)
