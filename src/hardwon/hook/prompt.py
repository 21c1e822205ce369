"""On a prompt: capture a correction, and show the rules that the prompt concerns."""

from __future__ import annotations

from hardwon.capture import messages
from hardwon.model.hook_event import MARK
from hardwon.recall import choosing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.hook.context import Visit
    from hardwon.model.rule import Rule

_NAMES_A_RULE = 1.0  # a score; a weaker match is worth showing, but not blaming


def handle(visit: Visit) -> None:
    text = visit.moment.text
    relevant = choosing.by_words(visit.book, text)
    if text:  # a prompt that no person typed, such as our own at the end of a turn, begins no turn
        visit.memory.tidy()
        visit.attempt(lambda _: _capture(visit, relevant))
        visit.mark_time("turn began")
        visit.changes |= {"turn held": None, "fired": None, visit.own("last"): "acted"}
        visit.changes["began"] = visit.recall("began") or visit.changes["turn began"]
    # What the budget left out at the start does not drip into every later prompt.
    due = {
        slug: score
        for slug, score in choosing.always(visit.book).items()
        if visit.recall(visit.own(f"left out {slug}")) != visit.context_number
    }
    visit.show(due | {slug: score + due.get(slug, 0) for slug, score in relevant.items()}, "prompt")


def _capture(visit: Visit, relevant: dict[str, float]) -> None:
    phrases = None

    def read_phrases(_: Visit) -> None:
        nonlocal phrases
        phrases = messages.own_phrases(visit.workspace)

    visit.attempt(read_phrases)
    signal = messages.signal_of(visit.moment.text, visit.recall(visit.own("last")) or "", phrases)
    if signal.label == "none":
        return
    event = messages.event_of(visit.moment, signal)
    visit.entries.append(messages.entry(visit.moment, event))
    if signal.repeated and (rule := _ignored(visit, relevant)):
        event.data["rule"] = rule.slug
        visit.tell(f"{MARK} The person says that this rule was not followed:\n\n{rule.text}")
        visit.note_shown(rule, "complaint", again=True)
    elif signal.wants_recorded:
        from hardwon.hook.teaching import nudge

        nudge(visit)


def _ignored(visit: Visit, relevant: dict[str, float]) -> Rule | None:
    """The rule that a complaint is about: the one that its words name, or else one that fired in the last turn."""
    named = [slug for slug, score in relevant.items() if score >= _NAMES_A_RULE]
    slug = max(named, key=relevant.__getitem__) if named else visit.recall("fired")
    return visit.book.get(slug) if slug else None
