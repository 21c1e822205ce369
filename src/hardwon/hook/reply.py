"""The rules about the agent's reply. Their verdict is acted on at the end of the turn."""

from __future__ import annotations

from hardwon.base.tool_call import ToolCall
from hardwon.guard.judging import by_rules
from hardwon.guard.verdict import Match, Verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.hook.context import HookContext


def handle(hook: HookContext) -> None:
    """Keeps how a message matched, if it comes apart from the end of the turn. The reply itself is never stored."""
    hook.conversation.replied = [vars(match) | {"rule": match.rule.slug} for match in _judge(hook).matches]


def verdict(hook: HookContext) -> Verdict:
    """Judges the reply that the end of a turn carries, or else the last one reported."""
    kept, hook.conversation.replied = hook.conversation.replied, []
    if hook.moment.text:
        return _judge(hook)
    matches = []
    for fields in kept:
        for book in hook.scopes.chain():
            if book.workspace.root == fields.get("root") and (rule := book.get(str(fields["rule"]))):
                matches.append(match := Match(rule, rule.enforce))
                vars(match).update(fields, rule=rule)
    return Verdict(matches)


def _judge(hook: HookContext) -> Verdict:
    found = Verdict([])
    for book in hook.scopes.chain() if hook.moment.text else ():
        call = hook.scopes.resolve(book, ToolCall(cwd=hook.moment.cwd))
        call.reply = hook.moment.text
        found = found.joined(by_rules(book, call, hook.agents))
    return found
