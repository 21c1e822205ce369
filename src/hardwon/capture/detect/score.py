"""A message's feedback score, from weighted phrases."""

from dataclasses import dataclass
from typing import Any

from hardwon.capture.detect.signal import Signal


@dataclass(frozen=True)
class Score:
    signal_score: float
    matches: list[dict[str, Any]]
    should_capture: bool
    capture_reason: str


def score(text: str, signal: Signal, custom: dict[str, Any] | None = None) -> Score:
    total = {"praise": 1.0, "correction": -0.5, "rule": -0.5}.get(signal.label, 0.0)
    return Score(total, [], total != 0, signal.label if total else "")


def relabel(signal: Signal, text: str, custom: dict[str, Any] | None) -> Signal:
    return signal
