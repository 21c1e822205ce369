"""Splits a message that lists several rules, and tells lasting rules from ones meant only for the current task."""

from __future__ import annotations

import re

from hardwon.base.text.sentences import extract_prose
from hardwon.inbox.detect import classify_feedback
from hardwon.inbox.detect.cue_sentences import OTHER, Sentence, parse_tagged_sentences
from hardwon.inbox.detect.statement import (
    continues_rule,
    cues_without_lead_in_or_closing,
    has_directive,
    refers_to_earlier_text,
)

MAX_ITEMS = 50
_BULLET = re.compile(r"(?:[-*+•–]\s+|\(?\d{1,2}[.)]\s+|\d{1,2}、|\(?[a-z]\)\s+)(?:\[[ xX]\]\s+)?")
_NUMBER = re.compile(r"(?<!\S)\(?(\d{1,2})[.)]\s+")
# A lead-in with one of these changes what its items mean: "Never:", "When you release:", "In `web/`:".
_BINDING = frozenset(("never", "dont", "dontwant", "quit", "not", "no", "without", "whenever", "if", "<code>"))
_PLACING = ("in ", "for ", "on ", "before ", "after ", "inside ", "under ", "during ", "ask ")
# These are about the agent only where they open the sentence.
_OPENINGS = frozenset(("never", "always", "habit", "here"))
_ANNOUNCING = frozenset(("henceforth", "remember"))
_ORDERING = ("first", "later")  # these order two steps as often as they postpone one
_PRONOUNS = ("it", "its", "them", "that", "thats")


def listed_rules(message: str) -> list[str]:
    """Returns each rule of a message that has two or more, worded to stand alone. Empty for any other message.

    Every item of a list counts, so call this only for a message that is known to be a rule or a correction. Without a
    list, a line or sentence counts if the detector takes it for a rule.
    """
    lines = [part for line in extract_prose(message).splitlines() for part in _split_inline_numbered_list(line)]
    items = (
        _split_into_list_items(lines) if sum(bool(_BULLET.match(line)) for line in lines) > 1 else _split_rules(message)
    )
    items = list(dict.fromkeys(items))
    return items[:MAX_ITEMS] if len(items) > 1 else []


def _split_inline_numbered_list(line: str) -> list[str]:
    """Splits a list that stands on one line: "Rules: 1) ... 2) ..."."""
    marks = list(_NUMBER.finditer(line))
    if len(marks) < 2 or [int(mark[1]) for mark in marks] != list(range(1, len(marks) + 1)):
        return [line]
    starts = [0, *(mark.start() for mark in marks), len(line)]
    return [part for at in range(len(marks) + 1) if (part := line[starts[at] : starts[at + 1]].strip(" ,;"))]


def _split_into_list_items(lines: list[str]) -> list[str]:
    items: list[str] = []
    lead_in, in_item = "", False
    for line in lines:
        bullet = _BULLET.match(line)
        text = line[bullet.end() :] if bullet else line.lstrip("# ")
        if text.rstrip("*").endswith((":", "：")) or line.startswith("#"):
            lead_in, in_item = _lead_in_condition(text.replace("**", "")), False
        elif bullet:
            items.append(f"{lead_in} {text}".strip())
            in_item = True
        elif in_item and line[:1].islower() and not items[-1].endswith((".", "!")) and len(items[-1]) > 50:
            items[-1] += f" {line}"  # a wrapped line
        else:
            items += _split_rules(line)
            in_item = False
    return items


def _lead_in_condition(lead_in: str) -> str:
    """Returns the condition that a list's introduction puts on its items, such as "In tests:", or empty."""
    last = parse_tagged_sentences(lead_in)[-1:]
    if not last:
        return ""
    text = last[0].text[last[0].cues[0][1] :].rstrip(":： ")
    places = "here" not in last[0].kinds and any(f" {one}" in f" {text.lower()}" for one in _PLACING)
    return f"{text}:" if places or last[0].kinds & _BINDING else ""


def _split_rules(text: str) -> list[str]:
    """Splits a text into separate rules. A reason, an exception or an alternative stays with the rule before it."""
    found: list[str] = []
    message = parse_tagged_sentences(text)
    for at, sentence in enumerate(message):
        end = message[at + 1].cues[0][1] if at + 1 < len(message) else None
        written = sentence.text[sentence.cues[0][1] : end].strip()
        signal, cues = classify_feedback(written), cues_without_lead_in_or_closing(sentence)
        before = cues_without_lead_in_or_closing(message[at - 1]) if found else []
        offers = any(kind in ("use", "prefer", "instead") for kind, _, _ in before + cues)
        is_alternative = before and offers and continues_rule(message[at - 1 : at + 1], before, cues, True)
        attached = is_alternative or (before and refers_to_earlier_text(sentence, cues))
        orders = len(cues) > 1 and has_directive(cues[:1]) and sentence.stop != "?"
        if (orders or (signal.label == "rule" and signal.statement)) and not attached:
            found.append(signal.statement or written.rstrip("."))
        elif found and sentence.stop != "?" and not sentence.kinds & {"thanks", "praise"}:
            found[-1] = f"{found[-1].rstrip('.')}. {written}"
    return found


def is_temporary(message: str, statement: str) -> bool:
    """Returns whether a statement is only about the present work, as with "for now" or "in this PR"."""
    return any(map(_is_limited_to_current_task, _source_sentences(message, statement)))


def is_standing_instruction(message: str, statement: str) -> bool:
    """Returns whether a statement is a standing order to the agent, and not a request about the program."""
    return any(_opens_as_a_rule(one) for one in _source_sentences(message, statement) if one.stop != "?")


def _opens_as_a_rule(sentence: Sentence) -> bool:
    opening, said = {kind for kind, _, _ in sentence.cues[:2]}, cues_without_lead_in_or_closing(sentence)
    if _is_lead_in(sentence) and sentence.kinds & {"rulebook", *_ANNOUNCING}:
        return True
    is_announced = bool(sentence.kinds & _ANNOUNCING) or sentence.asks_to_record_rule
    return (
        bool(opening & _ANNOUNCING)
        or (bool(said) and said[0][0] in _OPENINGS)
        or (is_announced and has_directive(said[:1]))
    )


def _is_lead_in(sentence: Sentence) -> bool:
    return any(kind == ":" and sentence.text[end:].lstrip("* ")[:1] in "\r\n" for kind, _, end in sentence.cues)


def _is_limited_to_current_task(sentence: Sentence) -> bool:
    cues = sentence.cues
    for cue, following in zip(cues, [*cues[1:], (":", 0, 0)], strict=True):
        if cue[0] == "fornow" and sentence.text_of_cue(cue) not in _ORDERING:
            return True
        if cue[0] == "it" and sentence.text_of_cue(cue) not in _PRONOUNS and following[0] in (OTHER, "work", "program"):
            return not sentence.asks_to_record_rule
    return False


def _source_sentences(message: str, statement: str) -> list[Sentence]:
    """Returns the sentences of a message from which a statement was extracted, plus any introduction to its list."""
    sentences, starts = (
        parse_tagged_sentences(message),
        [" ".join(one.words[-3:]) for one in parse_tagged_sentences(statement)],
    )
    own = [one for one in sentences if any(start in " ".join(one.words) for start in starts)]
    lead_in = list(filter(_is_lead_in, sentences[:1]))
    return [*lead_in, *own] if own else parse_tagged_sentences(statement)
