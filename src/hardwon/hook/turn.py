"""The start of a turn: a prompt that a person typed, and what it asks for."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.hook.context import HookContext


def begin(hook: HookContext) -> None:
    conversation, text = hook.conversation, hook.moment.text or hook.moment.request
    stopped, refused = conversation.stopped, conversation.refused
    hook.close_windows()
    conversation.begin_turn(hook.file_time)
    hook.mark_head()
    hook.agent.last, hook.agent.just_stopped = "acted", []
    if stopped or refused:
        from hardwon.text.requests import is_yes

        if is_yes(text, _last_stop(hook)):
            conversation.confirmed, conversation.approved = stopped, refused
    books = [book for book in hook.every_book() if book.has("asked")]
    if books:
        from hardwon.text.folding import fold

        rules = [rule for book in books for rule in book.prefiltered("asked", fold(text))]
        if phrases := {phrase for rule in rules for phrase in rule.values("unless_asked")}:
            from hardwon.guard.permission import stored
            from hardwon.text.requests import requests_for

            found = {phrase: requests_for(text, phrase) for phrase in sorted(phrases)}
            conversation.asked = {phrase: list(map(stored, asked)) for phrase, asked in found.items() if asked}
    conversation.memory.compact()


def take_answers(hook: HookContext) -> None:
    """Lets the call that was just stopped through, if the person said yes in the agent's question dialog."""
    from hardwon.text.requests import is_yes

    if all(is_yes(answer.removesuffix("(Recommended)"), _last_stop(hook)) for answer in hook.moment.answers):
        hook.conversation.confirmed = [*hook.conversation.confirmed, *hook.agent.just_stopped]
    hook.agent.just_stopped = []


def _last_stop(hook: HookContext) -> str:
    """Returns the words of the call that was last stopped, and those by which its rule can be asked for."""
    slug, call = hook.conversation.last_stop or ("", "")
    rule = hook.book.get(slug) if slug else None
    return " ".join([call, *(rule.values("unless_asked") if rule else ())])
