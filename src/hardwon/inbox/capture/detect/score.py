"""A message's feedback score, from weighted phrases: ours, and those of the user's `feedback-signals.json`."""

from __future__ import annotations

import json
import os

from hardwon.inbox.capture.detect import Signal
from hardwon.inbox.capture.detect.phrases import Phrases, total
from hardwon.model.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Score(Record):
    def __init__(self, signal_score: float, matches: list[dict[str, Any]], capture_reason: str) -> None:
        self.signal_score = signal_score
        self.matches = matches
        self.should_capture = bool(capture_reason)
        self.capture_reason = capture_reason


def with_ours(custom: Any) -> Phrases:
    with open(os.path.join(os.path.dirname(__file__), "feedback-signals.json"), encoding="utf-8") as file:
        return Phrases(json.load(file), custom)


def score(text: str, signal: Signal, phrases: Phrases) -> Score:
    matches = phrases.matches(text)
    points = total(matches)
    if side := phrases.side(points):
        return Score(points, matches, f"{side} feedback: {points:g} reaches {phrases.thresholds[side]:g}")
    return Score(points, matches, "" if signal.label == "none" else f"labelled as {signal.label}")


def relabel(signal: Signal, text: str, custom: Any) -> Signal:
    """The user's own phrases give a label to a message in which the model saw none."""
    if signal.label != "none":
        return signal
    phrases = Phrases(custom)
    matches = phrases.matches(text)
    side = phrases.side(total(matches))
    if side == "positive":
        return Signal("praise")
    if side or any(match["type"] == "correction" for match in matches):
        return Signal("correction", _statement(text, phrases))
    return signal


def _statement(text: str, phrases: Phrases) -> str:
    from hardwon.inbox.capture.detect.cue_sentences import read
    from hardwon.inbox.capture.detect.statement import statement

    message = read(text)
    return statement(message, [float(bool(phrases.matches(one.written))) for one in message]) if message else ""
