"""Defines `context`, `list`, `show`, `history`, `why`, `search` and `loaded`."""

from collections import Counter
from typing import Any

import click

from hardwon.base import clock, spool
from hardwon.base.errors import BadInput
from hardwon.base.strings import one_line, plural
from hardwon.cli import frame, output
from hardwon.inbox import instruction_lines, learning
from hardwon.inbox.instruction_lines import STATUSES, Row
from hardwon.rules import changes, frontmatter
from hardwon.store import lookup
from hardwon.store import search as searching
from hardwon.store.database import Store
from hardwon.upkeep import checking, describing, sandbox_queue

_TABLES: dict[str, tuple[list[str], Any]] = {
    "rules": (
        ["rule", "does", "loads", "saves", "title"],
        lambda one: [
            one["rule"],
            (one["enforce"] or "advice") if one["status"] == "active" else one["status"],
            *(one[name] for name in ("loads", "saves")),
            one_line(one["title"], 80)
            + (" (personal)" if one["personal"] else "")
            + (" (overruled)" if one["overruled_by"] else ""),
        ],
    ),
    "lessons": (
        ["id", "status", "type", "seen", "applied", "title"],
        lambda one: [*(one[name] for name in ("id", "status", "type", "seen", "applied")), one_line(one["title"], 90)],
    ),
    "events": (
        ["id", "when", "type", "what"],
        lambda one: [
            f"event:{one['id']}",
            clock.format_local(one["at"]),
            one["type"],
            one_line(f"{one['target']} {one['problem'] or one['solution']}", 100),
        ],
    ),
}


@frame.command("context")
@click.option("--prompt", default="", help="What the agent is asked to do.")
@click.option("--path", "paths", multiple=True, help="A file that it works on; can be repeated.")
@click.option("--agent", default="", help="Only the rules for this agent.")
@click.option("--budget", type=click.IntRange(0), metavar="TOKENS")
@click.option("--all", "everything", is_flag=True, help="Every rule, grouped by type, with no budget.")
@click.option("--category", default="", metavar="A,B", help="With --all: only these categories.")
def context(
    prompt: str, paths: tuple[str, ...], agent: str, budget: int | None, everything: bool, category: str
) -> None:
    with frame.open_rulebook() as book:
        if everything or category:
            found = checking.rules_in_categories(book, category.split(","), agent)
        else:
            found = checking.rules_to_show(book, frame.cwd(), prompt, paths, agent, budget)
    output.print_result(found, found["text"])


@frame.command("list")
@click.argument(
    "what", default="rules", type=click.Choice(["rules", "instructions", "lessons", "events"], case_sensitive=False)
)
@click.option("--all", "everything", is_flag=True, help="Hide nothing: archived items, loads and firings too.")
@click.option("--limit", type=click.IntRange(1), help="At most this many.")
def list_(what: str, everything: bool, limit: int | None) -> None:
    with frame.open_current_store() as store:
        if what == "instructions":
            list_instructions(store, limit)
            return
        problems = [*store.rulebook.broken, *store.rulebook.warnings] if what == "rules" else []
        if what == "events":
            items = describing.event_list(store, everything, limit)
        else:
            items = (describing.list_rules if what == "rules" else describing.lesson_list)(store, everything)[:limit]

    def print_result() -> None:
        if items:
            headings, row = _TABLES[what]
            output.print_table(headings, map(row, items))
        else:
            output.print_line(f"No {what} yet.")
        for problem in problems:
            output.print_line(problem, "warn")

    output.print_result({"items": items, "problems": problems}, print_result)


