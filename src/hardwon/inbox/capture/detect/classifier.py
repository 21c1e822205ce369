"""The linear model. Each sentence gets odds of its own, and a message has a label if any of its sentences has."""

from __future__ import annotations

from itertools import pairwise

from hardwon.inbox.capture.detect import table_files
from hardwon.inbox.capture.detect.cue_sentences import OTHER, Sentence

# "feedback" is a correction or a rule.
QUESTIONS = ("feedback", "rule", "praise")
WORDING = "="  # starts the features that are made of words
_OPENERS = ("filler", "please", ",", ":", "<number>")
_UNTELLING = (OTHER, ",", ":", "filler", "please", "<number>")
_E = 2.718281828459045


def sentence_odds(sentences: list[list[str]], weights: dict[str, str] | None = None) -> dict[str, list[float]]:
    """Returns, for each question, the odds of each sentence.

    A feature's weights are hundredths, one for each question.
    """
    table = table_files.table("weights") if weights is None else weights
    odds: dict[str, list[float]] = {question: [] for question in QUESTIONS}
    for features in sentences:
        columns = " ".join([table.get(feature, "") for feature in features]).split()
        for index, question in enumerate(QUESTIONS):
            odds[question].append(_E ** (sum(map(int, columns[index :: len(QUESTIONS)])) / 100))
    return odds


def chance(odds: list[float], factor: float = 1.0) -> float:
    """Returns the chance that at least one sentence has the label.

    `factor` multiplies the odds by what else is known.
    """
    against = 1.0
    for each in odds:
        against /= 1 + each * factor
    return 1 - against


def features(message: list[Sentence]) -> list[list[str]]:
    """Returns what the model sees of each sentence. Features made of cues carry over from one language to another."""
    size = "size " + str(min(len(message).bit_length(), 4))
    return [[size, *_of_sentence(sentence, index == 0)] for index, sentence in enumerate(message)]


def _of_sentence(sentence: Sentence, first: bool) -> list[str]:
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
    if sentence.shouts:
        found.append("shouts")
    if sentence.stop == "?":
        found += ["?", *(f"{kind}?" for kind in kinds)]
    found += [WORDING + word for word in sentence.words]
    found += [f"{WORDING}{a} {b}" for a, b in pairwise(["^", *sentence.words])]
    return list(dict.fromkeys(found))
