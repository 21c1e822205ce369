"""The audit's checks. Each has a hint on how to pass, and the conditions that must be met before it can fail."""

from collections.abc import Callable
from dataclasses import dataclass

from hardwon.model.event import FIRINGS, RECORDED
from hardwon.workflows.audit.facts import LATELY, Facts


@dataclass(frozen=True)
class Wait:
    until: str
    is_over: Callable[[Facts], object]


@dataclass(frozen=True)
class Check:
    id: str
    title: str
    passes: Callable[[Facts], object]
    hint: str
    waits: tuple[Wait, ...] = ()


# The hooks give no category to what they capture, so only reported events are expected to have one.
_REPORTED = ("mistake", "success", "debug_session", "discovery")
_LOOP_CATEGORIES = {"hardwon", "learning", "learning-loop", "meta"}
_OLD_ENOUGH = Wait(f"the project is {LATELY} days old", lambda f: f.age >= LATELY)
_EVENTS = Wait("there are 20 events", lambda f: f.events >= 20)
_REPORTS = Wait("20 events were reported with `record`", lambda f: sum(f.ever[kind] for kind in _REPORTED) >= 20)
_A_RULE = Wait("there is a rule", lambda f: f.rules)
_RULES = Wait("there are 5 rules", lambda f: len(f.rules) >= 5)
_A_MATCHER = Wait("a rule has a matcher", lambda f: any(not rule.is_advice for rule in f.rules))
_LESSONS = Wait("there are 5 lessons", lambda f: f.lessons.total() >= 5)
_PROMOTABLE = Wait("a lesson is ready for promotion", lambda f: f.promotable_lessons)
_OUTCOME = Wait("a rule was saved or violated", lambda f: f.ever["save"] or f.ever["violation"])
_FIRED = Wait("rules have fired 5 times", lambda f: f.ever["stopped"] + f.ever["warning"] >= 5)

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
            lambda f: f.events >= 5,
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
