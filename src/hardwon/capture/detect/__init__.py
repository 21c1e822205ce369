"""Tell corrections, standing rules and praise from the rest of what a person types."""

from hardwon.capture.detect.signal import Signal
from hardwon.model.moment import MARK

__all__ = ["Signal", "detect"]


def detect(text: str, after: str = "") -> Signal:
    """`after` is what the agent just did: "start", "acted", "failed", "rejected", or empty if unknown."""
    text = text[:4000].strip()
    if text.startswith((MARK, "<", "```")) or text.endswith("?"):
        return Signal()
    low = text.lower()
    statement = text
    for lead in ("no, ", "also, ", "remember: ", "from now on, ", "from now on "):
        if statement.lower().startswith(lead):
            statement = statement[len(lead) :]
    recorded = "remember" in low or "a rule" in low
    repeated = "told you" in low
    if "never mind" not in low and (recorded or any(cue in low for cue in ("never ", "always ", "from now on"))):
        return Signal("rule", statement, recorded, repeated, 0.7)
    if repeated or low.startswith(("no,", "don't ", "that's wrong", "that's not")):
        return Signal("correction", statement, False, repeated, 0.7)
    if low.startswith(("perfect", "great", "this is perfect")):
        return Signal("praise", probability=0.7)
    return Signal()
