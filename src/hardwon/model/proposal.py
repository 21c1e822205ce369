"""A proposal: a rule, or a change to one, that waits for a person."""

from dataclasses import dataclass, field
from typing import Any

from hardwon.model.rule import Rule


@dataclass
class Proposal:
    """`origin` is "correction", "instructions", "log", "lesson", "starter", "teach", "import" or "ignored".

    `key` is what makes it the same proposal again, so that a rejected one stays rejected. `target` is the lesson that
    it promotes, or the rule that it would rewrite. Each piece of `evidence` has `text`, and may have `at`,
    `conversation`, `event` and `source`. `status` is "latent" (not shown yet), "pending", "accepted" or "rejected".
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
