"""Serves the list of rules, and the instruction files line by line."""

from collections import Counter
from collections.abc import Callable, Iterator

from starlette.responses import Response

from hardwon.base.errors import BadInput
from hardwon.base.rule import ENFORCEMENTS
from hardwon.base.strings import plural
from hardwon.inbox import instruction_lines
from hardwon.store import archiving, file_transaction, lookup
from hardwon.store.database import Store
from hardwon.upkeep import describing, metrics
from hardwon.upkeep.describing import Json
from hardwon.web.rendering import build_query_string
from hardwon.web.request_context import FlashMessage, Pagination, RequestContext

PAGE_SIZE, UNUSED_PAGE_SIZE = 40, 200
STATUSES = {"": "In force", "unused": "Unused", "broken": "Broken", "archived": "Archived"}
STATUSES |= {"all": "All"}
SORTS = ("saves", "loads", "overrides", "confidence", "last_used", "title")
_LINES_A_PAGE = 300


def show(request: RequestContext) -> Response:
    store, query = request.store, request.query
    status = query["status"] if query.get("status") in STATUSES else ""
    sort = query["sort"] if query.get("sort") in SORTS else "saves"
    listed = describing.list_rules(store, everything=status in ("archived", "all"))
    rows = list(filter(_make_status_filter(store, status), listed))
    if enforce := query.get("enforce"):
        rows = [row for row in rows if (row["enforce"] or "advice") == enforce and row["status"] != "broken"]
    if category := query.get("category"):
        rows = [row for row in rows if row["category"] == category]
    if words := query.get("q", "").casefold().split():
        rows = _filter_by_words(store, rows, words)
    page = Pagination(query, len(rows), UNUSED_PAGE_SIZE if status == "unused" else PAGE_SIZE)
    rows = page.slice_of(sort_rows(rows, sort, bool(query.get("reverse"))))
    return request.render_page(
        "rules.html",
        rows=rows,
        rules={rule.slug: rule for rule in store.rulebook.get_many([row["rule"] for row in rows])},
        page=page,
        status=status,
        sort=sort,
        statuses=STATUSES,
        levels=(*ENFORCEMENTS, "advice"),
        categories=sorted({row["category"] for row in listed} - {""}),
        is_empty=not listed and not lookup.list_archived(store, "rule"),
        idle_days=metrics.IDLE_DAYS,
        team=any(row["team"] for row in rows),
    )


def archive_ticked_or_undo(request: RequestContext) -> Response:
    """Archives the ticked rules, or undoes that."""
    store, is_undo = request.store, request.form.get("do") == "undo"
    slugs = request.query.pop("slugs", "").split("\n") if is_undo else request.selected_checkbox_values
    moved, refused = [], []
    with file_transaction.transaction(store) as changing:
        for slug in filter(None, slugs):
            try:
                item = lookup.find(store, slug, "rule", prefer_archived=is_undo)
                moved += (
                    [slug]
                    if archiving.archive_or_restore(changing, item, not is_undo, "" if is_undo else "unused").changed
                    else []
                )
            except BadInput as error:
                refused.append(error)
    text = f"{'Restored' if is_undo else 'Archived'} {plural(len(moved), 'rule')}."
    undo = "/rules" + build_query_string(request.query, slugs="\n".join(moved)) if moved and not is_undo else ""
    return request.redirect("/rules", FlashMessage.for_bulk_action(text, refused, undo))


def sort_rows(rows: list[Json], sort: str, reverse: bool = False) -> list[Json]:
    """Sorts the rule list: by count or time descending, or by title.

    Broken files come first, since their rules are off.
    """
    rows = sorted(rows, key=lambda row: row["title"].casefold(), reverse=reverse and sort == "title")
    if sort != "title":
        rows.sort(key=lambda row: "" if row[sort] is None else row[sort], reverse=not reverse)
    return sorted(rows, key=lambda row: row["status"] != "broken")


def _make_status_filter(store: Store, status: str) -> Callable[[Json], bool]:
    if status == "unused":
        slugs = {rule.slug for rule in metrics.unused_rules(store)}
        return lambda row: row["rule"] in slugs
    if status == "broken":
        return lambda row: row["status"] == "broken" or bool(row["held"] or row["cautions"])
    return lambda row: status in ("", "all", row["status"])


def _filter_by_words(store: Store, rows: list[Json], words: list[str]) -> list[Json]:
    """Returns the rows that have every word as a substring of their id, title, body or any field's value."""
    archived = {store.workspace.relative(item.path): item for item in lookup.list_archived(store, "rule")}

    def matches(row: Json) -> bool:
        parts = [row["id"], row["title"], row.get("problem", "")]
        item = archived.get(row["path"]) if row["status"] == "archived" else None
        if rule := describing.load_rule(store, item) if item else store.rulebook.get(row["rule"]):
            parts += [rule.body, *_leaf_texts(rule.fields)]
        text = "\n".join(parts).casefold()
        return all(word in text for word in words)

    return list(filter(matches, rows))


def _leaf_texts(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _leaf_texts(inner)
    else:
        yield str(value)


def show_instructions(request: RequestContext) -> Response:
    every = instruction_lines.report_rows(request.store)
    rows = [row for row in every if request.query.get("status", "") in ("", row["status"])]
    return request.render_page(
        "instructions.html",
        page=(page := Pagination(request.query, len(rows), _LINES_A_PAGE)),
        rows=page.slice_of(rows),
        by_source={row["source"]: row for row in every},
        counts=Counter(row["status"] for row in every),
        tokens=sum(row["tokens"] for row in every),
        statuses=instruction_lines.STATUSES,
    )