@frame.command("show")
@click.argument("name", metavar="ID", shell_complete=frame.complete_rule_ids)
def show(name: str) -> None:
    with frame.open_current_store() as store:
        found = describing.describe_by_id(store, name)

    def print_result() -> None:
        output.print_line(f"{found.get('title', found['id'])}", "bold")
        output.print_line(
            f"{found['id']}, {found['status']}" + (f", in {found['path']}" if "path" in found else ""), "dim"
        )
        if found.get("repeats"):
            output.print_line()
            output.print_repeat_trend(found["repeats"])
        for text in (found.get("body"), found.get("evidence")):
            if text:
                output.print_line(f"\n{text}")
        if fields := found.get("fields") or found.get("draft"):
            output.print_line("\n" + frontmatter.dump(fields).rstrip(), "dim")
        for watched in found.get("watches", []):
            output.print_line(f"It watches {watched}.")
        if found.get("overruled_by"):
            output.print_line(f"It is not enforced here: it seems to contradict rule:{found['overruled_by']}.", "warn")
        for problem in filter(None, [found.get("held"), *found.get("cautions", [])]):
            output.print_line(problem, "warn")
        if origin := found.get("origin"):
            output.print_line(f"\nOrigin: {origin['source']}, {clock.local_day(origin['created'])}")
            for piece in origin["evidence"][:5]:
                output.print_line(f'  "{one_line(piece["text"], 300)}"')
        output.print_line("\n" + _format_counts(found))
        for firing in found.get("firings", [])[:5]:
            mark = " (marked wrong" + ("; the rule still matches it" if firing["still_fires"] else "") + ")"
            when = clock.format_local(firing["at"])
            line = f"  firing {firing['id']}  {when}  {firing['type']}  {one_line(firing['text'], 70)}"
            output.print_line(line + (mark if firing["wrong"] else ""), "warn" if firing["still_fires"] else "")

    output.print_result(found, (lambda: _show_event(found)) if found["kind"] == "event" else print_result)


def _show_event(event: dict[str, Any]) -> None:
    output.print_line(f"{event['id']}, {event['type']}, {clock.format_local(event['at'])}", "bold")
    for name in ("problem", "solution", "target", "category", "tags", "feature", "agent", "conversation", "source"):
        if value := event[name]:
            output.print_line(f"{name}: {', '.join(map(str, value)) if isinstance(value, list) else value}")


def _format_counts(found: dict[str, Any]) -> str:
    if found["kind"] == "lesson":
        counts = [f"seen {plural(found['seen'], 'time')}", f"applied {plural(found['applied'], 'time')}"]
    else:
        names = ("load", "save", "warning", "override", "violation") if found["kind"] == "rule" else ("load",)
        counts = [plural(found[name + "s"], name) for name in names]
        if found["wrong"]:
            counts.append(f"{found['wrong']} marked wrong")
    if found.get("stale"):
        counts.append(f"stale (confidence {found['confidence']:.2f})")
    return ", ".join(counts) + (" (with the team's counts)" if found["team"] else "")


@frame.command("history")
@click.argument("name", metavar="[ID]", default="", shell_complete=frame.complete_rule_ids)
def history(name: str) -> None:
    with frame.open_current_store() as store:
        # What has a history needs no file: it may be a feature, or a rule that was deleted by hand.
        entries = describing.full_history(store, name)
        try:
            entries = entries or (describing.full_history(store, lookup.find(store, name).id) if name else [])
        except BadInput as error:
            if error.reason != "not_found" or not (entries := describing.full_history(store, f"rule:{name.lower()}")):
                raise
    rows = [
        (
            clock.format_local(one["start_at"]),
            one["target"],
            one["event_type"].replace("_", " "),
            _format_version_end(one),
            _format_reason(one),
        )
        for one in entries
    ]
    headings = ["when", "what", "happened", "ended", "why"]
    output.print_result(
        {"entries": entries}, (lambda: output.print_table(headings, rows)) if rows else "No history yet."
    )


@frame.command("why")
@click.argument("name", metavar="ID", shell_complete=frame.complete_rule_ids)
def explain_recall(name: str) -> None:
    with frame.open_current_store() as store:
        found = describing.explain_usage(store, name)
    output.print_result(
        found, "\n".join([f"{found['id']}, in the last conversation:", *(f"  {r}" for r in found["reasons"])])
    )


