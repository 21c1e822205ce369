"""200 machines with 200 rules and 30 days each, on a real PostgreSQL; then one machine's daily sync."""

import os
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from benchmarks import timing, workspaces
from hardwon.base import clock
from hardwon.base.event import Event
from hardwon.base.workspace import Workspace
from hardwon.store import events, outcomes, team
from hardwon.upkeep import opening
from tests import postgres

MACHINES, RULES, DAYS = 200, 200, 30


def run():
    if not postgres.programs():
        return [{"team": "not measured: PostgreSQL is not installed"}]
    days = [clock.iso_timestamp(clock.now() - ago * clock.DAY)[:10] for ago in range(DAYS, -1, -1)]
    root = workspaces.build(RULES)
    with postgres.running() as server, ThreadPoolExecutor(4) as pool:
        url = os.environ["HARDWON_TEAM_URL"] = f"{server}/postgres"
        expected = sum(pool.map(lambda n: _simulate(url, n, days[:-1]), range(1, MACHINES)), Counter())
        rows = []
        for name, new_days in (("first sync", days[:-1]), ("daily sync", days[-1:])):
            expected += _record(root, new_days)
            took = timing.hardwon(root, "team", "sync")
            with opening.open_store(Workspace(str(root))) as store:
                totals = {target[5:]: one.count("rule_loaded") for target, one in outcomes.list_all(store).items()}
            rows.append({"of one machine in 200": name, "seconds": f"{took.seconds:.2f}", "exact": totals == expected})
    del os.environ["HARDWON_TEAM_URL"]
    return rows


def _counts(seed, days):
    chance = random.Random(seed)
    return [(f"rule-{rule}", "rule_loaded", day, chance.randint(1, 9)) for rule in range(RULES) for day in days]


def _totals(counts):
    totals = Counter()
    for rule, _, _, count in counts:
        totals[rule] += count
    return totals


def _simulate(url, number, days):
    counts = _counts(number, days)
    with team.connect(url) as server:
        team.upload_daily_counts(server, "benchmark", f"machine-{number}", counts, days[0])
    return _totals(counts)


def _record(root, days):
    counts = _counts(0, days)
    with opening.open_store(Workspace(str(root))) as store, store.transaction():
        for rule, kind, day, count in counts:
            events.add(store, Event(kind, at=f"{day}T00:00:00.000Z", target=f"rule:{rule}", count=count))
    return _totals(counts)
