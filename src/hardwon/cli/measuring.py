"""Implements the `audit`, `decay`, `patterns` and `metrics` commands."""

import math
from collections.abc import Iterable, Mapping
from itertools import accumulate, dropwhile, groupby
from typing import Any

import click

from hardwon.base.strings import one_line, plural
from hardwon.cli import frame, output
from hardwon.upkeep import maintaining

Json = dict[str, Any]
_BARS = "·▁▂▃▄▅▆▇█"
_LISTED = 20  # rows of a long table; --json has them all
_SPARK_WEEKS = 26
_GAP = 2  # between columns
_LEAST_NAME = 20  # characters
_FIGURES = 50  # what a rule's name leaves for them
# A narrow terminal loses columns from the end.
_WEEK_COLUMNS = "week before after saves overrides tokens events rules lessons promotions".split()  # noqa: SIM905
_RULE_COLUMNS = ["rule", "before", "after", "saves", "overrides", "tokens", "per week", "by week"]


@frame.command("audit", details="A check that cannot be judged yet is not counted.")
def audit() -> None:
    from hardwon.loop.audit import audit as graded

    with frame.open_current_store() as store:
        result = graded(store)
    output.print_result(result, lambda: _show_audit(result))


@frame.command("decay", details="What is stale gets a flag here. It stays in force, and its file is not touched.")
@frame.dry_run
def decay(dry_run: bool) -> None:
    with frame.open_current_store() as store:
        result = maintaining.confidence_decay_report(store, dry_run)
    output.print_result(result, lambda: _show_decay(result))


@frame.command("patterns", details="What it finds is kept as this week's report.")
@click.option("--days", type=click.IntRange(1, 36500), default=7, show_default=True, help="How many, ending today.")
def patterns(days: int) -> None:
    with frame.open_current_store() as store:
        result = maintaining.find_and_save_patterns(store, days)
    output.print_result(result, lambda: _show_patterns(result))


@frame.command("metrics", details="A mistake is repeated when it is really made: before its rule existed, or after.")
@click.option("--weeks", type=click.IntRange(1, 520), default=12, show_default=True, help="How many, ending now.")
def metrics(weeks: int) -> None:
    with frame.open_current_store() as store:
        result = maintaining.up_to_date_metrics(store, weeks)
    output.print_result(result, lambda: _show_metrics(result))


def sparkline(values: Iterable[int]) -> str:
    """Draws counts as a row of bar characters. Zero is a dot, so that it looks different from a count of one."""
    listed = list(values)
    top = max([1, *listed])
    return "".join(_BARS[math.ceil(max(0, value) * (len(_BARS) - 1) / top)] for value in listed)


def _format_grade(audit: Json) -> str:
    return f"{audit['grade']} ({audit['score']}%)" if audit["graded"] else "not given yet (no rules)"


def _show_audit(result: Json) -> None:
    for group, checks in groupby(result["checks"], key=lambda check: check["group"]):
        output.print_line(group, "bold")
        for check in checks:
            if not check["judged"]:
                output.print_line(f"  --    {check['title']}", "dim")
            elif check["ok"]:
                output.print_line(f"  ok    {check['title']}")
            else:
                output.print_line(f"  FAIL  {check['title']}\n        {check['hint']}", "bad")
    counts = f"{result['passed']} passed, {result['failed']} failed, {result['not_judged']} not judged yet"
    output.print_line(f"\nGrade {_format_grade(result)}: {counts}.", "bold")
    if waits := dict.fromkeys(check["until"] for check in result["checks"] if not check["judged"]):
        output.print_line(f"Those marked -- wait until {'; '.join(waits)}.", "dim")
    _print_section("Next", result["next"])


def _show_decay(result: Json) -> None:
    if not result["items"]:
        output.print_line("There are no rules or lessons yet.")
        return
    width = output.console().width
    for one in result["items"]:
        line = f"{one['confidence']:.2f}  {'stale' if one['stale'] else '':5}  {one['id']}"
        title = one_line(one["title"], room) if (room := width - len(line) - _GAP) >= _LEAST_NAME else ""
        output.print_line(f"{line}  {title}".rstrip(), "warn" if one["stale"] else "")
    totals = result["totals"]
    counts = f"{plural(totals['rules'], 'rule')} and {plural(totals['lessons'], 'lesson')}"
    flagged = f", {totals['newly_flagged']:,} newly flagged" if totals["newly_flagged"] else ""
    output.print_line(f"\n{counts}; {totals['stale']:,} stale (confidence below {result['stale_below']}){flagged}.")
    if totals["stale"]:
        output.print_line("What is stale stays in force. `hardwon confirm ID` says that it still holds.", "dim")


