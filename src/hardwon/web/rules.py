"""The list of rules: searched, filtered and sorted."""

from collections.abc import Callable

from starlette.responses import Response

from hardwon.curate import unused as disuse
from hardwon.db import lookup
from hardwon.db.database import Store
from hardwon.model.rule import ENFORCEMENTS, MATCHERS
from hardwon.web.paging import Page
from hardwon.web.request_context import RequestContext
from hardwon.workflows import describing
from hardwon.workflows.describing import Json

PAGE_SIZE = 40
STATUSES = {"": "In force", "unused": "Unused", "stale": "Stale", "broken": "Broken", "archived": "Archived"}
STATUSES |= {"all": "All"}
SORTS = ("saves", "loads", "overrides", "confidence", "last_used", "title")


def show(visit: RequestContext) -> Response:
    store, query = visit.store, visit.query
    status = query["status"] if query.get("status") in STATUSES else ""
    sort = query["sort"] if query.get("sort") in SORTS else "saves"
    every = describing.rules(store, everything=status in ("archived", "all"))
    rows = list(filter(_has_status(store, status), every))
    if enforce := query.get("enforce"):
        rows = [row for row in rows if (row["enforce"] or "advice") == enforce and row["status"] != "broken"]
    if category := query.get("category"):
        rows = [row for row in rows if row["category"] == category]
    if words := query.get("q", "").casefold().split():
        rows = _holding(store, rows, words)
    page = Page(query, len(rows), PAGE_SIZE)
    return visit.page(
        "rules.html",
        rows=page.of(ordered(rows, sort, bool(query.get("reverse")))),
        page=page,
        status=status,
        sort=sort,
        statuses=STATUSES,
        levels=(*ENFORCEMENTS, "advice"),
        categories=sorted({row["category"] for row in every} - {""}),
        is_empty=not every and not lookup.archived(store, "rule"),
        team=any(row["team"] for row in rows),
    )


def ordered(rows: list[Json], sort: str, reverse: bool = False) -> list[Json]:
    """The most or the latest first, and titles from A. A broken file comes before all, since its rule is off."""
    rows = sorted(rows, key=lambda row: row["title"].casefold(), reverse=reverse and sort == "title")
    if sort != "title":
        rows.sort(key=lambda row: "" if row[sort] is None else row[sort], reverse=not reverse)
    return sorted(rows, key=lambda row: row["status"] != "broken")


def _has_status(store: Store, status: str) -> Callable[[Json], bool]:
    if status == "unused":
        unused = {rule.slug for rule in disuse.unused_rules(store)}
        return lambda row: row["rule"] in unused
    if status == "stale":
        return lambda row: row["stale"]
    return lambda row: status in ("", "all", row["status"])


def _holding(store: Store, rows: list[Json], words: list[str]) -> list[Json]:
    """A part of a word will do, and so will a pattern or a flag."""
    archived = {store.workspace.relative(item.path): item for item in lookup.archived(store, "rule")}

    def holds(row: Json) -> bool:
        parts = [row["id"], row["title"], row["category"]]
        item = archived.get(row["path"]) if row["status"] == "archived" else None
        if rule := describing.rule_of(store, item) if item else store.rulebook.get(row["rule"]):
            parts += [rule.body, *(one for name in (*MATCHERS, "tags", "triggers") for one in getattr(rule, name))]
        text = "\n".join(parts).casefold()
        return all(word in text for word in words)

    return list(filter(holds, rows))
