"""What is left of a sentence without its lead-in, its closing words and its request to record it."""

from __future__ import annotations

from hardwon.inbox.capture.detect.cue_sentences import BOOKS, OTHER, PAUSES, Sentence, Word

DIRECTIVES = frozenset(("dont", "quit", "never", "always", "whenever", "habit", "prefer", "use", "instead", "should"))
SUBJECTS = frozenset(("<code>", "<quote>", "<rules>", "work", "talk", "program", "build", "note", "excess"))

# Dropped where they open a sentence.
_LEAD_INS = frozenset(
    (*PAUSES, "filler", "please", "henceforth", "future", "remember", "repeated", "anger", "<number>")
)
# These talk about the message, not about the work.
_REMARKS = frozenset(("repeated", "told", "ignored", "remember", "henceforth", "future", "wrong", "notwanted"))
# Dropped only where they fill an opening clause: "No, use pnpm", but "no console.log in tests".
_ASIDES = _LEAD_INS | _REMARKS | {"no", "yes", "wait", "actually", "again", "thanks", "good", "praise", "mine"}
_SMALL = frozenset(("it", "i", "you", "saying"))
_TRAILERS = frozenset((*PAUSES, "please", "henceforth", "future", "thanks", "anger", "remember"))
_DENIALS = frozenset(("no", "not", "without", "dontwant"))
_BREAKS = (*PAUSES, "filler")


def cut(sentence: Sentence) -> list[Word]:
    cues = _without_lead_in(_without_request(sentence) if sentence.asks_to_record else sentence.cues, sentence)
    for at in range(max(len(cues) - 2, 1), len(cues)):
        if cues[at - 1][0] in _BREAKS and cues[at][0] in ("remember", "repeated"):
            cues = cues[:at]
            break
    while cues and (cues[-1][0] in _TRAILERS or _dangles(cues, sentence)):
        if cues[-1][0] == "future" and cues[-2:][0][0] in ("never", "dont"):
            break  # "never do that again"
        cues = cues[:-1]
    return cues


def directs(cues: list[Word]) -> bool:
    return any(kind in DIRECTIVES for kind, _, _ in cues)


def _dangles(cues: list[Word], sentence: Sentence) -> bool:
    """Whether the sentence ends in a leftover word.

    An "and" whose clause was cut off, or an ", ok", but not the end of "when I say so".
    """
    return cues[-1][0] == "filler" and (cues[-1] is not sentence.cues[-1] or cues[-2:][0][0] in _BREAKS)


def _without_request(sentence: Sentence) -> list[Word]:
    """The rule stands before the request to record it ("..., add that to AGENTS.md") or after ("add a rule: ...")."""
    cues = sentence.cues
    kinds = [kind for kind, _, _ in cues]
    book = next(at for at, kind in enumerate(kinds) if kind in BOOKS)
    start = max((at for at in range(book) if kinds[at] in _BREAKS), default=0)
    before = _without_lead_in(cues[:start], sentence)
    end = _start_of_rule(sentence, book + 1)
    after = cues[end:]
    if {"future", "remember"}.intersection(kinds[end:]) and not SUBJECTS.intersection(kinds[end:]) - {"build"}:
        after = []  # "so that it does not happen again"
    if len(before) > 1 and (directs(before) or not after):
        return before
    return after


def _start_of_rule(sentence: Sentence, start: int) -> int:
    """Finds where the rule starts in a request to record one.

    It follows a colon or a "that", or has an order in it. Anything else goes on about the request.
    """
    cues, introduced = sentence.cues, False
    for at in range(start, len(cues)):
        kind = cues[at][0]
        if kind in (":", "saying") or sentence.wording(cues[at]) == "that":
            introduced = True
        elif introduced and kind not in (",", "you", "filler", "henceforth"):
            return at
        elif kind in _DENIALS or kind in DIRECTIVES:
            return start if OTHER in (one[0] for one in cues[start:at]) and cues[at - 1][0] not in _BREAKS else at
    return len(cues)


def _without_lead_in(cues: list[Word], sentence: Sentence) -> list[Word]:
    while cues:
        kinds = [kind for kind, _, _ in cues]
        pause = next((at for at, kind in enumerate(kinds) if kind in PAUSES), 0)
        if pause and _is_aside(set(kinds[:pause]), kinds[pause], cues[pause + 1 :]):
            cues = cues[pause + 1 :]
        elif kinds[0] in ("henceforth", "future") and kinds[1:2] == ["you"] and pause:
            break  # "next time you hit an error, stop" needs its condition
        elif kinds[0] in ("remember", "repeated", "told") and kinds[1:2] == ["saying"]:
            cues = cues[2:]
        elif kinds[0] in _LEAD_INS or _lacks_its_comma(cues, sentence):
            cues = cues[1:]
        else:
            break
    return cues


def _lacks_its_comma(cues: list[Word], sentence: Sentence) -> bool:
    """Whether an opening interjection has no comma after it.

    As "wait use pnpm" does. In most languages the word for "no" also denies the verb after it, and must stay.
    """
    if not directs(cues[1:2]) or cues[0][0] not in _ASIDES - {"notwanted"}:
        return False
    is_english = (sentence.wording(cues[0]), sentence.wording(cues[1])) == ("no", "use")
    return cues[0][0] != "no" or is_english or sentence.wording(cues[1]).startswith("do")


def _is_aside(kinds: set[str], pause: str, rest: list[Word]) -> bool:
    """Whether an opening clause only announces the rest, as "I told you before," and "One more point:" do."""
    if kinds <= _ASIDES | _SMALL:
        return True
    if kinds & {"repeated", "told"}:
        return directs(rest[:2]) and not kinds & (SUBJECTS | DIRECTIVES | _DENIALS)
    if pause != ":" or kinds & SUBJECTS - {"note"} or kinds & {"whenever", "if", "dont", "never"}:
        return False
    return "remember" in kinds or "henceforth" in kinds or (directs(rest[:2]) and not kinds & _DENIALS)
