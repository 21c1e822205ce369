"""What the model sees of a sentence. Features made of cues carry over from one language to another."""

from __future__ import annotations

from itertools import pairwise

from hardwon.capture.detect.cue_sentences import OTHER, Sentence

WORDING = "="  # starts the features that are made of words
_OPENERS = ("filler", "please", ",", ":", "<number>")
_UNTELLING = (OTHER, ",", ":", "filler", "please", "<number>")


def features(message: list[Sentence]) -> list[list[str]]:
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
