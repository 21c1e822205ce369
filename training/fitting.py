"""Fits the weights: logistic odds for each sentence, learnt from the labels of whole messages."""

import math
import random
from collections import Counter

from hardwon.inbox.detect import QUESTIONS, WORDING, features_per_sentence
from hardwon.inbox.detect.cue_sentences import parse_tagged_sentences
from training.sources import Message

YES = {"feedback": ("rule", "correction"), "rule": ("rule",), "praise": ("praise",)}
EPOCHS, RATE = 24, 0.25
# Lone cues are held back least, since they carry over best to other authors.
PENALTY = {"wording": 4.0, "pair": 8.0, "cue": 0.5}
REAL_WEIGHT = 2.0
SEEN_AT_LEAST = 2
LIGHTEST = 5  # hundredths; lighter weights only make the table slower to load
_LONG = ("later", "size 2", "size 3", "size 4", "length 5", "length 6", "length 7")
_WRITTEN = "written "

Example = tuple[list[list[str]], str, float]  # each sentence's features, the label, the weight


def fit(written: list[Message], real: list[Message]) -> dict[str, str]:
    """Words count only if the written messages have them, so nothing of the real ones' text is shipped."""
    own = _examples(written, 1.0)
    theirs = _examples(real, REAL_WEIGHT)
    if real:
        # Long real messages are feedback far less often than long written ones. Unshipped weights take up the gap.
        for sentences, _, _ in own:
            for sentence in sentences:
                sentence += [_WRITTEN + name for name in sentence if name in _LONG]
    seen = _counts(own)
    seen.update({name: n for name, n in _counts(theirs).items() if name in seen or not name.startswith(WORDING)})
    names = sorted(name for name, n in seen.items() if n >= SEEN_AT_LEAST)
    columns = [_descend(own + theirs, names, YES[question]) for question in QUESTIONS]
    rows = {name: [round(100 * column[index]) for column in columns] for index, name in enumerate(names)}
    return {
        name: " ".join(map(str, row))
        for name, row in rows.items()
        if max(map(abs, row)) >= LIGHTEST and not name.startswith(_WRITTEN)
    }


def _examples(messages: list[Message], weight: float) -> list[Example]:
    return [
        (found, message.label, weight)
        for message in messages
        if (found := features_per_sentence(parse_tagged_sentences(message.text)))
    ]


def _counts(examples: list[Example]) -> Counter[str]:
    return Counter(name for sentences, _, _ in examples for name in set().union(*sentences))


def _descend(examples: list[Example], names: list[str], yes: tuple[str, ...]) -> list[float]:
    """AdaGrad on the log loss. Each feature's L2 penalty is spread over the sentences that have it."""
    index = {name: at for at, name in enumerate(names)}
    rows = [
        ([[index[name] for name in sentence if name in index] for sentence in sentences], label in yes, weight)
        for sentences, label, weight in examples
    ]
    uses = Counter(at for sentences, _, _ in rows for sentence in sentences for at in sentence)
    shrink = [_penalty(name) / uses[at] for at, name in enumerate(names)]
    weights, squares = [0.0] * len(names), [0.3] * len(names)
    weights[index["bias"]] = -3.0
    draw = random.Random(0)
    for epoch in range(EPOCHS):
        draw.shuffle(rows)
        rate = RATE * min(1.0, 2 * (1 - epoch / EPOCHS))
        for sentences, positive, weight in rows:
            chances = [1 / (1 + math.exp(-sum(map(weights.__getitem__, sentence)))) for sentence in sentences]
            none = math.prod(1 - each for each in chances)
            pull = weight * (-none / max(1 - none, 1e-9) if positive else 1.0)
            for sentence, each in zip(sentences, chances, strict=True):
                slope = pull * each
                for at in sentence:
                    step = slope + shrink[at] * weights[at]
                    squares[at] += step * step
                    weights[at] -= rate * step / squares[at] ** 0.5
    return weights


def _penalty(name: str) -> float:
    if name == "bias":
        return 0.0
    return PENALTY["wording" if name.startswith(WORDING) else "cue" if name.isalpha() else "pair"]
