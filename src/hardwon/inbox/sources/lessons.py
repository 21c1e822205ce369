"""Drafts a rule from a lesson, or an amendment to the rule that covers it."""

from collections.abc import Iterator
from dataclasses import dataclass

from hardwon.base.rule import MATCHERS, MATCHING, Rule
from hardwon.inbox import grammar
from hardwon.inbox.drafting.draft import Draft
from hardwon.rules import fields
from hardwon.store.items import Evidence
from hardwon.store.lessons import Lesson

RIPE, ASKED = "ripe", "asked"  # how a proposal's key starts: promotion queued it, or someone asked for it


@dataclass
class LessonSource:
    """The source that drafts a rule from one lesson.

    `reason` is RIPE or ASKED. If a `covering` rule exists and the lesson enforces more, the draft amends that rule.
    """

    lesson: Lesson
    reason: str
    note: str = ""
    covering: Rule | None = None

    def read(self) -> Iterator[Draft]:
        lesson, covering, rule = self.lesson, self.covering, draft_rule_from_lesson(self.lesson)
        evidence: list[Evidence] = [
            {"text": lesson.evidence or lesson.title, "at": lesson.created_at, "source": lesson.target}
        ]
        if covering is None:
            draft = Draft(
                rule, evidence=evidence, origin="lesson", key=f"{self.reason} {lesson.target}", note=self.note
            )
            draft.lesson, draft.chosen = lesson.target, lesson.draft if self.reason == ASKED else {}
            yield draft
        elif not rule.is_advice and (covering.is_advice or (covering.enforce, rule.enforce) == ("warn", "deny")):
            taken = {name: rule.fields[name] for name in MATCHING if name in rule.fields}
            stronger = covering.with_fields(**taken if covering.is_advice else {"enforce": "deny"})
            key, note = f"stronger {covering.slug} {lesson.target}", f"rule:{covering.slug} can be enforced."
            yield Draft(stronger, covering, evidence=evidence, origin="lesson", key=key, note=note)

    def save_read_position(self) -> None:
        pass


def draft_rule_from_lesson(lesson: Lesson) -> Rule:
    """Drafts a rule from a lesson. The lesson's own matchers replace the drafted ones."""
    rule = grammar.draft_rule(lesson.title)
    drafted = grammar.without_matchers(rule) if any(name in lesson.draft for name in MATCHERS) else rule.fields
    own = {"category": lesson.category, "tags": lesson.tags, "source": lesson.target}
    merged = drafted | {name: value for name, value in own.items() if value} | lesson.draft
    # A rule's text is read by agents, which tool output must never be.
    reasons = (rule.body, "" if lesson.source == "failure" else "\n".join(lesson.evidence.splitlines()[:10])[:1000])
    return Rule(rule.slug, rule.title, "\n\n".join(filter(None, reasons)), fields.validate_fields(merged))
