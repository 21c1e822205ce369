"""Turns a verdict into a reply, given what this conversation has already been told and allowed."""

from __future__ import annotations

from hardwon.base import clock
from hardwon.base.hook_event import MARK
from hardwon.base.strings import one_line, shell_quote
from hardwon.guard import permission
from hardwon.guard.verdict import Match, Verdict
from hardwon.inbox.capture import calls

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from hardwon.guard.effects.call import ResolvedCall
    from hardwon.hook.context import HookContext
    from hardwon.rules.scopes import Views


LONG_GAP = 30 * 60  # seconds after which a warning is given again
_HEADINGS = {
    "deny": "Stopped: this call breaks a rule of this project. Follow the rule; do not work around it.",
    "ask": "This call needs the person's approval.",
    "remind": "Held once, so that you read this first. Make sure that the call follows it, then run it again.",
    "warn": "This call goes against a rule of this project. Put it right, and follow the rule from now on.",
}
_FILES_NAMED = 10
_UNSEEN = (
    "While a command of yours ran, this rule was broken in: {}. If your command did it, put those lines right."
    " If not, it may be the person's work: leave it as it is, and tell them."
)


def enforce(hook: HookContext, views: Views, verdict: Verdict) -> None:
    call = views[0][1]
    verdict = drop_overridden_personal_rules(hook, verdict)
    matches = _without_repeated_reminders(hook, verdict.matches)
    is_approved = calls.exact_call_key(call.action) in hook.conversation.approved
    excused = [match for match in matches if is_approved and match.enforce == "ask"]
    allowed = _allowed_matches(hook, [match for match in matches if match not in excused])
    # An allowance is spent only on a call that then runs.
    if any(match.enforce in ("deny", "remind") for match in matches if match not in allowed):
        matches, excused = [match for match in matches if match not in allowed + excused], []
    else:
        excused += use_allowances(hook, allowed) + verdict.asked
    verdict = verdict.with_matches([match for match in matches if match not in excused])
    decision = verdict.decision
    told = [match for match in verdict.matches if decision != "warn" or _is_reminder_due(hook, match)]
    if decision == "warn":
        hook.tell_model(_format_verdict_for_agent(hook, decision, told) if told else "")
    elif decision != "none":
        hook.reply.decision = "ask" if decision == "ask" else "deny"
        hook.reply.reason = _format_verdict_for_agent(hook, decision, told, verdict)
    hook.run_logging_errors(lambda _: _record_outcome(hook, views, verdict, told, excused))
    if decision == "ask" and hook.client.CAN_ASK:
        # The dialog's text does not reach the model.
        hook.tell_model(_format_verdict_for_agent(hook, Verdict(told).decision, told) if told else "")
    elif decision == "ask" and not verdict.question:
        hook.conversation.refused = [*hook.conversation.refused, calls.exact_call_key(call.action)]
    if verdict.is_own_command and decision == "ask":
        from hardwon.hook import approval

        hook.run_logging_errors(lambda _: approval.build_approval_dialog(hook, call))


def drop_overridden_personal_rules(hook: HookContext, verdict: Verdict) -> Verdict:
    """Drops matches of personal rules that a project rule overrides, and tells the person once about each."""
    verdict = hook.scopes.set_aside_overruled_matches(verdict)
    for match in verdict.overruled:
        if not hook.conversation.told[key := f"overruled {match.rule.slug}"]:
            hook.conversation.told[key] = True
            hook.notify_person([f"your personal rule:{match.rule.slug} is not enforced here. {match.note}"])
    return verdict


def use_allowances(hook: HookContext, matches: list[Match]) -> list[Match]:
    """Returns the matches that the person has allowed with `hardwon allow`, using up single-use allowances."""
    firsts = first_match_per_rule(_allowed_matches(hook, matches))
    used = [
        one.rule
        for one in firsts
        if permission.use_allowance(hook.scopes.rulebook_at(one.root).workspace, one.rule.slug)
    ]
    return [match for match in matches if match.rule in used]


def record_stopped_actions(hook: HookContext, matches: list[Match], call: str = "") -> None:
    """Remembers which actions were stopped, so that `hardwon allow` or a yes in the next message can permit them."""
    askable = [one for one in matches if "unless_asked" in one.rule.entries[one.entry].fields]
    acts = {f"{one.rule.slug} {act}" for one in askable for act in one.acts}
    hook.agent.just_stopped = sorted(acts)
    hook.conversation.stopped = sorted(acts.union(hook.conversation.stopped))
    for first in first_match_per_rule(matches):
        workspace = hook.scopes.rulebook_at(first.root).workspace
        permission.record_stopped_call(workspace, first.rule.slug, _actions_matched_by_rule(matches, first), call)


def _allowed_matches(hook: HookContext, matches: list[Match]) -> list[Match]:
    rules = [
        first.rule
        for first in first_match_per_rule(matches)
        if permission.is_allowed(
            hook.scopes.rulebook_at(first.root).workspace, first.rule.slug, _actions_matched_by_rule(matches, first)
        )
    ]
    return [match for match in matches if match.rule in rules]


def _actions_matched_by_rule(matches: list[Match], first: Match) -> list[str]:
    return [act for match in matches if match.rule == first.rule for act in match.acts]


def _without_repeated_reminders(hook: HookContext, matches: list[Match]) -> list[Match]:
    due = [match for match in matches if match.enforce != "remind" or not hook.agent.reminded[match.rule.slug]]
    reminders = [match for match in due if match.enforce == "remind"]
    for match in reminders:
        hook.agent.reminded[match.rule.slug] = True
    # If the reminder cannot be remembered, holding the call would hold every retry too.
    for match in reminders if reminders and not hook.conversation.memory.save() else ():
        match.enforce = "warn"
    return due


