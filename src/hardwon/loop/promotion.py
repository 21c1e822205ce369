"""Promotion: lessons that were seen or applied often enough become rules that warn, or proposals."""

from collections.abc import Callable
from typing import Any

from hardwon.db import file_transaction, lessons, notices, promotable
from hardwon.db.database import Store
from hardwon.loop.promoter import Promoter
from hardwon.model.errors import BadInput
from hardwon.model.strings import plural

_BATCH = 100  # lessons to a transaction, so that other writers get their turn


class Promotion:
    """One run of promotion. Whatever it reports is committed, even if the run is then stopped."""

    def __init__(self, store: Store, feature: str = "", write: bool = True) -> None:
        self.store = store
        self.feature = feature
        self.write = write
        self.done: dict[str, list[dict[str, Any]]] = {
            name: [] for name in ("promoted", "review", "linked", "waiting", "rejected", "unproven")
        }

    def run(
        self, names: list[str], batch: int, dry_run: bool = False, check: Callable[[], None] = lambda: None
    ) -> None:
        """Promotes the named lessons, in batches. `check` is called between steps, and may raise to stop the work."""
        promoter = Promoter(self.store, check)
        for start in range(0, len(names), batch):
            check()
            with file_transaction.transaction(self.store, dry_run) as changing:
                promoter.catch_up()
                found = [lessons.get(self.store, name) for name in names[start : start + batch]]
                active = [lesson for lesson in found if lesson and lesson.status == "active"]
                outcomes = [promoter.promote(changing, lesson, self.feature, self.write) for lesson in active]
            for outcome, facts in outcomes:
                self.done[outcome].append(facts)

    def as_json(self) -> dict[str, Any]:
        return self.done | {f"{name}_count": len(self.done[name]) for name in ("promoted", "review")}


def promote(
    store: Store, *, threshold: int | None = None, feature: str = "", dry_run: bool = False, write: bool = True
) -> dict[str, Any]:
    """Turns recurring lessons into rules.

    With `write` false no rule file is written: promotable lessons are queued for review.

    `promoted`, `review` and `linked` list what this run did; the others, what it left as it was.
    """
    threshold = store.config.promote_threshold if threshold is None else threshold
    if threshold < 1:
        raise BadInput("invalid_threshold", "the threshold must be 1 or more")
    names = promotable.ready(store, threshold, feature)
    promotion = Promotion(store, feature, write)
    # A dry run is rolled back, so only one transaction can see its own earlier steps.
    promotion.run(names, len(names) + 1 if dry_run else _BATCH, dry_run)
    result = promotion.as_json() | {"threshold": threshold, "dry_run": dry_run}
    if result["promoted"] and not dry_run:
        made = plural(result["promoted_count"], "lesson")
        notices.give(store, "info", "learning-loop", f"promotion: {made} promoted, {result['review_count']} for review")
    return result
