"""Turns a verdict into a reply, given what this conversation has already been told and allowed."""

from __future__ import annotations

from hardwon.capture import calls
from hardwon.model import clock
from hardwon.model.hook_event import MARK
from hardwon.model.verdict import Match, Verdict
from hardwon.state import allowances

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from hardwon.effects.call import ResolvedCall
    from hardwon.hook.context import HookContext

LONG_GAP = 30 * 60  # seconds after which a warning is given again
_HEADINGS = {
    "deny": "Stopped: this call breaks a rule of this project. Follow the rule; do not work around it.",
    "ask": "This call needs the person's approval.",
    "remind": "Held once, so that you read this first. Make sure that the call follows it, then run it again.",
    "warn": "This call goes against a rule of this project. Put it right, and follow the rule from now on.",
}


def enforce(hook: HookContext, call: ResolvedCall, verdict: Verdict) -> None:
    if hook.book.personal():
        from hardwon.workflows import precedence

        verdict = precedence.settled(hook.book, verdict)
    matches = [found for match in verdict.matches if (found := _still_due(hook, match))]
    excused = [match for match in matches if allowances.holds(hook.workspace, match.rule.slug)]
    # Leave is spent only on a call that then runs.
    if any(match.enforce in ("deny", "remind") for match in matches if match not in excused):
        matches, excused = [match for match in matches if match not in excused], []
    excused = [match for match in excused if allowances.use(hook.workspace, match.rule.slug)]
    verdict = Verdict([match for match in matches if match not in excused], verdict.question)
    decision = verdict.decision
    told = [match for match in verdict.matches if decision != "warn" or _is_news(hook, match)]
    if decision == "warn":
        hook.tell(_text(hook, decision, told) if told else "")
    elif decision != "none":
        hook.reply.decision = "ask" if decision == "ask" else "deny"
        hook.reply.reason = _text(hook, decision, told, verdict.question)
    hook.attempt(lambda _: _record(hook, call, verdict, told, excused))
    if decision == "ask" and hook.client.CAN_ASK:
        hook.tell(
            _text(hook, Verdict(told).decision, told) if told else ""
        )  # the dialog's text does not reach the model
        if verdict.question:
            from hardwon.hook.teaching import preview

            hook.attempt(lambda _: preview(hook, call))


def _still_due(hook: HookContext, match: Match) -> Match | None:
    if match.enforce != "remind":
        return match
    if hook.agent.reminded[match.rule.slug]:
        return None
    hook.agent.reminded[match.rule.slug] = True
    # If the reminder cannot be remembered, holding the call would hold every retry too.
    return match if hook.conversation.memory.save() else Match(match.rule, "warn", match.note, match.path)


def _is_news(hook: HookContext, match: Match) -> bool:
    told = hook.agent.warned[f"{match.rule.slug} {match.path}"]
    return not told or told[0] != hook.agent.context or abs(clock.now() - told[1]) > LONG_GAP


def _text(hook: HookContext, decision: str, matches: list[Match], question: str = "") -> str:
    stopping = [match.rule.slug for match in matches if match.enforce in ("deny", "ask")]
    way_out = ""
    if stopping and (decision == "deny" or not hook.client.CAN_ASK):
        import shlex

        way_out = f"If it really must run, the person can let it through with: hardwon allow {shlex.quote(stopping[0])}"
    elif "`hardwon " in question and not hook.client.CAN_ASK:
        way_out = "The person must run it themselves. To propose a rule, run `hardwon lesson add 'RULE' --review`."
    parts = [f"{MARK} {_HEADINGS[decision]}", question]
    room = hook.room // (2 if decision == "ask" else 1) - 600
    for match in matches:
        for text in (match.text, f"{match.rule.title[:200]} (see `hardwon show rule:{match.rule.slug}`)"):
            if (size := len(text.encode(errors="replace")) + 2) <= room:
                parts.append(text)
                room -= size
                break
    return "\n\n".join(filter(None, [*parts, way_out]))


def _record(hook: HookContext, call: ResolvedCall, verdict: Verdict, told: list[Match], excused: list[Match]) -> None:
    decision = verdict.decision
    for match in excused:
        hook.record("override", match.rule, **_details(call, match))
    for match in told:
        hook.note_shown(match.rule, match.enforce, again=match.enforce == "remind")
        hook.agent.warned[f"{match.rule.slug} {match.path}"] = [hook.agent.context, clock.now()]
    for match in verdict.matches:
        hook.conversation.fired = match.rule.slug
        if match.enforce in ("deny", "ask"):
            hook.record("stopped", match.rule, **_details(call, match))
        elif match.enforce == "warn" and decision in ("warn", "ask"):
            again = hook.conversation.warned[match.rule.slug]
            hook.record("violation" if again else "warning", match.rule, **_details(call, match))
            hook.conversation.warned[match.rule.slug] = True
    if held := [match.rule.slug for match in verdict.matches if match.enforce in ("deny", "ask")]:
        hook.conversation.held[calls.identity(call.action)] = held


def _details(call: ResolvedCall, match: Match) -> dict[str, Any]:
    """The call, in words and as an example, for marking the firing as wrong."""
    example: str | dict[str, str] = calls.clipped(call.line, 2000)
    if not call.line:
        edit = next(edit for edit in call.edits if match.path in edit.names)
        change = calls.stored_change(edit.changes[-1], call.cwd, call.root, [])
        example = {"path": match.path, "content": change["after"][:1000]}
        if not edit.creates:
            example["before"] = change["before"][:1000]
    return {"problem": example if call.line else f"edit {match.path}", "data": {"example": example}}
