"""Tell corrections, standing rules and praise from the rest of what a person types."""

from hardwon.capture.detect.features import features
from hardwon.capture.detect.labelling import label
from hardwon.capture.detect.odds import sentence_odds
from hardwon.capture.detect.reading import read
from hardwon.capture.detect.signal import Signal

__all__ = ["Signal", "detect"]


def detect(text: str, after: str = "") -> Signal:
    """`after` is what the agent just did: "start", "acted", "failed", "rejected", or empty if unknown."""
    message = read(text)
    return label(message, sentence_odds(features(message)), after) if message else Signal()
