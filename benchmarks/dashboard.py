"""Each page of the dashboard, over HTTP, with 1,000 rules, 1,000,000 events, 50,000 calls and 200 proposals."""

import statistics
import time

from benchmarks import timing, workspaces
from hardwon.base.rule import Rule
from hardwon.base.workspace import Workspace
from hardwon.rules import fields
from hardwon.store import queueing
from hardwon.store.proposals import Proposal
from hardwon.upkeep import opening, rule_feedback
from tests.project import Project
from tests.web.served import served

RUNS = 7
TARGET_MS = 500
PAGES = {
    "overview": "/",
    "inbox": "/inbox",
    "inbox, last page": "/inbox?page=40",
    "rules": "/rules",
    "rules, searched": "/rules?q=invoice+page&status=all",
    "rules, unused, by confidence": "/rules?status=unused&sort=confidence",
    "the busiest rule, with 8 firings to narrow": "/rules/rule-0",
    "the busiest rule, oldest firings": "/rules/rule-0?firings=100000",
}
# The first page of the inbox: a draft of each kind, and commands that match a seventh of all calls.
_DRAFTS = [
    {"command": ["make build"]},
    {"command": ["git status"], "requires": ["pytest"]},
    {"line": [r"cat \S+\.md"]},
    {"paths": ["src/generated/**"]},
    {"content": [r"console\.log"]},
]
_EDITS = [
    ("a rare command", {"command": "terraform destroy"}),
    ("a seventh of all calls", {"command": "make build"}),
    ("with `requires`", {"command": "git status", "requires": "pytest"}),
    ("with `code`", {"command": "", "paths": "*.py", "code": "print($A)"}),
]


def run():
    root = workspaces.build(rules=1000, events=1_000_000)
    _propose(root)
    _mark_wrong(root)
    start = time.perf_counter()
    with served(root) as dashboard:
        rows = [{"request": "from launch to the printed address", "first, ms": _since(start)}]
        dashboard.get("/static/icon.svg")
        rows += [{"request": "from launch to the first answer", "first, ms": _since(start)}]
        rows += [_row(name, TARGET_MS, lambda _, path=path: dashboard.get(path)) for name, path in PAGES.items()]
        for name, form in _EDITS:
            rows += [
                _row(
                    f"live proof of a proposal, {name}", TARGET_MS, _proof(dashboard, "/inbox/1/backtest?quick=1", form)
                ),
                _row(f"live proof of a rule, {name}", TARGET_MS, _proof(dashboard, "/proof/rule-0?quick=1", form)),
                _row(f"the full proof that follows, {name}", "", _proof(dashboard, "/proof/rule-0", form), runs=1),
            ]
    seconds = timing.hardwon(root, "report", "--output", "report.html").seconds
    return [*rows, {"request": "`report`, the whole command", "first, ms": round(seconds * 1000)}]


def _propose(root):
    rules = [Rule(f"draft-{n}", f"Draft {n}", "", {"enforce": "deny", **given}) for n, given in enumerate(_DRAFTS)]
    rules += map(workspaces.rule, range(1000, 1200 - len(rules)))
    with opening.open_store(Workspace(str(root))) as store:
        for number, rule in enumerate(rules):
            evidence = [{"text": rule.title}] * (2 if number < len(_DRAFTS) else 1)
            checked = Rule(rule.slug, rule.title, rule.body, fields.validate_fields(rule.fields))
            queueing.put(store, Proposal(checked, "correction", rule.slug, evidence))


def _mark_wrong(root):
    project = Project(root)
    for number in range(8):
        project.conversation().bash(f"npm install --global tool-{number}")
        with project.store() as store:
            rule_feedback.mark_wrong(store, "rule-0")


def _proof(dashboard, path, form):
    """Each run has a branch of its own in the form, so that no proof comes from the cache."""
    return lambda run: dashboard.post(path, **form, branches=f"main\nrun-{run}", try_command_command="make build")


def _row(name, target, send, runs=RUNS):
    times = []
    for run in range(runs):
        start = time.perf_counter()
        reply = send(run)
        times.append(_since(start))
        if reply.status != 200 or "data-field" in reply.text:
            raise RuntimeError(f"{name} answered {reply.status}: {reply.text[-2000:]}")
    return {"request": name, "first, ms": times[0], "median, ms": statistics.median(times), "target, ms": target}


def _since(start):
    return round((time.perf_counter() - start) * 1000)
