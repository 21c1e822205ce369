"""Defines `Rule`, its match entries, and how a rule's confidence decays over time.

`field_table` gives the meaning of each field; `rules.fields` reads and checks them.
"""

from __future__ import annotations

from hardwon.base import clock
from hardwon.base.field_table import (
    ENFORCEMENTS,
    ENTRY_FIELDS,
    FILE_TESTS,
    LIMITING,
    LIVE_ONLY,
    RULE_FIELDS,
    TYPES,
    WRITES,
)
from hardwon.base.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


__all__ = ["DEFAULTS", "ENFORCEMENTS", "LIMITS", "MATCHERS", "MATCHING", "SHORT_FORM", "TYPES", "Rule"]
SHORT_FORM = tuple(name for name in RULE_FIELDS if name in ENTRY_FIELDS)
LIMITS = tuple(name for name in SHORT_FORM if name in LIMITING)  # alone, these match nothing
MATCHERS = (*(name for name in SHORT_FORM if name not in LIMITS), "match")
MATCHING = (*MATCHERS, *LIMITS, "examples", "enforce")  # all that goes with a matcher
_BAN_OPENINGS = ("never ", "no ", "do not ", "don't ", "don’t ")
# Values are never changed in place, so the lists can be shared.
DEFAULTS: dict[str, Any] = {name: field.default for name, field in RULE_FIELDS.items()}
FLOOR = 0.3
STALE_BELOW = 0.5
_E = 2.718281828459045  # the hook would load `math` for this alone


class Rule(Record):
    """A rule, as read from its file.

    `fields` is the checked front matter, unknown keys included; each known one is also an attribute.
    """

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
        """Returns the rule's match entries, skipping any that uses a field unknown to this version."""
        if self._entries is None:
            written = self.match or [self._short_form_entry()]
            self._entries = [Entry(one) for one in written if one and one.keys() <= ENTRY_FIELDS.keys()]
        return self._entries

    def values(self, name: str) -> list[Any]:
        """Returns the values of a list field, from all entries."""
        return [value for entry in self.entries for value in entry.values(name)]

    @property
    def is_advice(self) -> bool:
        return not self.entries

    @property
    def text(self) -> str:
        """Returns the rule's title and body, formatted for showing to an agent."""
        head = f"{self.type_prefix}{self.title} (rule:{self.slug}){self.prohibition_suffix}"
        return f"{head}\n{self.body}" if self.body else head

    @property
    def title_line(self) -> str:
        """Formats the rule as one list item: its title and the paths that it applies to."""
        scope = f" [in {', '.join(self.scope[:3])}{', …' if len(self.scope) > 3 else ''}]" if self.scope else ""
        return f"- {self.title}{self.prohibition_suffix}{scope}"

    @property
    def type_prefix(self) -> str:
        """Returns the prefix for the title, such as "MUST: ".

        It is empty where the prefix would reverse the meaning, as in "NEVER: Use pnpm".
        """
        return f"{self.type}: " if self.type != "NEVER" or self.title.lower().startswith(_BAN_OPENINGS) else ""

    @property
    def prohibition_suffix(self) -> str:
        """Returns the note that marks a rule as a ban when its title does not say so."""
        if self.type_prefix:
            return ""
        if self.is_advice:
            return " [a prohibition]"
        is_plain = all(entry.fields.keys() == {"command"} for entry in self.entries)
        return f" [forbids `{'`, `'.join(self.values('command')[:3])}`]" if is_plain else ""

    def applies_to_agents(self, *agents: str) -> bool:
        """Returns whether the rule's `agents` field allows any of the given agent names."""
        return not self.agents or "all" in self.agents or any(name.lower() in self.agents for name in agents)

    def with_fields(self, **changes: Any) -> Rule:
        return Rule(self.slug, self.title, self.body, {**self.fields, **changes})

    def _short_form_entry(self) -> dict[str, Any]:
        entry = {name: self.fields[name] for name in SHORT_FORM if self.fields.get(name)}
        if all(name in LIMITS for name in entry):
            return {}
        return {"when": ["finish"], **entry} if self.requires and not (self.command or self.line) else entry


class Entry(Record):
    """One alternative of a rule's `match`: a set of conditions that must all hold.

    `fields` have been validated. `kinds` lists the kinds of act that it tests; only file writes and reads can be
    combined.
    """

    def __init__(self, fields: dict[str, Any]) -> None:
        self.fields = fields
        self.kinds: tuple[str, ...] = WRITES
        if "when" in fields:
            self.kinds = tuple(fields["when"])
        elif "tool" in fields:
            self.kinds = ("tool",)
        elif "command" in fields or "line" in fields:
            self.kinds = ("command",)
        # Beside a command and `requires`, `paths` only says which edits count.
        limits_edits = self.kinds == ("command",) and "requires" in fields
        tests = [name for name in fields if not (name == "paths" and limits_edits)]
        self.tests = sorted(tests, key=lambda name: ENTRY_FIELDS[name].slow)
        self.watches_writes = any(kind in WRITES for kind in self.kinds)
        self.tests_files = any(ENTRY_FIELDS[name].reads for name in tests)

    @property
    def stops_only_hand_edits(self) -> bool:
        """Returns whether the entry tests only a path, and so stops direct edits but not generators.

        An entry that watches deleting but not creating protects committed files, and so stops generators too.
        """
        keeps_files = "delete" in self.kinds and "create" not in self.kinds
        return self.watches_writes and not (
            keeps_files or self.requires_other_file_change or FILE_TESTS & self.fields.keys()
        )

    @property
    def requires_other_file_change(self) -> bool:
        """Returns whether the entry requires that another file is changed as well, which can be checked on a commit."""
        return any(isinstance(step, dict) and "'changed':" in str(step) for step in self.values("requires"))

    @property
    def can_be_judged_from_commit(self) -> bool:
        """Returns whether the entry can be evaluated from a commit's files and message alone."""
        if self.fields.keys() & LIVE_ONLY or self.stops_only_hand_edits:
            return False
        if "requires" in self.fields:
            return self.requires_other_file_change and self.kinds[0] not in ("read", "tool", "reply")
        if self.kinds == ("message",):
            return any("commit" in one for one in self.values("command") or ["commit"])
        if self.kinds == ("finish",):
            return bool(self.fields.keys() & {"new", *FILE_TESTS})
        return self.watches_writes or (self.kinds == ("commit",) and self.tests_files)

    def values(self, name: str) -> list[Any]:
        """Returns the values of a field that is a list."""
        found: list[Any] = self.fields.get(name, [])
        return found


def confidence(base: float, since: str, rate: float, at: float | None = None) -> float:
    """Returns a rule's confidence after it has decayed over time.

    `since` is when the rule was last validated or created. If it is empty, there is no decay.
    """
    return fade_confidence(
        base, (clock.now() if at is None else at) - clock.to_epoch_seconds(since) if since else 0.0, rate
    )


def fade_confidence(base: float, seconds: float, rate: float) -> float:
    share: float = _E ** (-rate * max(0.0, seconds) / clock.DAY)
    return round(max(FLOOR, base * share), 4)


def ordered_union(first: list[Any], second: list[Any]) -> list[Any]:
    """Joins two lists of a field's values, leaving out of the second what the first has."""
    return [*first, *(one for one in second if one not in first)]
