"""Whether the repeats stopped: in how many conversations a rule's matter came up before it, and since."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

from hardwon.db import outcomes, proposals, repeats
from hardwon.db.database import Store
from hardwon.inbox import catching_up
from hardwon.model.proposal import Proposal
from hardwon.model.rule import Rule
from hardwon.model.strings import plural

Json = dict[str, Any]
CHARTED = 40  # conversations on each side


def of_rules(store: Store, rules: Sequence[Rule]) -> list[Json]:
    """Returns a row for each rule that came from conversations, the one that came up in most first.

    `before` and `since` each have `asked`, `conversations`, and a `chart` with a 1 or a 0 for each of the latest.
    """
    sources: defaultdict[str, list[Proposal]] = defaultdict(list)
    for proposal in proposals.list_all(store, "accepted"):
        if (not proposal.amends or proposal.origin == "ignored") and any(
            one.get("conversation") for one in proposal.evidence
        ):
            sources[proposal.rule.slug].append(proposal)
    if not (measured := [rule for rule in rules if rule.slug in sources]):
        return []
    catching_up.with_repeats(store)
    spans = cache(lambda by_calls: repeats.conversations(store, by_calls))
    rows = []
    for rule in measured:
        cited = [piece for one in sources[rule.slug] for piece in one.evidence if piece.get("conversation")]
        times = repeats.of_proposals(store, [one.id for one in sources[rule.slug]])
        times += [(piece["conversation"], piece["at"]) for piece in cited]
        is_failure = all("error" in piece for piece in cited)
        row = {"rule": rule.slug, "title": rule.title, "kind": "failure" if is_failure else "request"}
        rows.append(row | _sides(times, spans(is_failure), outcomes.born(store, rule)))
    return sorted(rows, key=lambda row: -row["before"]["asked"] - row["since"]["asked"])


def in_words(row: Json) -> str:
    before, since = row["before"], row["since"]
    verb = "Failed" if row["kind"] == "failure" else "Asked"
    later = (
        f"{since['asked']:,} of {since['conversations']:,} since"
        if since["conversations"]
        else "and there has been none since"
    )
    return f"{verb} in {before['asked']:,} of {plural(before['conversations'], 'conversation')} before, {later}."


def _sides(times: list[tuple[str, str]], spans: dict[str, tuple[str, str]], born: str) -> Json:
    """Counts repeats before and after a rule was made.

    A conversation that went on while the rule was made counts on both sides only if the matter came up again.
    """
    asked = {
        "before": {name: at for name, at in times if at <= born},
        "since": {name: at for name, at in times if at > born},
    }
    began = {
        "before": {name: first for name, (first, _) in spans.items() if first <= born},
        "since": {name: first for name, (first, _) in spans.items() if first > born},
    }
    found = {}
    for side, names in asked.items():
        held = names | began[side]
        chart = [int(name in names) for name in sorted(held, key=held.__getitem__)]
        found[side] = {"asked": len(names), "conversations": len(held), "chart": chart[-CHARTED:]}
    return found
