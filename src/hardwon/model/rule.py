"""A rule. docs/rules.md gives the meaning of each field; `rules.fields` reads and checks them."""

from __future__ import annotations

from hardwon.model.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

TYPES = ("MUST", "NEVER", "CHECK", "PREFER")
ENFORCEMENTS = ("deny", "ask", "remind", "warn")  # strongest first
MATCHERS = ("command", "line", "paths", "content", "requires")
LIMITS = ("unless", "new", "branches")
MATCHING = (*MATCHERS, *LIMITS, "examples", "enforce")  # all that goes with a matcher
# In the order of a written file. Values are never changed in place, so the lists can be shared.
DEFAULTS: dict[str, Any] = {
    "type": "MUST",
    "category": "",
    "tags": [],
    "agents": [],
    "priority": 0,
    "load": "relevant",
    "triggers": [],
    "scope": [],
    "enforce": "warn",
    "command": [],
    "unless": [],
    "line": [],
    "paths": [],
    "new": False,
    "content": [],
    "branches": [],
    "requires": [],
    "examples": {},
    "created": "",
    "confidence": 0.9,
    "source": "",
}


class Rule(Record):
    """`fields` is the checked front matter, unknown keys included; each known one is also an attribute."""

    type: str
    category: str
    tags: list[str]
    agents: list[str]
    priority: int
    load: str
    triggers: list[str]
    scope: list[str]
    enforce: str
    command: list[str]
    unless: list[str]
    line: list[str]
    paths: list[str]
    new: bool
    content: list[str]
    branches: list[str]
    requires: list[str]
    examples: dict[str, list[str | dict[str, str]]]  # "match" and "pass": a shell line, or {path, content}
    created: str
    confidence: float
    source: str

    def __init__(self, slug: str, title: str, body: str = "", fields: dict[str, Any] | None = None) -> None:
        self.slug = slug
        self.title = title
        self.body = body
        self.fields = fields or {}
        vars(self).update({name: self.fields.get(name, default) for name, default in DEFAULTS.items()})

    @property
    def is_advice(self) -> bool:
        return not any(self.fields.get(name) for name in MATCHERS)

    @property
    def text(self) -> str:
        """The whole rule, as an agent reads it."""
        head = f"{self.type}: {self.title} (rule:{self.slug})"
        return f"{head}\n{self.body}" if self.body else head

    def applies_to(self, *agents: str) -> bool:
        """Whether the rule is for an agent that goes by any of these names."""
        return not self.agents or "all" in self.agents or any(name.lower() in self.agents for name in agents)

    def with_fields(self, **changes: Any) -> Rule:
        return Rule(self.slug, self.title, self.body, {**self.fields, **changes})
