"""Tell corrections, standing rules and praise from the rest of what a person types."""

from __future__ import annotations

from hardwon.inbox.capture.detect.classifier import chance, features, sentence_odds
from hardwon.inbox.capture.detect.cue_sentences import LASTING, Sentence, read
from hardwon.model.record import Record
from hardwon.text import word_lists

FEEDBACK_FROM, RULE_FROM, PRAISE_FROM = 0.53, 0.5, 0.4
RULE_FROM_IF_SAID = 0.2  # for feedback that says "from now on", "remember" or the like

# Set by judgement: the labelled messages come without their conversation. Words typed after a refused call are
# mostly about that call, while a conversation's first message has nothing to correct.
_FACTORS = {"start": 0.4, "rejected": 8.0}


class Signal(Record):
    """`label` is "rule", "correction", "praise" or "none", and `probability` is how likely that label is.

    `statement` is the part of the message that says what to do or to avoid; empty if it does not say.
    `wants_recorded`: the person asks the agent to remember a rule or write it down.
    `repeated`: the person complains that an earlier instruction or a rule was ignored.
    """

    def __init__(
        self,
        label: str = "none",
        statement: str = "",
        wants_recorded: bool = False,
        repeated: bool = False,
        probability: float = 1.0,
    ) -> None:
        self.label = label
        self.statement = statement
        self.wants_recorded = wants_recorded
        self.repeated = repeated
        self.probability = probability


def detect(text: str, after: str = "", weights: dict[str, str] | None = None) -> Signal:
    """Classifies a person's message.

    `after` is what the agent just did: "start", "acted", "failed", "rejected", or empty if unknown.

    `weights` take the place of the shipped ones.
    """
    message = read(text)
    if not message:
        return Signal()
    signal = _label(message, sentence_odds(features(message), weights), after)
    if signal.label == "none" and after not in ("", "start") and _exclaims_a_program(message):
        return Signal("correction", probability=FEEDBACK_FROM)
    return signal


def _label(message: list[Sentence], odds: dict[str, list[float]], after: str) -> Signal:
    rule = chance(odds["rule"])
    feedback = max(rule, chance(odds["feedback"], _FACTORS.get(after, 1.0)))
    if feedback < FEEDBACK_FROM:
        praise = chance(odds["praise"])
        if praise >= PRAISE_FROM:
            return Signal("praise", probability=round(praise, 3))
        return Signal(probability=round(1 - max(feedback, praise), 3))

    from hardwon.inbox.capture.detect.statement import statement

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


def _exclaims_a_program(message: list[Sentence]) -> bool:
    """Whether the message only shouts a program's name.

    As "pnpm!!" does. Said calmly, a lone name is more likely the answer to a question.
    """
    sentence = message[0]
    if len(message) > 1 or len(sentence.words) > 3:
        return False
    if sentence.stop != "!" and not sentence.written.isupper():
        return False
    programs = word_lists.read("programs")["programs"].split()
    cues = [cue for cue in sentence.cues if cue[0] not in (",", "please", "anger", "filler")]
    named = [sentence.wording(cue).strip("` ").partition(" ")[0] for cue in cues]
    return bool(named) and all(name in programs or name.startswith("--") for name in named)
