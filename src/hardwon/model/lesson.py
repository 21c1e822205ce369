"""A lesson: something learned that is not yet a rule."""

from dataclasses import dataclass, field
from typing import Any

LESSON_TYPES = ("process", "quality", "domain", "preference")


@dataclass
class Lesson:
    """`status` is "active", "promoted" (to `rule`), "archived" or "merged". `draft` holds rule fields.

    `seen` and `applied` are derived from events. A lesson whose `source` is "failure" comes from tool output.
    """

    title: str
    type: str = "process"
    category: str = ""
    evidence: str = ""
    tags: list[str] = field(default_factory=list)
    feature: str = ""
    draft: dict[str, Any] = field(default_factory=dict)
    confidence: float = 0.9
    source: str = ""
    status: str = "active"
    rule: str = ""
    created_at: str = ""
    id: str = ""
    seen: int = 0
    applied: int = 0

    @property
    def target(self) -> str:
        return f"lesson:{self.id}"
