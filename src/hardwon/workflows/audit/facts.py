"""The audit's input, gathered once, from roll-ups and small files only."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from hardwon import clients
from hardwon.clients import installation
from hardwon.clients.health import Health
from hardwon.curate import patterns
from hardwon.db import marks, outcomes, rollups, totals
from hardwon.db.database import Store
from hardwon.disk import weekly_reports
from hardwon.inbox.capture import messages
from hardwon.model import clock
from hardwon.model.confidence import STALE_BELOW
from hardwon.model.errors import BadInput
from hardwon.model.event import RECORDED
from hardwon.model.rule import Rule
from hardwon.rules import configfile
from hardwon.state import faults

LATELY = 14  # days
_CATEGORY_DAYS = 90


@dataclass
class Facts:
    """`ever` and `lately` count events by type. `age` is in days since Hardwon began work here.

    `promotable_lessons` counts those that have not been proposed yet.
    """

    age: float
    ever: Counter[str]
    lately: Counter[str]
    categories: dict[str, int]
    rules: list[Rule]
    confident_rules: int
    lessons: Counter[str]
    promotable_lessons: int
    proposals: int
    review_is_overdue: bool
    missing_files: list[str]
    broken: list[str]
    warnings: list[str]
    phrases_are_readable: bool
    faults_lately: int
    hooks: list[Health]
    reported_lately: bool
    maintained_lately: bool

    @property
    def events(self) -> int:
        return sum(self.ever[kind] for kind in RECORDED)


def gather(store: Store) -> Facts:
    workspace, book = store.workspace, store.rulebook
    today, since = clock.today(), clock.stamp(clock.now() - LATELY * clock.DAY)
    lately: Counter[str] = Counter()
    for _, kind, count, _ in rollups.by_type(store, since[:10], today):
        lately[kind] += count
    categories_since = clock.stamp(clock.now() - _CATEGORY_DAYS * clock.DAY)[:10]
    proposals = totals.proposals_by_status(store)
    health = [installation.health(name, Path(workspace.root)) for name in clients.NAMES]
    return Facts(
        # Not from the first event: `learn` brings years of history to a project that is an hour old.
        age=(clock.now() - clock.seconds(marks.get(store, "began", today))) / clock.DAY,
        ever=Counter({kind: count for kind, count, _ in rollups.totals(store)}),
        lately=lately,
        categories=rollups.by_category(store, categories_since, today, RECORDED),
        rules=book.all(),
        confident_rules=_confident_rules(store),
        lessons=Counter(totals.lessons_by_status(store)),
        promotable_lessons=sum(not one["queued"] for one in patterns.candidates(store)),
        proposals=sum(count for status, (count, _) in proposals.items() if status != "latent"),
        review_is_overdue="pending" in proposals and proposals["pending"][1] < since,
        missing_files=configfile.missing_files(workspace),
        broken=book.broken,
        warnings=book.warnings,
        phrases_are_readable=_phrases_are_readable(store),
        faults_lately=sum(str(fault.get("at", "")) >= since for fault in faults.read(workspace)),
        hooks=[one for one in health if one.installed],
        reported_lately=max(weekly_reports.weeks(workspace, "patterns"), default="") >= clock.week(since),
        maintained_lately=marks.get(store, "last ran track", "") >= since,
    )


def _confident_rules(store: Store) -> int:
    found = outcomes.list_all(store)
    confidences = (outcomes.rule_confidence(store, rule, found[f"rule:{rule.slug}"]) for rule in store.rulebook.all())
    return sum(one >= STALE_BELOW for one in confidences)


def _phrases_are_readable(store: Store) -> bool:
    try:
        messages.own_phrases(store.workspace)
    except BadInput:
        return False
    return True
