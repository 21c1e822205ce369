"""Keeps the agent from ending its turn while rules are broken. Each breach is reported only once."""

from __future__ import annotations

from hardwon.base.hook_event import MARK
from hardwon.base.strings import one_line
from hardwon.guard.firing_example import matchers_checksum
from hardwon.guard.secrets import redact
from hardwon.hook import enforcing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.guard.verdict import Match, Verdict
    from hardwon.hook.context import HookContext


MAX_HOLDS = 4  # in a turn


def block_end_of_turn(hook: HookContext, verdict: Verdict) -> None:
    verdict = enforcing.drop_overridden_personal_rules(hook, verdict)
    holder = hook.agent if hook.event.subagent else hook.conversation  # what a subagent leaves still holds the turn
    earlier = holder.holds
    told = {key for keys in earlier for key in keys}
    due = [one for one in verdict.matches if one.enforce != "remind" or not hook.agent.reminded[one.rule.slug]]
    due = [one for one in due if _breach_key(one) not in told and len(earlier) < MAX_HOLDS]
    asked = [one for one in verdict.asked if _breach_key(one) not in told]
    excused = enforcing.use_allowances(hook, due)
    for match in enforcing.first_match_per_rule([*excused, *asked]):
        hook.record_rule_event("override", match.rule, match.root, problem=_breach_location_text(match))
    if due or asked:
        holder.holds = [*earlier, list(map(_breach_key, due + asked))]
    due = [match for match in due if match not in excused]
    # A reminder about a write comes too late once a script has made it.
    holding = [one for one in due if one.enforce != "warn" and (one.enforce, one.kind) != ("remind", "tree")]
    for match in holding:
        hook.agent.reminded[match.rule.slug] |= match.enforce == "remind"
    # If the hold cannot be remembered, it could be repeated without end.
    if not due or not hook.conversation.memory.save():
        return
    heading = "Before you finish:" if holding else "Your last turn went against these rules. Put that right:"
    text = "\n\n".join([f"{MARK} {heading}", *enforcing.explain_matches(due, hook.reply_bytes_left // 2 - 100)])
    if holding:
        hook.reply.decision, hook.reply.reason = "deny", text
    else:
        hook.tell_model(text)
        hook.notify_person([f"not done: {match.rule.title}" for match in enforcing.first_match_per_rule(due)])
    for match in enforcing.first_match_per_rule(due):
        hook.record_rule_shown(match.rule, "stop", root=match.root)
        hook.conversation.fired = match.rule.slug
        if match.enforce != "remind":
            kind = "stopped" if match in holding else "warning"
            data = {"matchers": matchers_checksum(match.rule), **_firing_subject_fields(match)}
            hook.record_rule_event(kind, match.rule, match.root, problem=_breach_location_text(match), data=data)
    enforcing.record_stopped_actions(hook, holding)


def _breach_key(match: Match) -> str:
    return (
        f"{match.rule.slug} {match.path} {match.changed_at}"
        if match.kind == "tree"
        else f"{match.rule.slug} {match.kind}"
    )


def _firing_subject_fields(match: Match) -> dict[str, object]:
    """Returns what the rule fired on, for marking the firing as wrong."""
    return {"reply": True} if match.kind == "reply" else {"finished": redact(match.path)}


def _breach_location_text(match: Match) -> str:
    return "the reply" if match.kind == "reply" else one_line(redact(f"end of turn {match.path}"), 200)
