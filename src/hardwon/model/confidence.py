"""Confidence fades from the last validation. It is computed on reading and never stored."""

import math

from hardwon.model import clock

FLOOR = 0.3
STALE_BELOW = 0.5


def confidence(base: float, since: str, rate: float, at: float | None = None) -> float:
    """`since` is when it was last validated or created; empty if unknown, and then nothing has faded."""
    return faded(base, (clock.now() if at is None else at) - clock.seconds(since) if since else 0.0, rate)


def faded(base: float, seconds: float, rate: float) -> float:
    return round(max(FLOOR, base * math.exp(-rate * max(0.0, seconds) / clock.DAY)), 4)
