"""The inbox's pending items: text that states a rule which nobody has drafted yet."""

from typing import Any

from starlette.responses import Response

from hardwon.db import items
from hardwon.inbox import item_context
from hardwon.model.errors import BadInput
from hardwon.model.strings import one_line
from hardwon.web.paging import Page
from hardwon.web.request_context import Message, RequestContext

PAGE_SIZE = 10


def listing(request: RequestContext) -> dict[str, Any]:
    pending = items.list_pending(request.store)
    page = Page(request.query, len(pending), PAGE_SIZE, "pending")
    return {"item_page": page, "items": [item_context.describe(request.store, item) for item in page.of(pending)]}


def change(request: RequestContext) -> Response:
    store, number = request.store, request.path["number"]
    try:
        if request.form.get("do") == "undo":
            message = Message(f"“{one_line(items.reopen(store, number).text)}” is pending again.")
        else:
            items.dismiss(store, item := items.pending(store, number))
            message = Message(f"Dismissed “{one_line(item.text)}”.", undo=f"/items/{item.id}")
    except BadInput as error:
        message = Message(error.message, "bad")
    return request.redirect("/inbox", message, "pending")