def _show_patterns(result: Json) -> None:
    days = sparkline(list(result["by_day"].values())[-60:])
    output.print_line(f"{plural(result['events'], 'event')} from {result['from']} to {result['to']}  {days}", "bold")
    _print_section("By type", _format_counts(result["by_type"]))
    _print_section("By category", _format_counts(result["by_category"]))
    _print_section("Tag clusters", _format_counts({one["tag"]: one["count"] for one in result["clusters"]}))
    regressions = [
        f"{one['id']}  {plural(one['count'], 'time')}, last on {one['last']}" for one in result["regressions"]
    ]
    _print_section("Regressions", regressions)
    _print_section(
        "Ripe for promotion", [f"{one['id']}  {one_line(one['title'])}" for one in result["promotion_candidates"]]
    )
    unusual = "{day}  {count:,} events, against {mean:,.1f} on the other days (z = {z:+.1f})"
    _print_section("Unusual days", [unusual.format(**one) for one in result["anomalies"]])
    _print_section("Recommendations", result["recommendations"])
    kept = f"\nKept as {result['report']}" if result["report"] else ""
    audit = result["audit"]
    failed = f", with {plural(audit['failed'], 'check')} failed: see `hardwon audit`" if audit["failed"] else ""
    output.print_line(f"\nAudit: {_format_grade(audit)}{failed}.{kept}")
    _warn_if_events_untracked(result)


def _show_metrics(result: Json) -> None:
    weekly, totals = result["weekly"], result["totals"]
    if not any(totals[name] for name in ("events", "rules", "lessons", "repeated", "saves", "loads")):
        output.print_line("Nothing to measure yet. Make a rule with `hardwon teach`, or run `hardwon learn`.")
        return
    for row in result["repeats"][:_LISTED]:
        output.print_line(one_line(row["title"]), "bold")
        output.print_repeat_trend(row)
        output.print_line()
    output.print_line(f"{weekly[0]['week']} to {weekly[-1]['week']}", "bold")
    for name in ("repeated", "saves", "overrides", "tokens"):
        output.print_line(f"{name:10} {sparkline(row[name] for row in weekly)}  {sum(row[name] for row in weekly):,}")
    begun = dropwhile(lambda row: not any(row[name] for name in _WEEK_COLUMNS[1:]), weekly[:-1])
    output.print_line()
    hidden = _print_fitted_table(_WEEK_COLUMNS, [*begun, weekly[-1]])
    if rules := result["rules"]:
        output.print_line()
        hidden += _print_fitted_table(_RULE_COLUMNS, [row | _rule_table_row(row) for row in rules[:_LISTED]])
        _print_omitted_count(len(rules))
    made = f"{plural(totals['before'], 'time')} before their rule"
    is_early = rules and all(row["untested"] for row in rules)
    made += "; the agent has not worked here since" if is_early else f" and {totals['after']:,} after"
    outcomes = [plural(totals[f"{noun}s"], noun) for noun in ("save", "override", "token")]
    output.print_line(f"\nIn all, known mistakes were made {made}.\n{', '.join(outcomes)}.")
    if hidden:
        output.print_line(f"Too narrow for: {', '.join(dict.fromkeys(hidden))}.", "dim")
    _warn_if_events_untracked(result)


def _rule_table_row(rule: Json) -> Json:
    after = "?" if rule["untested"] else f"{rule['after_per_week']:,.1f}"
    rates = f"{rule['before_per_week']:,.1f} → {after}"
    name = one_line(rule["rule"], max(_LEAST_NAME, output.console().width - _FIGURES))
    return {"rule": name, "per week": rates, "by week": sparkline(rule["weekly"][-_SPARK_WEEKS:])}


def _print_fitted_table(columns: list[str], rows: list[Json]) -> list[str]:
    """Prints as many table columns as fit the terminal, and returns the others. Numbers are never truncated."""
    widths = (max(len(name), *(len(output.format_cell(row[name])) for row in rows)) + _GAP for name in columns)
    room = output.console().width + _GAP
    shown = columns[: max(1, sum(used <= room for used in accumulate(widths)))]
    output.print_table(shown, [[row[name] for name in shown] for row in rows])
    return columns[len(shown) :]


def _format_counts(counts: Mapping[str, int]) -> list[str]:
    return [", ".join(f"{name} {count:,}" for name, count in list(counts.items())[:_LISTED])] if counts else []


def _print_section(heading: str, lines: list[str]) -> None:
    if lines:
        output.print_line(f"\n{heading}", "bold")
        output.print_line("\n".join(f"  {line}" for line in lines[:_LISTED]))
        _print_omitted_count(len(lines))


def _print_omitted_count(count: int) -> None:
    if count > _LISTED:
        output.print_line(f"  and {count - _LISTED:,} more, which --json lists", "dim")


def _warn_if_events_untracked(result: Json) -> None:
    if not result["tracked"]:
        output.print_line("Some events are not linked to rules yet; run `hardwon track`.", "warn", err=True)
