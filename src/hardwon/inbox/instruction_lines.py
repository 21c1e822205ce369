"""The instruction files line by line: what became of each line, what it costs, and what contradicts it."""

from collections import defaultdict
from pathlib import PurePosixPath
from typing import Any

from hardwon.db import items, marks, outcomes, proposals
from hardwon.db.database import Store
from hardwon.disk.leftovers import Leftovers
from hardwon.inbox import following
from hardwon.inbox.documents import mentions
from hardwon.inbox.documents.mentions import Stale
from hardwon.inbox.documents.quotes import Lines, plain
from hardwon.inbox.drafting.similarity import Similarity
from hardwon.model.errors import BadInput
from hardwon.model.item import Item, quote_of
from hardwon.model.rule import Rule
from hardwon.model.strings import tokens

STATUSES = {
    "enforced": "enforced",
    "advice": "advice",
    "file": "left to the file",
    "pending": "pending",
    "stale": "stale",
}
_CONTRADICTIONS = "contradicting lines"
Row = dict[str, Any]


def lines_of(store: Store) -> Lines:
    named = {item.file for item in items.of_kind(store, "instruction")}
    return Lines.on_disk(store.workspace.root, named | {rule.source for rule in store.rulebook.all() if rule.quote})


def stale_mentions(root: str, lines: Lines) -> list[tuple[str, Stale]]:
    """Returns what the files name and the project no longer has, each with its file."""
    leftovers = Leftovers(root)
    return [
        (name, one)
        for name, text in lines.texts.items()
        for one in mentions.stale_in(text, "/".join(PurePosixPath(name).parts[:-1]), leftovers)
    ]


def rows(store: Store) -> list[Row]:
    """Returns a row for each line, in reading order. A stale rule whose line is gone has one too."""
    lines = lines_of(store)
    found = {line.source + line.quote: _row(line.file, line.passage.line, line.quote) for line in lines.all}

    def row_of(quote: str) -> Row | None:
        line = lines.find(quote) if quote else None
        return found[line.source + line.quote] if line else None

    waiting, counted = proposals.list_all(store, "pending"), outcomes.list_all(store)
    drafted: list[tuple[Row, Rule]] = []
    for item in items.list_pending(store):
        if item.kind == "instruction" and (row := row_of(item.quote)):
            row |= {"status": "pending", "item": item.id}
    for one in (one for one in waiting if not one.amends):
        for row in filter(None, (row_of(quote_of(piece["text"])) for piece in one.evidence if "source" in piece)):
            row |= {"status": "pending", "proposal": one.id}
            drafted.append((row, one.rule))
    for rule in following.own_rules(store):
        if row := row_of(rule.quote):
            _add_rule(row, rule, counted[f"rule:{rule.slug}"])
            drafted.append((row, rule))
    listed = list(found.values())
    for drift in following.stale(store, lines):
        rule = drift.rule
        row = row_of(drift.line.quote if drift.line else rule.quote)
        if row is None and drift.has_lost_quote:
            listed.append(row := _row(rule.source, 0, rule.quote) | {"tokens": 0})
        if row is not None:
            _add_rule(row, rule, counted[f"rule:{rule.slug}"])
            row["stale"] += drift.reasons
    _add_mentions(listed, stale_mentions(store.workspace.root, lines))
    _add_contradictions(drafted, [(row_of(one), row_of(other)) for one, other in marks.get(store, _CONTRADICTIONS, [])])
    for row in listed:
        row["status"], row["stale"] = "stale" if row["stale"] else row["status"], list(dict.fromkeys(row["stale"]))
    order = {name: at for at, name in enumerate(lines.texts)}
    return sorted(listed, key=lambda row: (order.get(row["file"], len(order)), not row["line"], row["line"]))


def note_contradiction(store: Store, opposed: list[Item]) -> None:
    """Keeps what a drafting agent found: that these lines contradict each other."""
    if len(opposed) < 2 or any(item.kind != "instruction" for item in opposed):
        raise BadInput("bad_arguments", "a contradiction is between two or more items from instruction files")
    pairs = [[plain(opposed[0].quote), plain(other.quote)] for other in opposed[1:]]
    with store.transaction():
        known = marks.get(store, _CONTRADICTIONS, [])
        marks.put(store, _CONTRADICTIONS, known + [pair for pair in pairs if pair not in known])


def _row(file: str, line: int, text: str) -> Row:
    row = {"source": f"{file}:{line}" if line else file, "file": file, "line": line, "text": text, "rules": []}
    return row | {"status": "file", "broken": 0, "tokens": tokens(text), "stale": [], "contradicts": []}


def _add_rule(row: Row, rule: Rule, outcome: outcomes.Outcome) -> None:
    if rule.slug not in row["rules"]:
        row["rules"].append(rule.slug)
        row["status"] = "advice" if rule.is_advice and row["status"] != "enforced" else "enforced"
        row["broken"] += outcome.count("stopped", "warning", "violation", "precedent")


def _add_mentions(listed: list[Row], found: list[tuple[str, Stale]]) -> None:
    by_place = defaultdict(list)
    for row in listed:
        by_place[row["file"], row["line"]].append(row)
    for file, one in found:
        if not by_place[file, one.line]:  # it is in a code block
            listed.append(row := _row(file, one.line, one.text))
            by_place[file, one.line].append(row)
        by_place[file, one.line][0]["stale"].append(one.words)


def _add_contradictions(drafted: list[tuple[Row, Rule]], reported: list[tuple[Row | None, Row | None]]) -> None:
    similar = Similarity((at, rule) for at, (_, rule) in enumerate(drafted))
    proven = [(row, drafted[at][0]) for row, rule in drafted for at in similar.conflicts(rule)]
    for first, second in [*proven, *reported]:
        for one, other in ((first, second), (second, first)):
            if one and other and one is not other and other["source"] not in one["contradicts"]:
                one["contradicts"].append(other["source"])
