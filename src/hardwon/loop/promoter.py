"""What becomes of one lesson: a new rule, a link to a rule that covers it, or a proposal."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any

from hardwon.db import history, lessons, lookup, proposals, rule_changes
from hardwon.db.database import Store
from hardwon.db.file_transaction import FileTransaction
from hardwon.inbox import prior_mistakes
from hardwon.inbox import queue as proposing
from hardwon.inbox.drafting.similarity import Similarity
from hardwon.inbox.grammar import draft, without_matchers
from hardwon.model.errors import BadInput
from hardwon.model.lesson import Lesson
from hardwon.model.proposal import Proposal
from hardwon.model.rule import MATCHERS, MATCHING, Rule
from hardwon.rules import fields, rulefile

_PROMOTED, _ASKED = "ripe", "asked"  # how a proposal's key starts: promotion queued it, or someone asked for it


def rule_for(lesson: Lesson) -> Rule:
    """Drafts a rule from a lesson. The lesson's own matchers replace the drafted ones."""
    rule = draft(lesson.title)
    drafted = without_matchers(rule) if any(name in lesson.draft for name in MATCHERS) else rule.fields
    own = {"category": lesson.category, "tags": lesson.tags, "source": lesson.target}
    merged = drafted | {name: value for name, value in own.items() if value} | lesson.draft
    # A rule's text is read by agents, which tool output must never be.
    reasons = (rule.body, "" if lesson.source == "failure" else "\n".join(lesson.evidence.splitlines()[:10])[:1000])
    return Rule(rule.slug, rule.title, "\n\n".join(filter(None, reasons)), fields.checked(merged))


