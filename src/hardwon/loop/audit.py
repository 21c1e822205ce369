"""Implements `audit`: grades the learning loop. A check that cannot be judged yet is not counted."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hardwon import clients
from hardwon.base import clock
from hardwon.base.errors import BadInput
from hardwon.base.event import FIRINGS, RECORDED
from hardwon.base.rule import STALE_BELOW, Rule
from hardwon.clients import installation
from hardwon.clients.health import InstallationHealth
from hardwon.inbox.capture import messages
from hardwon.loop import patterns
from hardwon.rules import configfile
from hardwon.store import faults, marks, outcomes
from hardwon.store.database import Store

_GRADES = ((90, "A"), (75, "B"), (60, "C"), (0, "D"))
_NEXT_STEPS = 3
LATELY = 14  # days
_CATEGORY_DAYS = 90
# The hooks give no category to what they capture, so only reported events are expected to have one.
_REPORTED = ("mistake", "success", "debug_session", "discovery")
_LOOP_CATEGORIES = {"hardwon", "learning", "learning-loop", "meta"}


def audit(store: Store) -> dict[str, Any]:
    """Grades the learning loop.

    `score` is the percentage of the judged checks that pass, and `next` has the hints of the first failed ones.

    `graded` is false while a new project has no rules. Its grade then means nothing, and is not displayed.
    """
    found = gather_facts(store)
    checks = [_check_result(check, group, found) for group, listed in CHECKS.items() for check in listed]
    judged = sum(check["judged"] for check in checks)
    failed = [check for check in checks if not check["ok"]]
    score = 100 * (judged - len(failed)) // judged
    counts = {"passed": judged - len(failed), "failed": len(failed), "not_judged": len(checks) - judged}
    steps = [check["hint"] for check in failed[:_NEXT_STEPS]]
    graded = bool(found.rules or found.broken or found.age >= LATELY)
    return {"grade": grade(score), "score": score, "graded": graded, **counts, "checks": checks, "next": steps}


def grade(score: int) -> str:
    return next(letter for least, letter in _GRADES if score >= least)


@dataclass
class AuditFacts:
    """The counts that the audit is based on.

    `ever` and `lately` count events by type. `age` is in days since Hardwon began work here.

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
    hooks: list[InstallationHealth]
    reported_lately: bool
    maintained_lately: bool

    @property
    def recorded_event_count(self) -> int:
        return sum(self.ever[kind] for kind in RECORDED)


@dataclass(frozen=True)
class GracePeriod:
    until: str
    is_over: Callable[[AuditFacts], object]


@dataclass(frozen=True)
class Check:
    id: str
    title: str
    passes: Callable[[AuditFacts], object]
    hint: str
    waits: tuple[GracePeriod, ...] = ()


def _check_result(check: Check, group: str, found: AuditFacts) -> dict[str, Any]:
    passes = bool(check.passes(found))
    wait = None if passes else next((wait for wait in check.waits if not wait.is_over(found)), None)
    result = {"id": check.id, "group": group, "ok": passes or wait is not None, "title": check.title}
    return result | {"hint": check.hint, "judged": wait is None, "until": wait.until if wait else ""}


def gather_facts(store: Store) -> AuditFacts:
    workspace, book = store.workspace, store.rulebook
    today, since = clock.today(), clock.iso_timestamp(clock.now() - LATELY * clock.DAY)
    lately: Counter[str] = Counter()
    for _, kind, count, _ in outcomes.counts_by_type(store, since[:10], today):
        lately[kind] += count
    categories_since = clock.iso_timestamp(clock.now() - _CATEGORY_DAYS * clock.DAY)[:10]
    proposals = outcomes.proposals_by_status(store)
    health = [installation.combined_health(name, Path(workspace.root)) for name in clients.NAMES]
    return AuditFacts(
        # Not from the first event: `learn` brings years of history to a project that is an hour old.
        age=(clock.now() - clock.to_epoch_seconds(marks.get(store, "began", today))) / clock.DAY,
        ever=Counter({kind: count for kind, count, _ in outcomes.totals_by_event_type(store)}),
        lately=lately,
        categories=outcomes.counts_by_category(store, categories_since, today, RECORDED),
        rules=book.all(),
        confident_rules=_count_confident_rules(store),
        lessons=Counter(outcomes.lessons_by_status(store)),
        promotable_lessons=sum(not one["queued"] for one in patterns.promotion_candidates(store)),
        proposals=sum(count for status, (count, _) in proposals.items() if status != "latent"),
        review_is_overdue="pending" in proposals and proposals["pending"][1] < since,
        missing_files=configfile.missing_files(workspace),
        broken=book.broken,
        warnings=book.warnings,
        phrases_are_readable=_custom_phrases_are_valid(store),
        faults_lately=sum(str(fault.get("at", "")) >= since for fault in faults.read(workspace)),
        hooks=[one for one in health if one.installed],
        reported_lately=max(patterns.reported_weeks(workspace, "patterns"), default="") >= clock.iso_week(since),
        maintained_lately=marks.get(store, "last ran track", "") >= since,
    )


