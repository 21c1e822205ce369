"""Confidence fades from the last validation. It is computed on reading and never stored."""

from hardwon.model import clock

FLOOR = 0.3
STALE_BELOW = 0.5
_E = 2.718281828459045  # the hook would load `math` for this alone


def confidence(base: float, since: str, rate: float, at: float | None = None) -> float:
    """Returns a confidence after fading.

    `since` is when it was last validated or created; empty if unknown, and then nothing has faded.
    """
    return faded(base, (clock.now() if at is None else at) - clock.seconds(since) if since else 0.0, rate)


def faded(base: float, seconds: float, rate: float) -> float:
    share: float = _E ** (-rate * max(0.0, seconds) / clock.DAY)
    return round(max(FLOOR, base * share), 4)
