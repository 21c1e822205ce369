"""Serves the overview, and writes it as a one-file report.

Charts are laid out in percent, so that they stretch while their text does not.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from starlette.responses import Response

from hardwon.base import clock
from hardwon.base.rule import confidence
from hardwon.loop.audit import audit
from hardwon.store import faults, items, outcomes, proposals
from hardwon.store.database import Store
from hardwon.upkeep import describing, metrics
from hardwon.web import rendering, rules
from hardwon.web.request_context import RequestContext

WEEKS = 12
BEST = 5
CURVE_DAYS = 84
_SHORTEST_CURVE = 7
_DAYS_AHEAD = 14


def show(request: RequestContext) -> Response:
    return request.render_page("overview.html", **overview_data(request.store))


def overview_data(store: Store, left_out: Collection[str] = ()) -> dict[str, Any]:
    """Gathers the overview's data, without the rules whose slugs are `left_out`."""
    weeks, book, counted = metrics.weekly_event_counts(store, WEEKS), store.rulebook, outcomes.list_all(store)
    saves = {slug: counted[f"rule:{slug}"].count("save") for slug in book.slugs() if slug not in left_out}
    best = book.get_many(sorted(filter(saves.get, saves), key=lambda slug: -saves[slug])[:BEST])
    return {
        "size": len(saves),
        "enforced": sum(not rule.is_advice for rule in book.get_many(list(saves))),
        "saves": weekly_bars(weeks, "saves", "repeated"),
        "repeated": weekly_bars(weeks, "repeated", "saves"),
        "repeats": metrics.repeat_stats_per_rule(store, book.get_many(list(saves)))[:BEST],
        "audit": audit(store),
        "waiting": proposals.count_pending(store),
        "undrafted": items.count_pending(store),
        "broken": book.broken,
        "warnings": book.warnings,
        "faults": faults.read(store.workspace)[::-1],
        "unused": metrics.unused_rules(store),
        "best": [(rule, saves[rule.slug]) for rule in best],
        "team": any(outcome.team for outcome in counted.values()),
    }


@dataclass
class Bar:
    """One bar of a weekly chart.

    `monday` is its week's first day; `middle` and `height` are percentages of the plot.
    """

    monday: str
    count: int
    middle: float
    height: float


@dataclass
class ConfidenceCurve:
    """A chart of a rule's confidence.

    `past` and `ahead` are SVG points; `marks` are the validations, and `now` is where the two lines meet.
    """

    start: str
    past: str
    ahead: str
    now: tuple[float, float]
    marks: list[tuple[float, float]]


def weekly_bars(weeks: Sequence[Mapping[str, Any]], name: str, *beside: str) -> list[Bar]:
    """Builds a bar chart of one weekly count, on the same scale as the counts named in `beside`."""
    top = max([4, *(row[one] for row in weeks for one in (name, *beside))])
    return [
        Bar(row["start"], row[name], round((n + 0.5) * 100 / len(weeks), 2), round(100 * row[name] / top, 2))
        for n, row in enumerate(weeks)
    ]


def confidence_curve(base: float, rate: float, born: str, validations: Sequence[str]) -> ConfidenceCurve:
    """Draws confidence up to now, and how it will go on fading unless the rule is validated."""
    now = clock.now()
    start = min(max(clock.to_epoch_seconds(born), now - CURVE_DAYS * clock.DAY), now)
    end = now + max(_SHORTEST_CURVE * clock.DAY - (now - start), min(_DAYS_AHEAD * clock.DAY, (now - start) / 4))

    def point(since: str, at: float) -> tuple[float, float]:
        return round(100 * (at - start) / (end - start), 2), round(100 - 100 * confidence(base, since, rate, at), 2)

    def decay_points(since: str, first: float, last: float) -> str:
        steps = max(1, math.ceil(100 * (last - first) / (end - start)))
        return " ".join("{},{}".format(*point(since, first + (last - first) * n / steps)) for n in range(steps + 1))

    since = max([born, *(at for at in validations if clock.to_epoch_seconds(at) <= start)])
    renewed = sorted({at for at in validations if start < clock.to_epoch_seconds(at) <= now})
    origins, edges = [since, *renewed], [start, *map(clock.to_epoch_seconds, renewed), now]
    past = " ".join(map(decay_points, origins, edges, edges[1:]))
    marks = [point(at, clock.to_epoch_seconds(at)) for at in renewed]
    return ConfidenceCurve(
        clock.iso_timestamp(start), past, decay_points(origins[-1], now, end), point(origins[-1], now), marks
    )


def render_html_report(store: Store) -> str:
    """Renders the one-file HTML report. It omits personal rules, and gives only counts of prompts and paths."""
    rows = [row for row in describing.list_rules(store) if row["status"] == "active" and not row["personal"]]
    return rendering.render(
        "report.html",
        store.workspace,
        **overview_data(store, left_out=store.rulebook.personal_slugs()),
        rows=rules.sort_rows(rows, "saves"),
        rules={rule.slug: rule for rule in store.rulebook.all()},
        today=rendering.local_date(clock.iso_timestamp()).isoformat(),
    )
