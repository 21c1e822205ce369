"""The inbox's pending items: text that states a rule which nobody has drafted yet."""

from typing import Any

from starlette.responses import Response

from hardwon.db import items
from hardwon.inbox import deciding, item_context
from hardwon.model import id_lists
from hardwon.model.errors import BadInput
from hardwon.model.strings import plural
from hardwon.web.paging import Page
from hardwon.web.request_context import Message, RequestContext

PAGE_SIZE = 100
_DONE = {
    "draft": "Made proposals of {}.",
    "keep": "Kept {} as advice.",
    "dismiss": "Dismissed {}.",
    "undo": "Put back {}.",
}


def listing(request: RequestContext) -> dict[str, Any]:
    store = request.store
    page = Page(request.query, len(pending := items.list_pending(store)), PAGE_SIZE, "pending")
    described = [item_context.describe(store, item) | {"spread": item.spread} for item in page.of(pending)]
    dismissed = [item for item in items.decided(store) if item.status == "dismissed"]
    return {"item_page": page, "items": described, "dismissed": dismissed[-PAGE_SIZE:]}


def change(request: RequestContext) -> Response:
    """Acts on the item or the list in the address, or else on the ticked ones."""
    if (action := request.form.get("do", "dismiss")) not in _DONE:
        raise BadInput("bad_arguments", "items can be made rules, kept as advice, dismissed or put back")
    wanted = id_lists.parse([request.path["number"]] if request.path else request.ticked, "item")
    decided = deciding.on_items(request.store, action, wanted)
    undo = f"/items/{decided.listed}" if decided.done and action != "undo" else ""
    message = Message.of_many(_DONE[action].format(plural(len(decided.done), "item")), decided.refused.values(), undo)
    if action == "draft" and (made := next(filter(None, decided.done.values()), None)):
        return request.redirect(f"/inbox/{made.id}", message)
    return request.redirect("/inbox", message, "pending")
