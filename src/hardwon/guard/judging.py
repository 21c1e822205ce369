"""The verdict on a live call, from all the rules of one workspace and Hardwon's protection of itself."""

from __future__ import annotations

from hardwon.guard.prefiltering import candidates, may_need_asking
from hardwon.model import prefilter
from hardwon.model.verdict import Verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.disk.workspace import Workspace
    from hardwon.effects.call import ResolvedCall
    from hardwon.guard.prefiltering import Rules
    from hardwon.model.rule import Rule

_LIMITS = {
    "too_long": "This command is too long for Hardwon to check against the rules.",
    "too_deep": "This command is nested too deeply for Hardwon to check against the rules.",
}


def judge(workspace: Workspace, call: ResolvedCall, rules: list[Rule], agents: tuple[str, ...] = ()) -> Verdict:
    """Returns the verdict on a live call.

    `rules` are the call's `candidates`. `agents` are the caller's names; with none, every rule applies.
    """
    if len(call.line) > prefilter.MAX_LINE:
        return Verdict([], _LIMITS["too_long"])
    verdict = _evaluated(rules, call, agents)
    question = ""
    if may_need_asking(call):
        from hardwon.guard import protection

        question, verdict.is_own_command = protection.question(workspace, call)
        verdict.lifts_rules = bool(question)
    if prefilter.may_pass_limits(call.line):
        call.reading  # noqa: B018  (past a limit the answer is `ask`, whichever words are in the line)
    verdict.question = question or _LIMITS.get(call.problem, "")
    return verdict


def by_rules(rules: Rules, call: ResolvedCall, agents: tuple[str, ...] = ()) -> Verdict:
    return _evaluated(candidates(rules, call), call, agents)


def _evaluated(rules: list[Rule], call: ResolvedCall, agents: tuple[str, ...]) -> Verdict:
    if not (rules := [rule for rule in rules if not agents or rule.applies_to(*agents)]):
        return Verdict([])
    from hardwon.guard.evaluation import evaluate

    return evaluate(rules, call)
