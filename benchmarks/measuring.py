"""The measuring commands as whole processes, and the dashboard's two calls, at 1,000 rules and 1,000,000 events."""

import json
import time

from benchmarks import timing, workspaces
from hardwon.base.workspace import Workspace
from hardwon.loop import audit
from hardwon.upkeep import metrics, opening

NEW_EVENTS = 1000


def run(events=1_000_000):
    root = workspaces.build(rules=1000, events=events)
    rows = [_process(root, "metrics, nothing tracked yet", "metrics"), _process(root, "track, first run", "track")]
    mistakes = ({"type": "mistake", "problem": workspaces.rule(number).title} for number in range(NEW_EVENTS))
    timing.hardwon(root, "record", "-", stdin="\n".join(map(json.dumps, mistakes)))
    rows.append(_process(root, f"track, {NEW_EVENTS:,} new mistakes", "track"))
    (root / ".hardwon/rules/new.md").write_text("---\ncommand: make build\n---\n# Never build the ledger with make\n")
    rows.append(_process(root, "track, one new rule", "track"))
    rows += [_process(root, name, name) for name in ("patterns", "metrics", "audit", "decay")]
    rows += [_call(root, "metrics.weekly()", metrics.weekly_event_counts), _call(root, "audit.audit()", audit.audit)]
    return [*rows, _process(root, "compact --days 90", "compact", "--days", "90")]


def _process(root, name, *args):
    took = timing.hardwon(root, *args)
    return _row(name, took.seconds, took.cpu_seconds, round(took.megabytes))


def _call(root, name, function):
    """On a store that was just opened, as for a page of the dashboard."""
    with opening.open_store(Workspace.require(root)) as store:
        start, cpu_start = time.perf_counter(), time.process_time()
        function(store)
        return _row(name, time.perf_counter() - start, time.process_time() - cpu_start, None)


def _row(name, seconds, cpu_seconds, megabytes):
    return {"what": name, "seconds": round(seconds, 3), "CPU seconds": round(cpu_seconds, 3), "peak MB": megabytes}
