"""Tells whether words plainly state a rule that outlasts the task."""

from hardwon.inbox.capture.detect.cue_sentences import OTHER, Sentence, read
from hardwon.inbox.capture.detect.trimming import cut, directs

# These are about the agent only where they open the sentence.
_OPENINGS = frozenset(("never", "always", "habit", "here"))
_ANNOUNCING = frozenset(("henceforth", "remember"))
_ORDERING = ("first", "later")  # these order two steps as often as they postpone one
_PRONOUNS = ("it", "its", "them", "that", "thats")


def is_limited(message: str, statement: str) -> bool:
    """Whether its sentence is tied to the present work, as by "for now", "in this PR" or "these files"."""
    return any(map(_is_limited, _sentences(message, statement)))


def is_plain(message: str, statement: str) -> bool:
    """Whether it is put as a standing order to the agent. "Make the CLI always print errors" is about the program."""
    return any(_opens_as_a_rule(one) for one in _sentences(message, statement) if one.stop != "?")


def _opens_as_a_rule(sentence: Sentence) -> bool:
    opening, said = {kind for kind, _, _ in sentence.cues[:2]}, cut(sentence)
    if _is_lead_in(sentence) and sentence.kinds & {"rulebook", *_ANNOUNCING}:
        return True
    is_announced = bool(sentence.kinds & _ANNOUNCING) or sentence.asks_to_record
    return (
        bool(opening & _ANNOUNCING) or (bool(said) and said[0][0] in _OPENINGS) or (is_announced and directs(said[:1]))
    )


def _is_lead_in(sentence: Sentence) -> bool:
    return any(kind == ":" and sentence.text[end:].lstrip("* ")[:1] in "\r\n" for kind, _, end in sentence.cues)


def _is_limited(sentence: Sentence) -> bool:
    cues = sentence.cues
    for cue, following in zip(cues, [*cues[1:], (":", 0, 0)], strict=True):
        if cue[0] == "fornow" and sentence.wording(cue) not in _ORDERING:
            return True
        if cue[0] == "it" and sentence.wording(cue) not in _PRONOUNS and following[0] in (OTHER, "work", "program"):
            return not sentence.asks_to_record
    return False


def _sentences(message: str, statement: str) -> list[Sentence]:
    """Returns the message's sentences that the statement was cut from, and the lead-in of its list."""
    sentences, starts = read(message), [" ".join(one.words[-3:]) for one in read(statement)]
    own = [one for one in sentences if any(start in " ".join(one.words) for start in starts)]
    lead_in = list(filter(_is_lead_in, sentences[:1]))
    return [*lead_in, *own] if own else read(statement)