def _is_reminder_due(hook: HookContext, match: Match) -> bool:
    told = hook.agent.warned[f"{match.rule.slug} {match.path}"]
    return not told or told[0] != hook.agent.context or abs(clock.now() - told[1]) > LONG_GAP


def _format_verdict_for_agent(
    hook: HookContext, decision: str, matches: list[Match], verdict: Verdict | None = None
) -> str:
    question = verdict.question if verdict else ""
    stopping = [match for match in matches if match.enforce in ("deny", "ask")]
    way_out = ""
    if stopping and (decision == "deny" or not hook.client.CAN_ASK):
        way_out = _describe_how_to_allow(hook, stopping, takes_yes=decision == "ask" and not question)
    elif verdict and verdict.is_own_command and not hook.client.CAN_ASK:
        way_out = "The person must run it themselves, in a terminal. Anyone may propose a rule: `hardwon propose`."
    rules = explain_matches(matches, hook.reply_bytes_left // (2 if decision == "ask" else 1) - 600)
    return "\n\n".join(filter(None, [f"{MARK} {_HEADINGS[decision]}", question, *rules, way_out]))


def _describe_how_to_allow(hook: HookContext, stopping: list[Match], takes_yes: bool) -> str:
    first, is_one_of_several = stopping[0], len(hook.scopes.roots()) > 1
    allow = (
        "hardwon "
        + (f"-C {shell_quote(first.root)} " if is_one_of_several else "")
        + f"allow {shell_quote(first.rule.slug)}"
    )
    if takes_yes or all("unless_asked" in match.rule.entries[match.entry].fields for match in stopping):
        return f"Ask the person. If their next message is a yes, make the same call again. They can also run: {allow}"
    return f"If it really must run, the person can let it through with: {allow}"


def _record_outcome(hook: HookContext, views: Views, verdict: Verdict, told: list[Match], excused: list[Match]) -> None:
    decision = verdict.decision
    for match in first_match_per_rule(excused):
        hook.record_rule_event("override", match.rule, match.root, **_firing_details(views, match))
    for match in told:
        hook.agent.warned[f"{match.rule.slug} {match.path}"] = [hook.agent.context, clock.now()]
    for match in first_match_per_rule(told):
        hook.record_rule_shown(match.rule, match.enforce, again=match.enforce == "remind", root=match.root)
    for match in first_match_per_rule(verdict.matches):
        hook.conversation.fired = match.rule.slug
        if match.enforce in ("deny", "ask"):
            hook.record_rule_event("stopped", match.rule, match.root, **_firing_details(views, match))
        elif match.enforce == "warn" and decision in ("warn", "ask"):
            again = hook.conversation.warned[match.rule.slug]
            hook.record_rule_event(
                "violation" if again else "warning", match.rule, match.root, **_firing_details(views, match)
            )
            hook.conversation.warned[match.rule.slug] = True
    stopping = [match for match in first_match_per_rule(verdict.matches) if match.enforce in ("deny", "ask")]
    hook.conversation.held[calls.stable_call_key(views[0][1].action)] = [match.rule.slug for match in stopping]
    if stopping:
        call = _describe_call(views[0][1], stopping[0])[:200] if hook.workspace.captures else ""
        record_stopped_actions(hook, [match for match in verdict.matches if match.enforce in ("deny", "ask")], call)
        hook.conversation.last_stop = [stopping[0].rule.slug, call]


def _firing_details(views: Views, match: Match) -> dict[str, Any]:
    """Returns the call in words and as an example, so that the firing can later be marked as wrong."""
    from hardwon.guard.firing_example import example_from_firing, matchers_checksum

    call = next((call for _, call in views if call.root == match.root), views[0][1])
    example = example_from_firing(call, match)
    data = {"example": example, "matchers": matchers_checksum(match.rule)}
    return {"problem": _describe_call(call, match), "data": data if example else {}}


def _describe_call(call: ResolvedCall, match: Match) -> str:
    verb = {"read": "read", "tool": "".join(call.action.tools[:1])}.get(match.kind, "edit")
    return calls.redact_and_clip(call.action.command or f"{verb} {match.path}".strip(), 2000)


def first_match_per_rule(matches: list[Match]) -> list[Match]:
    firsts: dict[tuple[str, str], Match] = {}
    for match in matches:
        firsts.setdefault((match.rule.slug, match.rule.title), match)
    return list(firsts.values())


def explain_matches(matches: list[Match], room: int) -> list[str]:
    """Explains the broken rules to the agent, with a paragraph and a list of files for each.

    A rule whose text does not fit in `room` bytes is shown by its title.
    """
    parts = []
    for first in first_match_per_rule(matches):
        rule = first.rule
        files = _format_matched_files([match for match in matches if match.rule == rule and match.path])
        for text in (first.text, f"{rule.title[:200]} (see `hardwon show rule:{rule.slug}`)"):
            if (size := len(f"{text}{files}".encode(errors="replace")) + 2) <= room:
                parts.append(text + files)
                room -= size
                break
    return parts


def _format_matched_files(matches: list[Match]) -> str:
    places = [one_line(match.path, 120) + (f":{match.line}" if match.line else "") for match in matches]
    more = f" and {len(places) - _FILES_NAMED} more" if len(places) > _FILES_NAMED else ""
    wording = _UNSEEN if any(match.kind == "tree" for match in matches) else "Files: {}" if places[1:] else "File: {}"
    return "\n" + wording.format(", ".join(places[:_FILES_NAMED]) + more) if places else ""
