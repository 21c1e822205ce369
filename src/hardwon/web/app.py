"""Routes the dashboard's requests, and checks each one's token, Host and Origin. Only a POST changes anything."""

import gc
import secrets
from contextlib import closing

from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hardwon.base.workspace import Workspace
from hardwon.inbox.drafting.similarity import SimilarityIndex
from hardwon.rules.rulebook import Rulebook
from hardwon.web import inbox, overview, request_context, rule_page, rules
from hardwon.web.rendering import templates

_ROUTES = [
    ("GET", "/", overview.show),
    ("GET", "/inbox", inbox.show),
    ("POST", "/inbox", inbox.handle_bulk_decision),
    ("POST", "/verdicts", inbox.show_list_with_verdicts),
    ("GET", "/inbox/{number}", inbox.show),
    ("POST", "/inbox/{number}/backtest", inbox.render_live_proof),
    ("POST", "/inbox/{number}", inbox.handle_proposal_decision),
    ("POST", "/items/{number}", inbox.handle_item_decision),
    ("POST", "/items", inbox.handle_item_decision),
    ("GET", "/instructions", rules.show_instructions),
    ("GET", "/rules", rules.show),
    ("POST", "/rules", rules.archive_ticked_or_undo),
    ("GET", "/rules/{slug:path}", rule_page.show),
    ("POST", "/rules/{slug:path}", rule_page.handle_post),
    ("POST", "/proof/{slug:path}", rule_page.render_live_proof),
]
MAX_BODY = 1024 * 1024
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    # Under no-referrer, browsers would send our own forms with `Origin: null`.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def create(workspace: Workspace, port: int, token: str) -> ASGIApp:
    routes = [Route(path, request_context.endpoint(view), methods=[method]) for method, path, view in _ROUTES]
    static = Mount("/static", StaticFiles(packages=[("hardwon.web", "static")]))
    app = Starlette(routes=[*routes, static], exception_handlers={404: request_context.not_found})
    app.state.workspace = workspace
    app.state.messages = {}
    return AccessControl(app, port, token)


def warm_up(workspace: Workspace) -> None:
    """Fills the caches while the browser is starting, so that the first request is fast."""
    for name in templates.list_templates(["html"]):
        templates.get_template(name)
    with closing(Rulebook(workspace)) as book:
        SimilarityIndex((rule.slug, rule) for rule in book.all())  # caches each rule's parsed title
    gc.freeze()  # otherwise a full collection of the imported modules sometimes adds 60 ms to a page


class AccessControl:
    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self.app = app
        self.token = token
        self.hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}
        self.cookie = f"hardwon-{port}"  # browsers share cookies between ports

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        refusal = self._refuse_if_unauthorised(request)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                if refusal is None and "token" in request.query_params:
                    headers.append("Set-Cookie", f"{self.cookie}={self.token}; Path=/; HttpOnly; SameSite=Strict")
            await send(message)

        await (refusal or self.app)(scope, receive, send_with_headers)

    def _refuse_if_unauthorised(self, request: Request) -> PlainTextResponse | None:
        headers = request.headers
        host = headers.get("host", "").lower()
        if host not in self.hosts:
            return PlainTextResponse("The dashboard answers only at the address that `hardwon ui` printed.", 403)
        # A page on another port of this machine is the same site to a cookie, and may link here, but no more.
        is_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
        foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_link
        if foreign or headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("The dashboard takes no requests from other pages.", 403)
        given = request.query_params.get("token", request.cookies.get(self.cookie, ""))
        if not secrets.compare_digest(given.encode(errors="replace"), self.token.encode()):
            return PlainTextResponse(
                "Open the whole address that `hardwon ui` printed: its token is new each time.", 403
            )
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > MAX_BODY:
            return PlainTextResponse(f"A form must state its length, and may hold {MAX_BODY // 1024} KB.", 413)
        return None
