"""What a message is about, as search terms, and which messages say nothing of their own."""

import re
from collections import defaultdict
from functools import lru_cache

from hardwon.inbox.capture.detect import cue_sentences
from hardwon.inbox.history import Message
from hardwon.text.prose import prose
from hardwon.text.terms import terms

_MAX_TERMS = 25
_SHORT = 40  # characters; a go-ahead is no longer
_TEMPLATE_WORDS, _TEMPLATE_START = 20, 100  # nobody types so many words alike, in so many characters, three times
_LOOP = 5  # times in a row
_NOT_WORDS = re.compile(r"\S*://\S+|(?<!\S)\S*/|\.\w{1,4}\b")  # a URL, a path's folders, an extension
# Handing the work over is the person's call every time, so it is never the repeat: "commit, and update the changelog".
_HANDING_OVER = frozenset(terms("git commit amend push pull request pr merge rebase main master"))


@lru_cache(maxsize=4096)
def subject(text: str) -> tuple[str, ...]:
    """Returns the distinct terms of the person's own words, less a go-ahead and what is done with git."""
    said = (prose(text) or text.partition("\n")[0][:80])[:600]
    for sentence in cue_sentences.read(said)[:1] if len(said) <= _SHORT else ():
        said = sentence.text
        for _, start, end in (cue for cue in sentence.cues if cue[0] in ("yes", "filler", "please")):
            said = said[:start] + " " * (end - start) + said[end:]
    found = dict.fromkeys(terms(_NOT_WORDS.sub("", said)))
    return tuple(term for term in found if term not in _HANDING_OVER and not term.isdigit())[:_MAX_TERMS]


def reports_a_failure(text: str) -> bool:
    return any("fails" in sentence.kinds for sentence in cue_sentences.read(text[:300])[:2])


def typed(messages: list[Message]) -> list[Message]:
    """Returns the messages less those that a script or a template sent."""
    openings: defaultdict[str, set[str]] = defaultdict(set)
    by_conversation: defaultdict[str, list[str]] = defaultdict(list)
    for one in messages:
        openings[_opening(one)].add(one.conversation)
        by_conversation[one.conversation].append(one.text)
    looped = {
        texts[at]
        for texts in by_conversation.values()
        for at in range(len(texts) - _LOOP + 1)
        if texts[at] == texts[at + 1] and len(set(texts[at : at + _LOOP])) == 1
    }
    templates = {opening for opening, names in openings.items() if opening and len(names) >= 3}
    return [one for one in messages if one.text not in looped and _opening(one) not in templates]


def _opening(message: Message) -> str:
    """Returns the start of a long message, without its numbers. Empty for a short one."""
    start = message.text[:400]
    return re.sub(r"\d+", "", start)[:_TEMPLATE_START] if len(start.split()) >= _TEMPLATE_WORDS else ""