def _format_reason(entry: dict[str, Any]) -> str:
    return "\n".join(filter(None, [entry["reason"], *changes.describe_differences(entry["data"].get("changes", {}))]))


def _format_version_end(entry: dict[str, Any]) -> str:
    if entry["end_at"] is None:
        return "not yet"
    return clock.format_local(entry["end_at"]) if entry["state"] == "superseded" else str(entry["state"])


def list_instructions(store: Store, limit: int | None) -> None:
    output.print_skipped(learning.refresh_documents(store))
    rows = instruction_lines.report_rows(store)
    output.print_result(
        {"instructions": rows[:limit]},
        (lambda: _print_instructions(rows, limit)) if rows else "There is no instruction file.",
    )


def _print_instructions(rows: list[Row], limit: int | None) -> None:
    cells = [
        (one["source"], STATUSES[one["status"]], one["broken"], one["tokens"], one_line(one["text"], 90))
        for one in rows
    ]
    output.print_table(["line", "state", "broken", "tokens", "text"], cells[:limit])
    counts = Counter(row["status"] for row in rows)
    states = ", ".join(f"{counts[status]:,} {words}" for status, words in STATUSES.items() if counts[status])
    output.print_line(
        f"\n{plural(len(rows), 'line')} of {plural(sum(row['tokens'] for row in rows), 'token')}: {states}."
    )
    by_source = {row["source"]: row for row in rows}
    for row in rows:
        for reason in row["stale"]:
            output.print_line(f"{row['source']} is stale: {reason}.", "warn")
        for other in (by_source[source] for source in row["contradicts"] if source > row["source"]):
            output.print_line("These contradict each other:", "warn")
            for one in (row, other):
                output.print_line(f"  {one['source']}  {one_line(one['text'], 200)}")


@frame.command("search", details="Every word must match, in any of its forms. No character is an operator.")
@click.argument("words", metavar="QUERY", nargs=-1)
@click.option("--limit", default=5, help=f"How many results, {searching.MAX_LIMIT} at most.", show_default=True)
@click.option("--surface", default="all", metavar="|".join(searching.SURFACES), help="What to search.")
@click.option("--include-archived", is_flag=True, help="Search the archive too.")
def search(words: tuple[str, ...], limit: int, surface: str, include_archived: bool) -> None:
    with frame.open_current_store() as store:
        found = searching.search(
            store, " ".join(words), limit=limit, surface=surface, include_archived=include_archived
        )
    for problem in found.get("skipped", []):
        output.print_line(f"skipped {problem}", "warn", err=True)
    nothing = f"Nothing to search for: {found['message']}." if "message" in found else "Nothing found."
    output.print_result(found, (lambda: _show_hits(found["results"])) if found["results"] else nothing)


def _show_hits(results: list[dict[str, Any]]) -> None:
    for one in results:
        details = [one["id"], one["node"] or "", f"({one['status']})" if one["status"] != "active" else ""]
        output.print_line(" ".join(filter(None, details)), "bold")
        if one["snippet"].replace("«", "").replace("»", "") != one["title"]:
            output.print_line(f"  {one_line(one['title'], 110)}")
        output.print_line(f"  {one['snippet']}")


@frame.command(
    "loaded", details="The hooks record a load for each rule that they show, so only an agent without hooks needs this."
)
@click.argument("ids", metavar="ID...", nargs=-1, shell_complete=frame.complete_rule_ids)
@click.option("--agent", default="", help="Who read them. Required.")
@click.option("--feature", default="", help="By default the one that was started, or else the git branch.")
@click.option("--verbose", is_flag=True, help="Say what was recorded.")
def record_context_load(verbose: bool, **given: Any) -> None:
    with frame.open_current_store() as store:
        done = sandbox_queue.submit(store, "loaded", given)
    lines = [
        f"Recorded {plural(done['emitted'], 'load')} by {done['agent']}.",
        *([spool.WAITING] if done["queued"] else []),
    ]
    lines += [f"No file in force is called {slug}." for slug in done["missing"]]
    output.print_result(done, "\n".join(lines) if verbose else "")
