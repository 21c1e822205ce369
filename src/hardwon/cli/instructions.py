"""`list instructions`."""

from collections import Counter

from hardwon.cli import output
from hardwon.db.database import Store
from hardwon.inbox import instruction_lines, learning
from hardwon.inbox.instruction_lines import STATUSES, Row
from hardwon.model.strings import one_line, plural


def list_instructions(store: Store, limit: int | None) -> None:
    output.skipped(learning.refresh_documents(store))
    rows = instruction_lines.rows(store)
    output.emit(
        {"instructions": rows[:limit]}, (lambda: _show(rows, limit)) if rows else "There is no instruction file."
    )


def _show(rows: list[Row], limit: int | None) -> None:
    cells = [
        (one["source"], STATUSES[one["status"]], one["broken"], one["tokens"], one_line(one["text"], 90))
        for one in rows
    ]
    output.table(["line", "state", "broken", "tokens", "text"], cells[:limit])
    counts = Counter(row["status"] for row in rows)
    states = ", ".join(f"{counts[status]:,} {words}" for status, words in STATUSES.items() if counts[status])
    output.say(f"\n{plural(len(rows), 'line')} of {plural(sum(row['tokens'] for row in rows), 'token')}: {states}.")
    by_source = {row["source"]: row for row in rows}
    for row in rows:
        for reason in row["stale"]:
            output.say(f"{row['source']} is stale: {reason}.", "warn")
        for other in (by_source[source] for source in row["contradicts"] if source > row["source"]):
            output.say("These contradict each other:", "warn")
            for one in (row, other):
                output.say(f"  {one['source']}  {one_line(one['text'], 200)}")
