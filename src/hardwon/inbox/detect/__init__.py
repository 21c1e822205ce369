"""Tells corrections, standing rules and praise from the rest of what a person types.

A linear model gives each sentence odds, and a message has a label if any of its sentences has.
"""

from __future__ import annotations

from itertools import pairwise

from hardwon.base.record import Record
from hardwon.base.text import word_lists
from hardwon.inbox.detect import cue_sentences
from hardwon.inbox.detect.cue_sentences import LASTING, OTHER, Sentence, parse_tagged_sentences

FEEDBACK_FROM, RULE_FROM, PRAISE_FROM = 0.53, 0.5, 0.4
RULE_FROM_IF_SAID = 0.2  # for feedback that says "from now on", "remember" or the like
# Set by judgement: the labelled messages come without their conversation. Words typed after a refused call are
# mostly about that call, while a conversation's first message has nothing to correct.
_FACTORS = {"start": 0.4, "rejected": 8.0}
# "feedback" is a correction or a rule.
QUESTIONS = ("feedback", "rule", "praise")
WORDING = "="  # starts the features that are made of words
_OPENERS = ("filler", "please", ",", ":", "<number>")
_UNTELLING = (OTHER, ",", ":", "filler", "please", "<number>")
_E = 2.718281828459045


class MessageClassification(Record):
    """The classification of a message.

    `label` is "rule", "correction", "praise" or "none", and `probability` is how likely that label is.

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


def classify_feedback(text: str, after: str = "", weights: dict[str, str] | None = None) -> MessageClassification:
    """Classifies a person's message.

    `after` is what the agent just did: "start", "acted", "failed", "rejected", or empty if unknown.

    `weights` take the place of the shipped ones.
    """
    message = parse_tagged_sentences(text)
    if not message:
        return MessageClassification()
    signal = _choose_label(message, sentence_odds(features_per_sentence(message), weights), after)
    if signal.label == "none" and after not in ("", "start") and _is_only_a_program_name(message):
        return MessageClassification("correction", probability=FEEDBACK_FROM)
    return signal


def _choose_label(message: list[Sentence], odds: dict[str, list[float]], after: str) -> MessageClassification:
    rule = probability_any_has_label(odds["rule"])
    feedback = max(rule, probability_any_has_label(odds["feedback"], _FACTORS.get(after, 1.0)))
    if feedback < FEEDBACK_FROM:
        praise = probability_any_has_label(odds["praise"])
        if praise >= PRAISE_FROM:
            return MessageClassification("praise", probability=round(praise, 3))
        return MessageClassification(probability=round(1 - max(feedback, praise), 3))

    from hardwon.inbox.detect.statement import extract_rule_sentence

    is_said = any(sentence.kinds & LASTING or sentence.asks_to_record_rule for sentence in message)
    is_rule = rule >= (RULE_FROM_IF_SAID if is_said else RULE_FROM)
    return MessageClassification(
        "rule" if is_rule else "correction",
        extract_rule_sentence(message, odds["rule" if is_rule else "feedback"]),
        wants_recorded=is_rule and any(map(_asks_to_remember, message)),
        repeated=any(map(_complains_of_repeat, message)),
        probability=round(rule if is_rule else feedback, 3),
    )


def _asks_to_remember(sentence: Sentence) -> bool:
    return sentence.asks_to_record_rule or "remember" in sentence.kinds


def _complains_of_repeat(sentence: Sentence) -> bool:
    kinds = sentence.kinds
    if kinds & {"repeated", "told", "ignored"}:
        return True
    if kinds & {"rulebook", "<rules>"} and not sentence.asks_to_record_rule:
        return bool(kinds & {"why", "whyyou", "youerred"} or ("says" in kinds and kinds & {"youdid", "you", "not"}))
    return "again" in kinds and (sentence.cues[0][0] == "again" or bool(kinds & {"youdid", "youerred", "whyyou"}))


def _is_only_a_program_name(message: list[Sentence]) -> bool:
    """Returns whether the message only shouts a program's name, as in "pnpm!!".

    Said calmly, a lone name is more likely the answer to a question.
    """
    sentence = message[0]
    if len(message) > 1 or len(sentence.words) > 3:
        return False
    if sentence.stop != "!" and not sentence.written.isupper():
        return False
    programs = word_lists.read("programs")["programs"].split()
    cues = [cue for cue in sentence.cues if cue[0] not in (",", "please", "anger", "filler")]
    named = [sentence.text_of_cue(cue).strip("` ").partition(" ")[0] for cue in cues]
    return bool(named) and all(name in programs or name.startswith("--") for name in named)


def sentence_odds(sentences: list[list[str]], weights: dict[str, str] | None = None) -> dict[str, list[float]]:
    """Returns each sentence's odds for each of the classifier's labels.

    The table gives each feature one weight for each label, in hundredths.
    """
    table = cue_sentences.load_table("weights") if weights is None else weights
    odds: dict[str, list[float]] = {question: [] for question in QUESTIONS}
    for features in sentences:
        columns = " ".join([table.get(feature, "") for feature in features]).split()
        for index, question in enumerate(QUESTIONS):
            odds[question].append(_E ** (sum(map(int, columns[index :: len(QUESTIONS)])) / 100))
    return odds


def probability_any_has_label(odds: list[float], factor: float = 1.0) -> float:
    """Returns the probability that at least one sentence has the label, given each one's odds.

    `factor` scales the odds, to account for the message's context.
    """
    against = 1.0
    for each in odds:
        against /= 1 + each * factor
    return 1 - against


def features_per_sentence(message: list[Sentence]) -> list[list[str]]:
    """Returns the classifier's features for each sentence. Those made of cue words work across languages."""
    size = "size " + str(min(len(message).bit_length(), 4))
    return [[size, *_sentence_features(sentence, index == 0)] for index, sentence in enumerate(message)]


def _sentence_features(sentence: Sentence, first: bool) -> list[str]:
    shape: list[str] = []
    for kind, _, _ in sentence.cues:
        if (kind != shape[-1] and kind not in _OPENERS[:2]) if shape else kind not in _OPENERS:
            shape.append(kind)
    kinds = [kind for kind in shape if kind not in _UNTELLING]
    found = ["bias", "first" if first else "later", f"length {len(sentence.words).bit_length()}", *kinds]
    found += [f"{a} {b}" for a, b in pairwise(["^", *shape, "$"])]
    found += [f"{a}>{b}" for at, a in enumerate(kinds) for b in kinds[at + 1 : at + 4]]
    opening = " ".join(shape[:2])
    found.append(f"^ {opening}")
    if sentence.stop == "!":
        found.append("!")
    if first:
        found += [f"^^ {opening}", *(f"^^ {kind}" for kind in shape[:1])]
    if sentence.is_shouted:
        found.append("shouts")
    if sentence.stop == "?":
        found += ["?", *(f"{kind}?" for kind in kinds)]
    found += [WORDING + word for word in sentence.words]
    found += [f"{WORDING}{a} {b}" for a, b in pairwise(["^", *sentence.words])]
    return list(dict.fromkeys(found))