class Promoter:
    """Use inside a transaction, or several. `check` is called between steps, and may raise to stop the work."""

    def __init__(self, store: Store, check: Callable[[], None] = lambda: None) -> None:
        self.store = store
        self._check = check
        self._rules: Similarity[str] = Similarity()
        self._known: dict[str, Rule] = {}

    def catch_up(self) -> None:
        """Call at the start of each transaction: other processes may have created or archived rules."""
        slugs = self.store.rulebook.slugs()
        self._known = {slug: self._known[slug] for slug in slugs if slug in self._known}
        for rule in self.store.rulebook.get_many([slug for slug in slugs if slug not in self._known]):
            self._check()
            self._know(rule)

    def ask_for_review(self, lesson: Lesson) -> None:
        self.catch_up()
        rule = rule_for(lesson)
        covering = self._covering(lesson, rule)
        if lesson.status == "archived":
            return
        if covering is None:
            self._queue(lesson, rule, _ASKED, "")
            return
        if lesson.status == "active":
            self._link(lesson, rule, covering.slug, f"rule:{covering.slug} covers it", "")
        if not rule.is_advice and (covering.is_advice or (covering.enforce, rule.enforce) == ("warn", "deny")):
            taken = {name: rule.fields[name] for name in MATCHING if name in rule.fields}
            stronger = covering.with_fields(**taken if covering.is_advice else {"enforce": "deny"})
            key, note = f"stronger {covering.slug} {lesson.target}", f"rule:{covering.slug} can be enforced."
            proposals.offer(
                self.store, Proposal(stronger, "lesson", key, _evidence(lesson), f"rule:{covering.slug}", note)
            )

    def promote(
        self, changing: FileTransaction, lesson: Lesson, feature: str, write: bool
    ) -> tuple[str, dict[str, Any]]:
        """The outcome ("promoted", "linked", "review", "waiting" or "rejected") and its details."""
        rule, facts = rule_for(lesson), {"id": lesson.target, "title": lesson.title}
        if covering := self._covering(lesson, rule):
            self._link(lesson, rule, covering.slug, f"rule:{covering.slug} covers it", feature)
            return "linked", facts | {"rule": covering.slug}
        known = self._proposal(lesson, rule)
        if known and known.status == "rejected":
            return "rejected", facts
        count = f"applied {lesson.applied}" if lesson.applied > lesson.seen else f"seen {lesson.seen}"
        times = f"{count} time{'s' * (max(lesson.seen, lesson.applied) != 1)}"
        if doubt := self._doubt(lesson, rule) or ("" if write else "it was found by background work"):
            waited = known is not None and known.status == "pending"
            proposal = self._queue(lesson, rule, _PROMOTED, f"{lesson.target} was {times}; {doubt}.")
            return "waiting" if waited else "review", facts | {"proposal": proposal.id, "reason": doubt}
        tame = rule if rule.is_advice and "enforce" not in rule.fields else rule.with_fields(enforce="warn")
        written, path = rule_changes.create(
            changing, tame, "promoted", f"from {lesson.target}, {times}", feature=feature
        )
        prior_mistakes.record(self.store, written)
        self._know(written)
        self._link(lesson, rule, written.slug, f"to rule:{written.slug}", feature)
        return "promoted", facts | {
            "rule": written.slug,
            "path": self.store.workspace.relative(path),
            "type": rule.type,
        }

    def _know(self, rule: Rule) -> None:
        self._rules.add(rule.slug, rule)
        self._known[rule.slug] = rule

    def _covering(self, lesson: Lesson, rule: Rule) -> Rule | None:
        accepted = [one.rule.slug for one in self._like(lesson, rule) if one.status == "accepted"]
        return next(iter(self._in_force([lesson.rule, *self._rules.duplicates(rule), *accepted])), None)

    def _in_force(self, slugs: list[str]) -> list[Rule]:
        return [self._known[slug] for slug in slugs if slug in self._known]

    def _doubt(self, lesson: Lesson, rule: Rule) -> str:
        """Why the lesson needs review, or ""."""
        if opposed := self._in_force(self._rules.conflicts(rule)):
            return f"it contradicts rule:{opposed[0].slug}"
        if lesson.source == "failure":
            return "it comes from tool output"
        if lesson.type in ("domain", "preference"):
            return f"it is a {lesson.type} lesson"
        return next((f"rule:{slug} said the same and was archived" for slug in self._archived.duplicates(rule)), "")

    @cached_property
    def _archived(self) -> Similarity[str]:
        found: Similarity[str] = Similarity()
        for item in lookup.archived(self.store, "rule"):
            self._check()
            with suppress(BadInput):
                found.add(item.name, rulefile.read(item.path, item.name)[0])
        return found

    @cached_property
    def _proposed(self) -> Similarity[int]:
        found: Similarity[int] = Similarity()
        for proposal in proposals.list_all(self.store):
            self._check()
            found.add(proposal.id, proposal.rule)
        return found

    def _like(self, lesson: Lesson, rule: Rule) -> list[Proposal]:
        """The proposals for this lesson, and others for a new rule that says the same."""
        own = [proposals.by_key(self.store, f"{start} {lesson.target}") for start in (_PROMOTED, _ASKED)]
        alike = [proposals.get(self.store, number) for number in self._proposed.duplicates(rule)]
        found = {one.id: one for one in own + alike if one and not one.target.startswith("rule:")}
        return list(found.values())

    def _proposal(self, lesson: Lesson, rule: Rule) -> Proposal | None:
        undone = [one for one in self._like(lesson, rule) if one.status != "accepted"]
        return min(undone, key=lambda one: ("pending", "rejected", "latent").index(one.status), default=None)

    def _queue(self, lesson: Lesson, rule: Rule, start: str, note: str) -> Proposal:
        key = f"{start} {lesson.target}"
        proposal = self._proposal(lesson, rule) or proposals.by_key(self.store, key) or Proposal(rule, "lesson", key)
        if proposal.status == "rejected" or (proposal.id and proposal.status == "pending" and start == _PROMOTED):
            return proposal
        if lesson.draft or proposal.status != "pending":
            proposal.rule = rule
        proposal.status, proposal.target, proposal.note = "pending", proposal.target or lesson.target, note
        proposing.add_evidence(proposal, _evidence(lesson))
        proposals.put(self.store, proposal)
        self._proposed.add(proposal.id, proposal.rule)
        return proposal

    def _link(self, lesson: Lesson, rule: Rule, slug: str, reason: str, feature: str) -> None:
        for proposal in self._like(lesson, rule):
            if proposal.status in ("pending", "latent"):
                self._answer(proposal, slug)
        lesson.status, lesson.rule = "promoted", slug
        lessons.update(self.store, lesson)
        history.begin(self.store, lesson.target, "promoted", reason, feature)

    def _answer(self, proposal: Proposal, slug: str) -> None:
        """Updates the lesson's proposals once its rule exists. One that asks for a stricter level stays open."""
        rule, asked = proposal.rule, proposal.status == "pending" and not proposal.key.startswith(_PROMOTED)
        if asked and not rule.is_advice and rule.enforce != self._known[slug].enforce == "warn":
            proposal.target, proposal.note = f"rule:{slug}", f"Change rule:{slug} to `{rule.enforce}`."
        else:
            proposal.status = "accepted"
        proposal.rule = Rule(slug, rule.title, rule.body, rule.fields)
        proposals.put(self.store, proposal)


def _evidence(lesson: Lesson) -> list[dict[str, Any]]:
    return [{"text": lesson.evidence or lesson.title, "at": lesson.created_at, "source": lesson.target}]
