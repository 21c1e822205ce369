"""A rule. `field_table` gives the meaning of each field; `rules.fields` reads and checks them."""

from __future__ import annotations

from hardwon.model.entry import Entry
from hardwon.model.field_table import ENFORCEMENTS, ENTRY_FIELDS, RULE_FIELDS, TYPES
from hardwon.model.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = ["DEFAULTS", "ENFORCEMENTS", "LIMITS", "MATCHERS", "MATCHING", "SHORT_FORM", "TYPES", "Rule"]

SHORT_FORM = tuple(name for name in RULE_FIELDS if name in ENTRY_FIELDS)
LIMITS = ("unless", "new", "branches")  # alone, these match nothing
MATCHERS = (*(name for name in SHORT_FORM if name not in LIMITS), "match")
MATCHING = (*MATCHERS, *LIMITS, "examples", "enforce")  # all that goes with a matcher
_BAN_OPENINGS = ("never ", "no ", "do not ", "don't ", "don’t ")
# Values are never changed in place, so the lists can be shared.
DEFAULTS: dict[str, Any] = {name: field.default for name, field in RULE_FIELDS.items()}


class Rule(Record):
    """`fields` is the checked front matter, unknown keys included; each known one is also an attribute."""

    __slots__ = ("_entries",)  # a slot, so that it takes no part in equality
    _entries: list[Entry] | None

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
    match: list[dict[str, Any]]
    examples: dict[str, list[str | dict[str, Any]]]  # "match" and "pass"
    created: str
    confidence: float
    source: str
    quote: str

    def __init__(self, slug: str, title: str, body: str = "", fields: dict[str, Any] | None = None) -> None:
        self.slug = slug
        self.title = title
        self.body = body
        self.fields = fields or {}
        vars(self).update(DEFAULTS, **{name: value for name, value in self.fields.items() if name in DEFAULTS})
        if not (isinstance(self.match, list) and all(isinstance(one, dict) for one in self.match)):
            self.match = []  # a user's note
        self._entries = None

    @property
    def entries(self) -> list[Entry]:
        """What it watches, in either form. An entry with a field of a later version is left out."""
        if self._entries is None:
            written = self.match or [self._short_form()]
            self._entries = [Entry(one) for one in written if one and one.keys() <= ENTRY_FIELDS.keys()]
        return self._entries

    def values(self, name: str) -> list[Any]:
        """Those of a list field, from all entries."""
        return [value for entry in self.entries for value in entry.values(name)]

    @property
    def is_advice(self) -> bool:
        return not self.entries

    @property
    def text(self) -> str:
        """The whole rule, as an agent reads it."""
        head = f"{self.label}{self.title} (rule:{self.slug}){self.ban_note}"
        return f"{head}\n{self.body}" if self.body else head

    @property
    def title_line(self) -> str:
        """The rule in a list of titles."""
        scope = f" [in {', '.join(self.scope[:3])}{', …' * (len(self.scope) > 3)}]" if self.scope else ""
        return f"- {self.title}{self.ban_note}{scope}"

    @property
    def label(self) -> str:
        """The type, to put before the title. A ban may be titled "Use pnpm", which NEVER would turn round."""
        return f"{self.type}: " if self.type != "NEVER" or self.title.lower().startswith(_BAN_OPENINGS) else ""

    @property
    def ban_note(self) -> str:
        """What follows the title of a ban that has no label, since the title may only name what is banned."""
        if self.label:
            return ""
        if self.is_advice:
            return " [a prohibition]"
        is_plain = all(entry.fields.keys() == {"command"} for entry in self.entries)
        return f" [forbids `{'`, `'.join(self.values('command')[:3])}`]" if is_plain else ""

    def applies_to(self, *agents: str) -> bool:
        """Whether the rule is for an agent that goes by any of these names."""
        return not self.agents or "all" in self.agents or any(name.lower() in self.agents for name in agents)

    def with_fields(self, **changes: Any) -> Rule:
        return Rule(self.slug, self.title, self.body, {**self.fields, **changes})

    def _short_form(self) -> dict[str, Any]:
        entry = {name: self.fields[name] for name in SHORT_FORM if self.fields.get(name)}
        if all(name in LIMITS for name in entry):
            return {}
        return {"when": ["finish"], **entry} if self.requires and not (self.command or self.line) else entry
