"""Checks the agent's reply against the rules. The verdict is acted on at the end of the turn."""

from __future__ import annotations

from hardwon.base.tool_call import ToolCall
from hardwon.guard.judging import judge_by_rules_only
from hardwon.guard.verdict import Match, Verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.hook.context import HookContext


def handle(hook: HookContext) -> None:
    """Judges a reply that arrives before the end of the turn, and keeps the matches. The reply is never stored."""
    hook.conversation.replied = [vars(match) | {"rule": match.rule.slug} for match in _judge_reply(hook).matches]


def reply_verdict(hook: HookContext) -> Verdict:
    """Returns the verdict on the agent's final reply: the one in this event, or else the last one judged."""
    kept, hook.conversation.replied = hook.conversation.replied, []
    if hook.event.text:
        return _judge_reply(hook)
    matches = []
    for fields in kept:
        for book in hook.scopes.own_and_parent_rulebooks():
            if book.workspace.root == fields.get("root") and (rule := book.get(str(fields["rule"]))):
                matches.append(match := Match(rule, rule.enforce))
                vars(match).update(fields, rule=rule)
    return Verdict(matches)


def _judge_reply(hook: HookContext) -> Verdict:
    found = Verdict([])
    for book in hook.scopes.own_and_parent_rulebooks() if hook.event.text else ():
        call = hook.scopes.resolve_call(book, ToolCall(cwd=hook.event.cwd))
        call.reply = hook.event.text
        found = found.merged_with(judge_by_rules_only(book, call, hook.agents))
    return found
