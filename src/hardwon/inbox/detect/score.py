"""Scores a message as feedback, using built-in weighted phrases and the user's `feedback-signals.json`."""

from __future__ import annotations

import json
import os
import re

from hardwon.base.errors import BadInput
from hardwon.base.record import Record
from hardwon.base.text.negation import is_negated
from hardwon.base.text.sentences import extract_prose
from hardwon.base.text.tokens import tokenise
from hardwon.base.text.word_lists import fold_text, is_written_without_spaces
from hardwon.inbox.detect import MessageClassification

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


FILE = ".hardwon/feedback-signals.json"
# Each list of phrases, the key under `scoring` that weighs it, and its weight otherwise.
GROUPS = {
    ("positive", "strong"): ("strong_positive", 1.0),
    ("positive", "moderate"): ("moderate_positive", 0.6),
    ("positive", "subtle"): ("subtle_positive", 0.3),
    ("negative", "strong"): ("strong_negative", -1.0),
    ("negative", "moderate"): ("moderate_negative", -0.6),
    ("negative", "subtle"): ("subtle_negative", -0.3),
    ("correction", "direct"): ("direct_correction", -0.5),
    ("correction", "preference"): ("preference_correction", 0.0),
    ("correction", "priority"): ("priority_correction", 0.0),
    ("feature_request", "explicit"): ("explicit_feature_request", 0.0),
    ("feature_request", "implicit"): ("implicit_feature_request", 0.0),
    ("knowledge_gap", "patterns"): ("knowledge_gap", 0.0),
}
THRESHOLDS = {"positive": 0.8, "negative": -0.5}
_HEAVIEST = 1000
_NO_PRAISE = frozenset(("would", "pixel"))  # "would be perfect"
_QUOTED = re.compile(r'`[^`\n]{0,300}`|["“][^"“”\n]{0,300}["”]')


class FeedbackScore(Record):
    def __init__(self, signal_score: float, matches: list[dict[str, Any]], capture_reason: str) -> None:
        self.signal_score = signal_score
        self.matches = matches
        self.should_capture = bool(capture_reason)
        self.capture_reason = capture_reason


def load_builtin_and_custom_phrases(custom: Any) -> FeedbackPhrases:
    with open(os.path.join(os.path.dirname(__file__), "feedback-signals.json"), encoding="utf-8") as file:
        return FeedbackPhrases(json.load(file), custom)


def score_feedback(text: str, signal: MessageClassification, phrases: FeedbackPhrases) -> FeedbackScore:
    matches = phrases.matches(text)
    points = total_weight(matches)
    if side := phrases.polarity(points):
        return FeedbackScore(points, matches, f"{side} feedback: {points:g} reaches {phrases.thresholds[side]:g}")
    return FeedbackScore(points, matches, "" if signal.label == "none" else f"labelled as {signal.label}")


def label_by_custom_phrases(signal: MessageClassification, text: str, custom: Any) -> MessageClassification:
    """Labels a message by the user's own phrases, if the classifier gave it no label."""
    if signal.label != "none":
        return signal
    phrases = FeedbackPhrases(custom)
    matches = phrases.matches(text)
    side = phrases.polarity(total_weight(matches))
    if side == "positive":
        return MessageClassification("praise")
    if side or any(match["type"] == "correction" for match in matches):
        return MessageClassification("correction", _sentence_with_listed_phrase(text, phrases))
    return signal


def _sentence_with_listed_phrase(text: str, phrases: FeedbackPhrases) -> str:
    from hardwon.inbox.detect.cue_sentences import parse_tagged_sentences
    from hardwon.inbox.detect.statement import extract_rule_sentence

    message = parse_tagged_sentences(text)
    return (
        extract_rule_sentence(message, [float(bool(phrases.matches(one.written))) for one in message])
        if message
        else ""
    )


