"""Tell corrections, standing rules and praise from the rest of what a person types."""

from hardwon.capture.detect.classifier import sentence_odds
from hardwon.capture.detect.cue_sentences import read
from hardwon.capture.detect.features import features
from hardwon.capture.detect.labelling import label
from hardwon.capture.detect.signal import Signal

__all__ = ["Signal", "detect"]


def detect(text: str, after: str = "", weights: dict[str, str] | None = None) -> Signal:
    """`after` is what the agent just did: "start", "acted", "failed", "rejected", or empty if unknown.

    `weights` take the place of the shipped ones.
    """
    message = read(text)
    return label(message, sentence_odds(features(message), weights), after) if message else Signal()
