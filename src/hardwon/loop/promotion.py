"""Promotes lessons that were seen or applied often enough.

Each becomes a rule that warns, a link to an existing rule, or a proposal for review.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any

from hardwon.base.errors import BadInput
from hardwon.base.rule import Rule
from hardwon.base.strings import plural
from hardwon.inbox import reviewing
from hardwon.inbox.drafting.draft import Draft
from hardwon.inbox.drafting.similarity import SimilarityIndex
from hardwon.inbox.proof import backtests, soundness
from hardwon.inbox.queue import Inbox
from hardwon.inbox.sources.lessons import ASKED, RIPE, LessonSource, draft_rule_from_lesson
from hardwon.rules import rulefile
from hardwon.store import file_transaction, history, lessons, lookup, proposals, rule_changes
from hardwon.store.database import Store
from hardwon.store.file_transaction import FileTransaction
from hardwon.store.lessons import Lesson
from hardwon.store.proposals import Proposal

_BATCH = 100  # lessons to a transaction, so that other writers get their turn


class BatchPromotion:
    """Promotes a list of lessons in batches. Each batch is committed, so stopping early keeps the finished work."""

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
                promoter.reload_rules()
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
    """Turns recurring lessons into rules. With `write` false, it queues them for review instead.

    In the result, `promoted`, `review` and `linked` list what this run did, and the other keys list lessons that it
    left alone.
    """
    threshold = store.config.promote_threshold if threshold is None else threshold
    if threshold < 1:
        raise BadInput("invalid_threshold", "the threshold must be 1 or more")
    names = lessons.ready_to_promote(store, threshold, feature)
    promotion = BatchPromotion(store, feature, write)
    # A dry run is rolled back, so only one transaction can see its own earlier steps.
    promotion.run(names, len(names) + 1 if dry_run else _BATCH, dry_run)
    result = promotion.as_json() | {"threshold": threshold, "dry_run": dry_run}
    if result["promoted"] and not dry_run:
        made = plural(result["promoted_count"], "lesson")
        history.add_notice(
            store, "info", "learning-loop", f"promotion: {made} promoted, {result['review_count']} for review"
        )
    return result


class Promoter:
    """Promotes lessons one at a time, inside the caller's transactions. `check` may raise to stop the work."""

    def __init__(self, store: Store, check: Callable[[], None] = lambda: None) -> None:
        self.store = store
        self._check = check
        self._rules: SimilarityIndex[str] = SimilarityIndex()
        self._known: dict[str, Rule] = {}
        self._inbox = Inbox(store)

    def reload_rules(self) -> None:
        """Reloads the rules.

        Call at the start of each transaction: other processes may have created or archived rules.
        """
        slugs = self.store.rulebook.slugs()
        self._known = {slug: self._known[slug] for slug in slugs if slug in self._known}
        for rule in self.store.rulebook.get_many([slug for slug in slugs if slug not in self._known]):
            self._check()
            self._index_rule(rule)

    def ask_for_review(self, lesson: Lesson) -> None:
        self.reload_rules()
        rule = draft_rule_from_lesson(lesson)
        covering = self._existing_rule_for_lesson(lesson, rule)
        if lesson.status == "archived":
            return
        if covering and lesson.status == "active":
            self._link_to_rule(lesson, rule, covering.slug, f"rule:{covering.slug} covers it", "")
        self._inbox.read_source(LessonSource(lesson, ASKED, covering=covering), latest=0)

    def promote(
        self, changing: FileTransaction, lesson: Lesson, feature: str, write: bool
    ) -> tuple[str, dict[str, Any]]:
        """Promotes a lesson.

        Returns "promoted", "linked", "review", "waiting", "rejected" or "unproven", with details.
        """
        rule = draft_rule_from_lesson(lesson)
        facts: dict[str, Any] = {"id": lesson.target, "title": lesson.title}
        if covering := self._existing_rule_for_lesson(lesson, rule):
            self._link_to_rule(lesson, rule, covering.slug, f"rule:{covering.slug} covers it", feature)
            return "linked", facts | {"rule": covering.slug}
        statuses = {one.status for one in self._similar_proposals(lesson, rule)}
        if "rejected" in statuses and "pending" not in statuses:
            return "rejected", facts
        if problems := soundness.find_draft_problems(Draft(rule), self.store.config.wrappers):
            return "unproven", facts | {"reason": "; ".join(problems)}
        count = f"applied {lesson.applied}" if lesson.applied > lesson.seen else f"seen {lesson.seen}"
        times = f"{count} time{'' if max(lesson.seen, lesson.applied) == 1 else 's'}"
        if doubt := self._review_reason(lesson, rule) or ("" if write else "it was found by background work"):
            [queued] = self._inbox.read_source(
                LessonSource(lesson, RIPE, f"{lesson.target} was {times}; {doubt}."), latest=0
            )
            facts |= {"proposal": queued.proposal and queued.proposal.id, "reason": doubt}
            return "waiting" if "pending" in statuses else "review", facts
        tame = rule if rule.is_advice and "enforce" not in rule.fields else rule.with_fields(enforce="warn")
        written, path = rule_changes.create(
            changing, tame, "promoted", f"from {lesson.target}, {times}", feature=feature
        )
        backtests.record_baseline_breaches(self.store, written)
        self._index_rule(written)
        self._link_to_rule(lesson, rule, written.slug, f"to rule:{written.slug}", feature)
        return "promoted", facts | {
            "rule": written.slug,
            "path": self.store.workspace.relative(path),
            "type": rule.type,
        }

    def _index_rule(self, rule: Rule) -> None:
        self._rules.add(rule.slug, rule)
        self._known[rule.slug] = rule

    def _existing_rule_for_lesson(self, lesson: Lesson, rule: Rule) -> Rule | None:
        accepted = [one.rule.slug for one in self._similar_proposals(lesson, rule) if one.status == "accepted"]
        return next(iter(self._rules_in_force([lesson.rule, *self._rules.duplicates(rule), *accepted])), None)

    def _rules_in_force(self, slugs: list[str]) -> list[Rule]:
        return [self._known[slug] for slug in slugs if slug in self._known]

    def _review_reason(self, lesson: Lesson, rule: Rule) -> str:
        """Returns why the lesson needs review, or ""."""
        if opposed := self._rules_in_force(self._rules.conflicts(rule)):
            return f"it contradicts rule:{opposed[0].slug}"
        if lesson.source == "failure":
            return "it comes from tool output"
        if lesson.type in ("domain", "preference"):
            return f"it is a {lesson.type} lesson"
        return next(
            (f"rule:{slug} said the same and was archived" for slug in self._index_of_archived_rules.duplicates(rule)),
            "",
        )

    @cached_property
    def _index_of_archived_rules(self) -> SimilarityIndex[str]:
        found: SimilarityIndex[str] = SimilarityIndex()
        for item in lookup.list_archived(self.store, "rule"):
            self._check()
            with suppress(BadInput):
                found.add(item.name, rulefile.read(item.path, item.name)[0])
        return found

    def _similar_proposals(self, lesson: Lesson, rule: Rule) -> list[Proposal]:
        """Returns the proposals for this lesson, and others for a new rule that says the same."""
        own = [proposals.by_key(self.store, f"{start} {lesson.target}") for start in (RIPE, ASKED)]
        alike = [proposals.get(self.store, one.id) for one in self._inbox.known.similar_proposals(rule)]
        return list({one.id: one for one in own + alike if one and not one.amends}.values())

    def _link_to_rule(self, lesson: Lesson, rule: Rule, slug: str, reason: str, feature: str) -> None:
        for proposal in self._similar_proposals(lesson, rule):
            if proposal.is_open:
                is_asked_for = proposal.status == "pending" and not proposal.key.startswith(RIPE)
                reviewing.mark_accepted(self.store, proposal, self._known[slug], keep_level=is_asked_for)
        lesson.status, lesson.rule = "promoted", slug
        lessons.update(self.store, lesson)
        history.start_new_entry(self.store, lesson.target, "promoted", reason, feature)
