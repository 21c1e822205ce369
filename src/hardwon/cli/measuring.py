"""`audit`, `decay`, `patterns` and `metrics`."""

import math
from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import Any

import click

from hardwon.cli import frame, output
from hardwon.model.text import one_line, plural
from hardwon.workflows import surveying

Json = dict[str, Any]
_BARS = "·▁▂▃▄▅▆▇█"
_LISTED = 20  # rows of a long table; --json has them all
_WEEK_COLUMNS = ("week", "events", "repeated", "before", "after", "saves", "overrides", "loads", "tokens", "rules")
_RULE_COLUMNS = {
    "rule": "rule",
    "before": "before",
    "before_per_week": "/week",
    "after": "after",
    "after_per_week": "/week",
    "saves": "saves",
    "overrides": "overrides",
    "tokens": "tokens",
}


@frame.command("audit")
def audit() -> None:
    """A check that cannot be judged yet is not counted."""
    from hardwon.workflows.audit import audit as graded

    with frame.store() as store:
        result = graded(store)
    output.emit(result, lambda: _show_audit(result))


@frame.command("decay")
@frame.dry_run
def decay(dry_run: bool) -> None:
    """What is stale gets a flag here. It stays in force, and its file is not touched."""
    with frame.store() as store:
        result = surveying.decay(store, dry_run)
    output.emit(result, lambda: _show_decay(result))


@frame.command("patterns")
@click.option("--days", type=click.IntRange(1, 36500), default=7, show_default=True, help="How many, ending today.")
def patterns(days: int) -> None:
    """What it finds is kept as this week's report."""
    with frame.store() as store:
        result = surveying.patterns(store, days)
    output.emit(result, lambda: _show_patterns(result))


@frame.command("metrics")
@click.option("--weeks", type=click.IntRange(1, 520), default=12, show_default=True, help="How many, ending now.")
def metrics(weeks: int) -> None:
    """A mistake is repeated when it is really made: before its rule existed, or after."""
    with frame.store() as store:
        result = surveying.metrics(store, weeks)
    output.emit(result, lambda: _show_metrics(result))


def sparkline(values: Iterable[int]) -> str:
    """A dot is zero, so that one event is never drawn as none."""
    listed = list(values)
    top = max([1, *listed])
    return "".join(_BARS[math.ceil(max(0, value) * (len(_BARS) - 1) / top)] for value in listed)


def _show_audit(result: Json) -> None:
    for group, checks in groupby(result["checks"], key=lambda check: check["group"]):
        output.say(group, "bold")
        for check in checks:
            if not check["judged"]:
                output.say(f"  --    {check['title']} ({check['note']})", "dim")
            elif check["ok"]:
                output.say(f"  ok    {check['title']}")
            else:
                output.say(f"  FAIL  {check['title']}\n        {check['hint']}", "bad")
    counts = f"{result['passed']} passed, {result['failed']} failed, {result['not_judged']} not judged yet"
    output.say(f"\nGrade {result['grade']} ({result['score']}%): {counts}.", "bold")
    _section("Next", result["next"])


def _show_decay(result: Json) -> None:
    if not result["items"]:
        output.say("There are no rules or lessons yet.")
        return
    rows = [(one["id"], one["confidence"], _staleness(one), one_line(one["title"], 70)) for one in result["items"]]
    output.table(("id", "confidence", "state", "title"), rows)
    totals = result["totals"]
    counts = f"{plural(totals['rules'], 'rule')} and {plural(totals['lessons'], 'lesson')}"
    output.say(f"\n{counts}; {totals['stale']:,} stale (below {result['stale_below']}).")
    if totals["stale"]:
        output.say("What is stale stays in force. `hardwon confirm ID` says that it still holds.", "dim")


def _staleness(item: Json) -> str:
    return f"stale, flagged {item['flagged_at'][:10]}" if item["flagged"] else "stale" * item["stale"]


def _show_patterns(result: Json) -> None:
    days = sparkline(list(result["by_day"].values())[-60:])
    output.say(f"{plural(result['events'], 'event')} from {result['from']} to {result['to']}  {days}", "bold")
    _section("By type", _counts(result["by_type"]))
    _section("By category", _counts(result["by_category"]))
    _section("Tag clusters", _counts({one["tag"]: one["count"] for one in result["clusters"]}))
    _section("Regressions", [f"{one['id']}  {one['count']:,}, last on {one['last']}" for one in result["regressions"]])
    _section("Ripe for promotion", [f"{one['id']}  {one_line(one['title'])}" for one in result["promotion_candidates"]])
    unusual = "{day}  {count:,} events, against {mean:,.1f} on the other days (z = {z:+.1f})"
    _section("Unusual days", [unusual.format(**one) for one in result["anomalies"]])
    _section("Recommendations", [*result["recommendations"], *result["audit"]["next"]])
    kept = f" The report is in {result['report']}" if result["report"] else ""
    output.say(f"\nAudit: {result['audit']['grade']} ({result['audit']['score']}%).{kept}")
    _say_if_behind(result)


def _show_metrics(result: Json) -> None:
    weekly, totals = result["weekly"], result["totals"]
    for name in ("repeated", "saves", "overrides", "tokens"):
        output.say(f"{name:10} {sparkline(row[name] for row in weekly)}  {sum(row[name] for row in weekly):,}")
    output.say()
    columns = (*_WEEK_COLUMNS, "lessons", "promotions", "satisfaction")
    output.table(columns, [[row[name] for name in columns] for row in weekly])
    if rules := result["rules"]:
        output.say()
        rows = [[*(row[name] for name in _RULE_COLUMNS), sparkline(row["weekly"][-26:])] for row in rules[:_LISTED]]
        output.table([*_RULE_COLUMNS.values(), "repeated by week"], rows)
        _say_rest(len(rules))
    made = (
        f"known mistakes were made {plural(totals['before'], 'time')} before their rule and {totals['after']:,} after"
    )
    outcomes = [plural(totals[f"{noun}s"], noun) for noun in ("save", "override", "token")]
    output.say(f"\nIn all, {made}; {', '.join(outcomes)}.")
    _say_if_behind(result)


def _counts(counts: Mapping[str, int]) -> list[str]:
    return [", ".join(f"{name} {count:,}" for name, count in list(counts.items())[:_LISTED])] * bool(counts)


def _section(heading: str, lines: list[str]) -> None:
    if lines:
        output.say(f"\n{heading}", "bold")
        output.say("\n".join(f"  {line}" for line in lines[:_LISTED]))
        _say_rest(len(lines))


def _say_rest(count: int) -> None:
    if count > _LISTED:
        output.say(f"  and {count - _LISTED:,} more, which --json lists", "dim")


def _say_if_behind(result: Json) -> None:
    if not result["tracked"]:
        output.say("Some events are not linked to rules yet; run `hardwon track`.", "warn", err=True)
