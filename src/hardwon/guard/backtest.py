"""What a rule would have stopped among the recorded calls."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from hardwon.db import calls
from hardwon.db.calls import RecordedCall
from hardwon.db.database import Store
from hardwon.guard.replay import replay
from hardwon.model.rule import Rule
from hardwon.model.strings import one_line

SAMPLES = 5


@dataclass
class Backtest:
    """`unknown` counts the calls of which too little was kept to tell. `hits` may hold only the newest."""

    actions: int
    hits: list[RecordedCall] = field(default_factory=list)
    matched: int = 0
    unknown: int = 0

    @property
    def summary(self) -> str:
        doubt = f", and {self.unknown:,} more cannot be told" * bool(self.unknown)
        return f"would have stopped {self.matched:,} of {self.actions:,} past calls{doubt}"

    def as_json(self, limit: int = SAMPLES) -> dict[str, Any]:
        newest = sorted(self.hits, key=lambda past: past.at, reverse=True)[:limit]
        samples = [{"at": past.at, "conversation": past.conversation, "text": describe(past)} for past in newest]
        return {"actions": self.actions, "matched": self.matched, "unknown": self.unknown, "samples": samples}


def backtest_all(store: Store, rules: Sequence[Rule], samples: int = SAMPLES) -> tuple[Backtest, list[Backtest]]:
    """The rules together, with the newest hits, and the counts of each."""
    whole = Backtest(calls.count(store))
    each = [Backtest(whole.actions) for _ in rules]
    matched: set[int] = set()
    unknown: set[int] = set()
    for at, past, is_unknown in replay(store, rules):
        each[at].matched += not is_unknown
        each[at].unknown += is_unknown
        if not is_unknown and past.id not in matched:
            whole.hits.append(past)
            if len(whole.hits) > 2 * samples + 1000:
                whole.hits = sorted(whole.hits, key=lambda one: one.at, reverse=True)[:samples]
        (unknown if is_unknown else matched).add(past.id)
    whole.matched, whole.unknown = len(matched), len(unknown - matched)
    return whole, each


def describe(past: RecordedCall) -> str:
    action = past.action
    verb, names = ("edit", [one.path for one in action.changes]) if action.changes else ("read", action.reads)
    return one_line(action.command or (f"{verb} {', '.join(names)}" if names else "".join(action.tools[:1])), 160)
