"""`audit`: grades the learning loop. A check that cannot be judged yet is not counted, and says so."""

from typing import Any

from hardwon.db.database import Store
from hardwon.workflows.audit import facts
from hardwon.workflows.audit.checks import CHECKS, Check
from hardwon.workflows.audit.facts import Facts

_GRADES = ((90, "A"), (75, "B"), (60, "C"), (0, "D"))
_NEXT_STEPS = 3


def audit(store: Store) -> dict[str, Any]:
    """Grades the learning loop.

    `score` is the percentage of the judged checks that pass, and `next` has the hints of the first failed ones.

    `graded` is false while a new project has no rules. Its grade then means nothing, and is not displayed.
    """
    found = facts.gather(store)
    checks = [_result(check, group, found) for group, listed in CHECKS.items() for check in listed]
    judged = sum(check["judged"] for check in checks)
    failed = [check for check in checks if not check["ok"]]
    score = 100 * (judged - len(failed)) // judged
    counts = {"passed": judged - len(failed), "failed": len(failed), "not_judged": len(checks) - judged}
    steps = [check["hint"] for check in failed[:_NEXT_STEPS]]
    graded = bool(found.rules or found.broken or found.age >= facts.LATELY)
    return {"grade": grade(score), "score": score, "graded": graded, **counts, "checks": checks, "next": steps}


def grade(score: int) -> str:
    return next(letter for least, letter in _GRADES if score >= least)


def _result(check: Check, group: str, found: Facts) -> dict[str, Any]:
    passes = bool(check.passes(found))
    wait = None if passes else next((wait for wait in check.waits if not wait.is_over(found)), None)
    result = {"id": check.id, "group": group, "ok": passes or wait is not None, "title": check.title}
    return result | {"hint": check.hint, "judged": wait is None, "until": wait.until if wait else ""}
