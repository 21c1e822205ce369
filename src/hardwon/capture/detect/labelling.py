"""From a message's odds to its signal."""

from __future__ import annotations

from hardwon.capture.detect.classifier import chance
from hardwon.capture.detect.cue_sentences import LASTING, Sentence
from hardwon.capture.detect.signal import Signal

FEEDBACK_FROM, RULE_FROM, PRAISE_FROM = 0.53, 0.5, 0.4
RULE_FROM_IF_SAID = 0.2  # for feedback that says "from now on", "remember" or the like

# Set by judgement: the labelled messages come without their conversation. Words typed after a refused call are
# mostly about that call, while a conversation's first message has nothing to correct.
_FACTORS = {"start": 0.4, "rejected": 8.0}


def label(message: list[Sentence], odds: dict[str, list[float]], after: str = "") -> Signal:
    rule = chance(odds["rule"])
    feedback = max(rule, chance(odds["feedback"], _FACTORS.get(after, 1.0)))
    if feedback < FEEDBACK_FROM:
        praise = chance(odds["praise"])
        if praise >= PRAISE_FROM:
            return Signal("praise", probability=round(praise, 3))
        return Signal(probability=round(1 - max(feedback, praise), 3))

    from hardwon.capture.detect.statement import statement

    is_said = any(sentence.kinds & LASTING or sentence.asks_to_record for sentence in message)
    is_rule = rule >= (RULE_FROM_IF_SAID if is_said else RULE_FROM)
    return Signal(
        "rule" if is_rule else "correction",
        statement(message, odds["rule" if is_rule else "feedback"]),
        wants_recorded=is_rule and any(map(_asks_to_remember, message)),
        repeated=any(map(_complains_of_repeat, message)),
        probability=round(rule if is_rule else feedback, 3),
    )


def _asks_to_remember(sentence: Sentence) -> bool:
    return sentence.asks_to_record or "remember" in sentence.kinds


def _complains_of_repeat(sentence: Sentence) -> bool:
    kinds = sentence.kinds
    if kinds & {"repeated", "told", "ignored"}:
        return True
    if kinds & {"rulebook", "<rules>"} and not sentence.asks_to_record:
        return bool(kinds & {"why", "whyyou", "youerred"} or ("says" in kinds and kinds & {"youdid", "you", "not"}))
    return "again" in kinds and (sentence.cues[0][0] == "again" or bool(kinds & {"youdid", "youerred", "whyyou"}))
