"""The page that shows the instruction files line by line."""

from collections import Counter

from starlette.responses import Response

from hardwon.inbox import instruction_lines
from hardwon.web.paging import Page
from hardwon.web.request_context import RequestContext

PAGE_SIZE = 300


def show(request: RequestContext) -> Response:
    every = instruction_lines.rows(request.store)
    rows = [row for row in every if request.query.get("status", "") in ("", row["status"])]
    return request.page(
        "instructions.html",
        page=(page := Page(request.query, len(rows), PAGE_SIZE)),
        rows=page.of(rows),
        by_source={row["source"]: row for row in every},
        counts=Counter(row["status"] for row in every),
        tokens=sum(row["tokens"] for row in every),
        statuses=instruction_lines.STATUSES,
    )
