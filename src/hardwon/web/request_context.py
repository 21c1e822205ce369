"""Wraps a request and its response. Each request opens its own store, so that hand edits show at once."""

import secrets
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import urlencode

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from hardwon.base.errors import BadInput, HardwonError
from hardwon.base.strings import one_line, storable
from hardwon.store import database, faults, proposals
from hardwon.store.database import Store
from hardwon.upkeep.opening import open_store
from hardwon.web import rendering

MAX_FIELDS = 5000  # a rule with the most entries has over 3,000 boxes
_STATUSES = {"changed_since": 409, "not_found": 404, "conflict": 409, "already_decided": 409, "locked": 503}
Item = TypeVar("Item")


@dataclass
class FlashMessage:
    """A message shown after an action.

    `tone` is "good", "warn" or "bad". `rule` is the slug of a rule to link to.

    Posting to the address `undo` takes the change back. `saved` holds the keys of edits that the browser can forget.
    """

    text: str
    tone: str = "good"
    rule: str = ""
    undo: str = ""
    saved: tuple[str, ...] = ()

    @classmethod
    def for_bulk_action(cls, text: str, refused: Iterable[HardwonError], undo: str) -> "FlashMessage":
        problems = " ".join(f"Not done: {error.message}." for error in refused)
        return cls(f"{text} {one_line(problems, 600)}".strip(), "warn" if problems else "good", undo=undo)


class RequestContext:
    def __init__(self, request: Request, store: Store, form: dict[str, str]) -> None:
        self.store = store
        self.form = form
        self.path: dict[str, str] = request.path_params
        self.query = {name: value for name, value in request.query_params.items() if name not in ("token", "done")}
        self._request = request
        self._messages: dict[str, FlashMessage] = request.app.state.messages

    @property
    def selected_checkbox_values(self) -> list[str]:
        """Returns the values of the ticked boxes of a list."""
        return [value for name, value in self.form.items() if name.startswith("tick-")]

    def render_page(self, template: str, error: HardwonError | None = None, **context: Any) -> Response:
        done = self._messages.pop(self._request.query_params.get("done", ""), None)
        context = {"message": FlashMessage(error.message, "bad") if error else done, "query": self.query} | context
        context["waiting"] = proposals.count_pending(self.store)
        return _html_response(self._request, template, error, context)

    def redirect(self, path: str, message: FlashMessage, anchor: str = "") -> Response:
        """Redirects after a change. The message is kept on the server, so that a link cannot forge one."""
        self._messages[key := secrets.token_hex(4)] = message
        return RedirectResponse(f"{path}?{urlencode(self.query | {'done': key})}#{anchor}".removesuffix("#"), 303)


def endpoint(view: Callable[[RequestContext], Response]) -> Callable[[Request], Awaitable[Response]]:
    def run_view(request: Request, form: dict[str, str]) -> Response:
        workspace = request.app.state.workspace
        try:
            with open_store(workspace) as store:
                store.announce = lambda level, message: None  # the page says what was done
                store.config  # noqa: B018  (a bad setting stops the request before it changes anything)
                return view(RequestContext(request, store, form))
        except Exception as error:
            if (fault := database.as_expected_error(error)) is None:
                faults.log(workspace, "dashboard", error)
                fault = HardwonError("internal_error", f"unexpected {type(error).__name__}; see `hardwon doctor`")
            return _error_page(request, fault)

    async def handle(request: Request) -> Response:
        async with request.form(max_files=0, max_fields=MAX_FIELDS) as form:
            typed = {name: storable(str(value)).replace("\r\n", "\n") for name, value in form.items()}
        return await run_in_threadpool(run_view, request, typed)

    return handle


def as_expected_error_or_raise(error: Exception) -> HardwonError:
    """Returns an expected error as a HardwonError for display, and re-raises any other error."""
    if fault := database.as_expected_error(error):
        return fault
    raise error


def not_found(request: Request, _: Exception) -> Response:
    return _error_page(request, BadInput("not_found", "there is no page at this address"))


def _error_page(request: Request, error: HardwonError) -> Response:
    return _html_response(request, "error.html", error, {"error": error, "message": None, "waiting": 0})


def _html_response(request: Request, template: str, error: HardwonError | None, context: dict[str, Any]) -> Response:
    status = _STATUSES.get(error.reason, 400 if isinstance(error, BadInput) else 500) if error else 200
    return HTMLResponse(rendering.render(template, request.app.state.workspace, **context), status)


class Pagination:
    """One page of a long list.

    `name` is the URL parameter that holds the page number. A number out of range gives the nearest page.
    """

    def __init__(self, query: Mapping[str, str], total: int, size: int, name: str = "page") -> None:
        asked = query.get(name, "")
        self.name = name
        self.total = total
        self.size = size
        self.last = max(1, -(-total // size))
        self.number = min(max(1, int(asked[:12]) if asked.isdecimal() else 1), self.last)
        self.start = (self.number - 1) * size
        self.end = min(total, self.start + size)

    def slice_of(self, items: Sequence[Item]) -> list[Item]:
        return list(items[self.start : self.end])