class FeedbackPhrases:
    """Holds the weighted phrases of a feedback-signals file.

    Every part of a document is optional, and unknown keys are passed over. Raises BadInput.
    """

    def __init__(self, *documents: Any) -> None:
        """Loads the phrase lists from the documents. A later document overrides an earlier one."""
        self.groups: dict[str, tuple[str, str]] = {}
        self.weights = {group: weight for group, (_, weight) in GROUPS.items()}
        self.thresholds = dict(THRESHOLDS)
        for document in documents:
            for group, (key, _) in GROUPS.items():
                self.groups |= dict.fromkeys(_phrase_list(document, "signals", *group), group)
                self.weights[group] = _number_setting(document, "scoring", key, self.weights[group])
            for side, value in self.thresholds.items():
                self.thresholds[side] = _number_setting(document, "auto_capture_threshold", side, value)

    def matches(self, message: str) -> list[dict[str, Any]]:
        """Returns the feedback phrases found in a message, in order. A phrase inside a longer match does not count."""
        text = _normalise_message(extract_prose(message), unquoted=True)
        found = {}
        for phrase in sorted((phrase for phrase in self.groups if phrase in text), key=len, reverse=True):
            kind, strength = group = self.groups[phrase]
            places = [at for at in _find_phrase(phrase, text) if kind != "positive" or not _is_negated(text, at)]
            if places:
                found[places[0]] = {"phrase": phrase, "type": kind, "strength": strength, "weight": self.weights[group]}
            letters = list(text)
            for at in places:
                letters[at : at + len(phrase)] = "\0" * len(phrase)
            text = "".join(letters)
        return [found[at] for at in sorted(found)]

    def polarity(self, total: float) -> str:
        """Returns "positive" or "negative" if the score reaches that threshold, or else ""."""
        if total > 0 and total >= self.thresholds["positive"]:
            return "positive"
        return "negative" if total < 0 and total <= self.thresholds["negative"] else ""


def total_weight(matches: list[dict[str, Any]]) -> float:
    return round(float(sum(match["weight"] for match in matches)), 2)


def _normalise_message(text: str, unquoted: bool = False) -> str:
    if unquoted and (rest := _QUOTED.sub(" ", text)).strip():
        text = rest
    return " ".join(fold_text(text).replace("'", "").split())


def _find_phrase(phrase: str, text: str) -> list[int]:
    places, at = [], text.find(phrase)
    while at >= 0:
        end = at + len(phrase)
        whole = not _are_word_characters(text[at - 1 : at], phrase[0]) and not _are_word_characters(
            text[end : end + 1], phrase[-1]
        )
        if whole:
            places.append(at)
        at = text.find(phrase, end if whole else at + 1)
    return places


def _are_word_characters(*letters: str) -> bool:
    """Returns whether two characters belong to one word.

    Chinese and Japanese have no spaces, so there a phrase may start anywhere.
    """
    return all((letter.isalnum() or letter == "_") and not is_written_without_spaces(letter) for letter in letters)


def _is_negated(text: str, at: int) -> bool:
    before = tokenise(text[max(at - 30, 0) : at + 1])
    return is_negated(before, len(before) - 1, reach=1) or any(one.text in _NO_PRAISE for one in before[-3:-1])


def _get_nested_value(document: Any, *keys: str) -> Any:
    for depth, key in enumerate(keys):
        if document is None:
            break
        if not isinstance(document, dict):
            raise _config_error(keys[:depth], "an object")
        document = document.get(key)
    return document


def _phrase_list(document: Any, *keys: str) -> list[str]:
    listed = _get_nested_value(document, *keys) or []
    listed = [listed] if isinstance(listed, str) else listed
    if not isinstance(listed, list) or not all(isinstance(phrase, str) for phrase in listed):
        raise _config_error(keys, "a list of phrases")
    return [phrase for phrase in map(_normalise_message, listed) if phrase]


def _number_setting(document: Any, section: str, key: str, default: float) -> float:
    value = _get_nested_value(document, section, key)
    if value is None:
        return default
    if type(value) not in (int, float) or not abs(value) <= _HEAVIEST:
        raise _config_error((section, key), f"a number from -{_HEAVIEST} to {_HEAVIEST}")
    return float(value)


def _config_error(keys: tuple[str, ...], expected: str) -> BadInput:
    return BadInput("bad_config", f"{FILE}: {'.'.join(keys) or 'the whole'} must be {expected}")