def _count_confident_rules(store: Store) -> int:
    found = outcomes.list_all(store)
    confidences = (outcomes.rule_confidence(store, rule, found[f"rule:{rule.slug}"]) for rule in store.rulebook.all())
    return sum(one >= STALE_BELOW for one in confidences)


def _custom_phrases_are_valid(store: Store) -> bool:
    try:
        messages.custom_phrases(store.workspace)
    except BadInput:
        return False
    return True


_OLD_ENOUGH = GracePeriod(f"the project is {LATELY} days old", lambda f: f.age >= LATELY)
_EVENTS = GracePeriod("there are 20 events", lambda f: f.recorded_event_count >= 20)
_REPORTS = GracePeriod("20 events were reported with `record`", lambda f: sum(f.ever[kind] for kind in _REPORTED) >= 20)
_A_RULE = GracePeriod("there is a rule", lambda f: f.rules)
_RULES = GracePeriod("there are 5 rules", lambda f: len(f.rules) >= 5)
_A_MATCHER = GracePeriod("a rule has a matcher", lambda f: any(not rule.is_advice for rule in f.rules))
_LESSONS = GracePeriod("there are 5 lessons", lambda f: f.lessons.total() >= 5)
_PROMOTABLE = GracePeriod("a lesson is ready for promotion", lambda f: f.promotable_lessons)
_OUTCOME = GracePeriod("a rule was saved or violated", lambda f: f.ever["save"] or f.ever["violation"])
_FIRED = GracePeriod("rules have fired 5 times", lambda f: f.ever["stopped"] + f.ever["warning"] >= 5)
CHECKS = {
    "File health": [
        Check(
            "files_present",
            "The workspace has its files",
            lambda f: not f.missing_files,
            "Run `hardwon init`: it makes what is missing, and nothing else.",
        ),
        Check(
            "rules_readable",
            "Every rule file can be read",
            lambda f: not f.broken,
            "Fix the files that `hardwon doctor` names; until then only their last good version holds.",
        ),
        Check(
            "fields_known",
            "No field or setting looks misspelt",
            lambda f: not f.warnings,
            "Correct the fields that `hardwon doctor` names.",
        ),
        Check(
            "phrases_readable",
            "Your own feedback phrases, if any, can be read",
            lambda f: f.phrases_are_readable,
            "Make .hardwon/feedback-signals.json valid JSON, or remove it.",
        ),
        Check(
            "no_faults",
            f"No fault was logged in {LATELY} days",
            lambda f: not f.faults_lately,
            "Read the faults with `hardwon doctor`, and clear them with `hardwon doctor --fix`.",
        ),
    ],
    "Event quality": [
        Check(
            "event_count",
            "At least 5 events are recorded",
            lambda f: f.recorded_event_count >= 5,
            "Run `hardwon learn` to read past conversations, or report events with `hardwon record`.",
            (_OLD_ENOUGH,),
        ),
        Check(
            "event_types",
            "Events are of more than one type",
            lambda f: sum(f.ever[kind] > 0 for kind in RECORDED) > 1,
            "Record what worked as well as what did not: `hardwon record success --solution TEXT`.",
            (_OLD_ENOUGH, _EVENTS),
        ),
        Check(
            "event_categories",
            "Recent events have more than one category",
            lambda f: len(f.categories) > 1,
            "Give `hardwon record` a --category, so that `hardwon patterns` can group events.",
            (_OLD_ENOUGH, _REPORTS),
        ),
        Check(
            "event_freshness",
            f"An event was recorded in the last {LATELY} days",
            lambda f: any(f.lately[kind] for kind in RECORDED),
            "Run `hardwon learn` to catch up on recent conversations, or `hardwon extract` on a daily log.",
            (_OLD_ENOUGH,),
        ),
    ],
    "Rule quality": [
        Check(
            "rule_count",
            "There is a rule",
            lambda f: f.rules,
            "Make one with `hardwon teach`, or accept a proposal in `hardwon review`.",
            (_OLD_ENOUGH,),
        ),
        Check(
            "rule_variety",
            "Rules are of more than one type or category",
            lambda f: len({(rule.type, rule.category) for rule in f.rules}) > 1,
            "Give rules a `type` (MUST, NEVER, CHECK or PREFER) and a `category`.",
            (_OLD_ENOUGH, _RULES),
        ),
        Check(
            "rules_traceable",
            "Half of the rules give their source or a reason",
            lambda f: 0 < len(f.rules) <= 2 * sum(bool(rule.source or rule.body) for rule in f.rules),
            "Write a line of reason under each rule's title, or name its lesson in `source`.",
            (_OLD_ENOUGH, _RULES),
        ),
        Check(
            "rule_confidence",
            "Some rule has a confidence of 0.5 or more",
            lambda f: f.confident_rules,
            "Look through `hardwon decay`, and `hardwon confirm` the rules that still hold.",
            (_OLD_ENOUGH, _RULES),
        ),
        Check(
            "rules_enforced",
            "Some rule has a matcher",
            _A_MATCHER.is_over,
            "Give a rule a `command`, `paths` or `match`: advice is shown, but never enforced.",
            (_OLD_ENOUGH, _RULES),
        ),
    ],
    "Lesson quality": [
        Check(
            "lesson_count",
            "Events have led to a lesson or a proposal",
            lambda f: f.lessons.total() or f.proposals,
            "See what recurs with `hardwon patterns`, and keep it with `hardwon lesson add`.",
            (_OLD_ENOUGH, _EVENTS),
        ),
        Check(
            "promotion_rate",
            "Half of the promotable lessons have become rules",
            lambda f: f.lessons["promoted"] >= max(1, f.promotable_lessons),
            "Run `hardwon promote`, then `hardwon review`.",
            (_OLD_ENOUGH, _PROMOTABLE),
        ),
        Check(
            "lessons_applied",
            "A lesson has been applied",
            lambda f: f.ever["lesson_applied"],
            "When a lesson helps, run `hardwon lesson apply ID`, or record the success.",
            (_OLD_ENOUGH, _LESSONS),
        ),
        Check(
            "review_current",
            f"No proposal has waited {LATELY} days",
            lambda f: not f.review_is_overdue,
            "Accept or reject what waits in `hardwon review`.",
        ),
    ],
    "Enforcement chain": [
        Check(
            "hooks_installed",
            "An agent client runs the hooks",
            lambda f: f.hooks and not any(one.problems for one in f.hooks),
            "Run `hardwon init --agent NAME`; `hardwon doctor` says what is wrong with existing hooks.",
        ),
        Check(
            "rules_reach_agent",
            f"A rule reached an agent in the last {LATELY} days",
            lambda f: f.lately["rule_loaded"],
            "Set `load: always` on the rules for every start; `hardwon why ID` says why one was not shown.",
            (_OLD_ENOUGH, _A_RULE),
        ),
        Check(
            "hooks_fired",
            f"The hooks saw a tool call in the last {LATELY} days",
            lambda f: f.lately["call"],
            "Work with an agent in this project; if you have, run `hardwon doctor`.",
            (_OLD_ENOUGH,),
        ),
        Check(
            "weekly_report",
            "There is a recent weekly report",
            lambda f: f.reported_lately,
            "Run `hardwon patterns`, or leave `auto_maintain` on.",
            (_OLD_ENOUGH,),
        ),
        Check(
            "tracking_current",
            f"Events were tracked in the last {LATELY} days",
            lambda f: f.maintained_lately,
            "Run `hardwon maintain`, or leave `auto_maintain` on.",
            (_OLD_ENOUGH,),
        ),
    ],
    "Loop effectiveness": [
        Check(
            "loop_feedback",
            "Rules get feedback: saves, confirmations or wrong firings",
            lambda f: f.ever["validated"] or f.ever["wrong"] or f.ever["save"] or _LOOP_CATEGORIES & {*f.categories},
            "Say which rules hold with `hardwon confirm`, and which fired wrongly with `hardwon wrong`.",
            (_OLD_ENOUGH, _RULES),
        ),
        Check(
            "no_repeats",
            f"No rule was violated in the last {LATELY} days",
            lambda f: not f.lately["violation"],
            "Give each rule that `hardwon patterns` lists under Regressions a matcher, or `enforce: deny`.",
        ),
        Check(
            "guard_in_use",
            "The guard has fired, or been consulted",
            lambda f: any(f.ever[kind] for kind in (*FIRINGS, "check")),
            "Try the matchers on past calls with `hardwon backtest`; an agent without hooks can run `hardwon guard`.",
            (_OLD_ENOUGH, _A_MATCHER),
        ),
        Check(
            "saves_outnumber_violations",
            "Saves outnumber violations",
            lambda f: f.ever["save"] > f.ever["violation"],
            "Set `enforce: deny` on the rules that `hardwon metrics` shows are still broken.",
            (_OUTCOME,),
        ),
        Check(
            "firings_stand",
            "Most firings are neither overridden nor marked wrong",
            lambda f: 2 * (f.ever["override"] + f.ever["wrong"]) < f.ever["stopped"] + f.ever["warning"],
            "Narrow the rules with overrides in `hardwon metrics`, with `hardwon edit`.",
            (_FIRED,),
        ),
    ],
}
