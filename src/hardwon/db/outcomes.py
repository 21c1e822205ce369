"""What became of each rule, lesson and brain, read from the roll-ups and the team's totals."""

from collections import defaultdict
from dataclasses import dataclass, field

from hardwon.db import marks
from hardwon.db.database import Store
from hardwon.db.rule_scores import VALIDATIONS
from hardwon.model import clock
from hardwon.model.confidence import confidence
from hardwon.model.event import USES
from hardwon.model.rule import Rule

_NAMES = {
    "saves": "save",
    "stops": "stopped",
    "warnings": "warning",
    "overrides": "override",
    "violations": "violation",
    "wrong": "wrong",
}


@dataclass
class Outcome:
    """Counts and latest times by type of event. `team` says that other machines' are among them."""

    counts: dict[str, int] = field(default_factory=dict)
    last: dict[str, str] = field(default_factory=dict)
    tokens: int = 0
    team: bool = False

    def count(self, *types: str) -> int:
        return sum(self.counts.get(one, 0) for one in types)

    def latest(self, *types: str) -> str:
        return max(self.last.get(one, "") for one in types)

    @property
    def last_used(self) -> str:
        return self.latest(*USES, "brain_loaded")

    @property
    def last_validated(self) -> str:
        return self.latest(*VALIDATIONS)

    def as_json(self) -> dict[str, object]:
        counts = {name: self.count(one) for name, one in _NAMES.items()}
        return {"loads": self.count("rule_loaded", "brain_loaded"), **counts} | {
            "tokens": self.tokens,
            "last_used": self.last_used or None,
            "last_validated": self.last_validated or None,
            "team": self.team,
        }


def list_all(store: Store, target: str = "") -> defaultdict[str, Outcome]:
    """Returns the outcomes by target, such as "rule:no-npm"; with `target`, of that one only."""
    where = "target = :target" if target else "target != ''"
    sql = f"""SELECT target, type, count, tokens, last_at, 0 FROM totals WHERE {where}
        UNION ALL SELECT target, type, count, 0, last_at, 1 FROM team_totals WHERE {where}"""
    found: defaultdict[str, Outcome] = defaultdict(Outcome)
    for name, kind, count, tokens, last_at, team in store.db.execute(sql, {"target": target}):
        outcome = found[name]
        outcome.counts[kind] = outcome.counts.get(kind, 0) + count
        outcome.last[kind] = max(outcome.last.get(kind, ""), last_at)
        outcome.tokens += tokens
        outcome.team |= bool(team)
    return found


def of(store: Store, target: str) -> Outcome:
    return list_all(store, target)[target]


def meet_rules(store: Store) -> None:
    """Records when each rule was first seen."""
    if marks.get(store, "rules met") != store.rulebook.stamp:
        rows = [(slug, clock.stamp()) for slug in store.rulebook.slugs()]
        with store.transaction():
            store.db.executemany("INSERT OR IGNORE INTO met VALUES (?, ?)", rows)
            marks.put(store, "rules met", store.rulebook.stamp)


def born(store: Store, rule: Rule) -> str:
    """Returns when the rule was created: its `created` date, or else when it was first seen."""
    row = store.db.execute("SELECT at FROM met WHERE slug = ?", (rule.slug,)).fetchone()
    met: str = row[0] if row else clock.stamp()
    return met if not rule.created or (row and met.startswith(rule.created)) else f"{rule.created}T00:00:00.000Z"


def rule_confidence(store: Store, rule: Rule, outcome: Outcome) -> float:
    since = max(outcome.last_validated, born(store, rule))
    return confidence(rule.confidence, since, store.config.decay_rate)
