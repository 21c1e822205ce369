"""The geometry of the charts, in percent of the plot, so that they stretch while their text does not."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from hardwon.model import clock
from hardwon.model.confidence import confidence

CURVE_DAYS = 84
_SHORTEST_CURVE = 7
_DAYS_AHEAD = 14


@dataclass
class Bar:
    """`monday` starts its week, and `middle` is across the plot."""

    monday: str
    count: int
    middle: float
    height: float


@dataclass
class Curve:
    """`past` and `ahead` are SVG points; `marks` are the validations, and `now` is where the two lines meet."""

    start: str
    past: str
    ahead: str
    now: tuple[float, float]
    marks: list[tuple[float, float]]


def bars(weeks: Sequence[Mapping[str, Any]], name: str, *beside: str) -> list[Bar]:
    """Draws one count of each week, on a scale that it shares with the counts `beside` it."""
    top = max([4, *(row[one] for row in weeks for one in (name, *beside))])
    return [
        Bar(row["start"], row[name], round((n + 0.5) * 100 / len(weeks), 2), round(100 * row[name] / top, 2))
        for n, row in enumerate(weeks)
    ]


def curve(base: float, rate: float, born: str, validations: Sequence[str]) -> Curve:
    """Draws confidence up to now, and how it will go on fading unless the rule is validated."""
    now = clock.now()
    start = min(max(clock.seconds(born), now - CURVE_DAYS * clock.DAY), now)
    end = now + max(_SHORTEST_CURVE * clock.DAY - (now - start), min(_DAYS_AHEAD * clock.DAY, (now - start) / 4))

    def point(since: str, at: float) -> tuple[float, float]:
        return round(100 * (at - start) / (end - start), 2), round(100 - 100 * confidence(base, since, rate, at), 2)

    def fading(since: str, first: float, last: float) -> str:
        steps = max(1, math.ceil(100 * (last - first) / (end - start)))
        return " ".join("{},{}".format(*point(since, first + (last - first) * n / steps)) for n in range(steps + 1))

    since = max([born, *(at for at in validations if clock.seconds(at) <= start)])
    renewed = sorted({at for at in validations if start < clock.seconds(at) <= now})
    origins, edges = [since, *renewed], [start, *map(clock.seconds, renewed), now]
    past = " ".join(map(fading, origins, edges, edges[1:]))
    marks = [point(at, clock.seconds(at)) for at in renewed]
    return Curve(clock.stamp(start), past, fading(origins[-1], now, end), point(origins[-1], now), marks)
