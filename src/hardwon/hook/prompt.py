"""On a prompt: capture a correction, and show the rules that the prompt concerns."""

from __future__ import annotations

from hardwon.hook import turn
from hardwon.inbox.capture import messages
from hardwon.model.hook_event import MARK
from hardwon.model.strings import checksum
from hardwon.recall import choosing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.hook.context import HookContext
    from hardwon.model.rule import Rule
    from hardwon.rules.rulebook import Rulebook

_NAMES_A_RULE = 1.0  # a score; a weaker match is worth showing, but not blaming


def handle(hook: HookContext) -> None:
    moment = hook.moment
    if checksum(moment.text or moment.request) in hook.conversation.scheduled:
        moment.text = moment.request = ""
    if moment.ended_tasks:
        from hardwon.hook import background_runs

        hook.attempt(background_runs.note_ends)
    text = moment.text or moment.request
    relevant = choosing.by_words(hook.book, text)
    if text:  # a prompt that no person typed, such as our own at the end of a turn, begins no turn
        if moment.text and hook.workspace.captures:
            hook.attempt(lambda _: _capture(hook, relevant))
        hook.attempt(turn.begin)
    hook.show(lambda book: _due(hook, book, relevant if book is hook.book else choosing.by_words(book, text)), "prompt")


def _due(hook: HookContext, book: Rulebook, relevant: dict[str, float]) -> dict[str, float]:
    # What the budget left out at the start does not drip into every later prompt.
    agent = hook.agent
    due = {slug: score for slug, score in choosing.always(book).items() if agent.left_out[slug] != agent.context}
    return due | {slug: score + due.get(slug, 0) for slug, score in relevant.items()}


def _capture(hook: HookContext, relevant: dict[str, float]) -> None:
    hook.entries.append(messages.location(hook.moment, hook.moment.transcript, is_read=False))
    phrases = None

    def read_phrases(_: HookContext) -> None:
        nonlocal phrases
        phrases = messages.own_phrases(hook.workspace)

    hook.attempt(read_phrases)
    signal = messages.signal_of(hook.moment.text, hook.agent.last, phrases)
    if disputed := _disputed(hook, relevant):
        signal.label, signal.repeated = "correction", False
    if signal.label == "none":
        return
    from hardwon.hook import nudging

    event = messages.event_of(hook.moment, signal)
    hook.entries.append(messages.entry(hook.moment, event))
    if disputed:
        event.data["disputes"] = disputed
        nudging.to_narrow(hook, disputed)
    elif signal.repeated and (rule := _ignored(hook, relevant)):
        event.data["rule"] = rule.slug
        hook.tell(f"{MARK} The person says that this rule was not followed:\n\n{rule.text}")
        hook.note_shown(rule, "complaint", again=True)
        nudging.to_strengthen(hook, rule.slug)
    elif signal.label == "rule" or signal.repeated:
        nudging.to_draft(hook)


def _disputed(hook: HookContext, relevant: dict[str, float]) -> str:
    """Returns the rule that the message calls too strict or takes back: one that it names, or the last to stop."""
    slug, call = hook.conversation.last_stop or (hook.conversation.fired, "")
    text, best = hook.moment.text, max(relevant, key=relevant.__getitem__, default="")
    says_rule = "rule" in text.lower()
    named = best if best and (says_rule or relevant[best] >= _NAMES_A_RULE) else ""
    if not (slug or named):
        return ""
    from hardwon.text import disputes

    if slug and disputes.clears(text, call):
        return slug
    if (rule := hook.book.get(named if not slug or (named and slug not in relevant) else slug)) is None:
        return ""
    # "I changed my mind" may be about anything, so the rule must be named.
    if (rule.slug in relevant or says_rule) and disputes.withdraws(text, rule.title):
        return rule.slug
    blamed = rule if says_rule else hook.book.get(slug)
    return blamed.slug if blamed and not blamed.is_advice and disputes.blames_a_rule(text) else ""


def _ignored(hook: HookContext, relevant: dict[str, float]) -> Rule | None:
    """The rule that a complaint is about: the one that its words name, or else one that fired in the last turn."""
    named = [slug for slug, score in relevant.items() if score >= _NAMES_A_RULE]
    rule = hook.book.get(max(named, key=relevant.__getitem__) if named else hook.conversation.fired)
    return rule if rule and (named or not rule.values("requires")) else None  # the agent may have taken that step
