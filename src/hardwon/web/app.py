"""The dashboard's routes. Only a POST changes anything."""

import gc
from contextlib import closing

from starlette.applications import Starlette
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from hardwon.disk.workspace import Workspace
from hardwon.inbox.drafting.similarity import Similarity
from hardwon.rules.rulebook import Rulebook
from hardwon.web import inbox, instructions, overview, pending_items, request_context, rule_editing, rule_page, rules
from hardwon.web.access import Access
from hardwon.web.rendering import templates

_ROUTES = [
    ("GET", "/", overview.show),
    ("GET", "/inbox", inbox.show),
    ("POST", "/inbox", inbox.decide_many),
    ("POST", "/verdicts", inbox.prove_list),
    ("GET", "/inbox/{number}", inbox.show),
    ("POST", "/inbox/{number}/backtest", inbox.prove),
    ("POST", "/inbox/{number}", inbox.decide),
    ("POST", "/items/{number}", pending_items.change),
    ("POST", "/items", pending_items.change),
    ("GET", "/instructions", instructions.show),
    ("GET", "/rules", rules.show),
    ("POST", "/rules", rules.change),
    ("GET", "/rules/{slug:path}", rule_page.show),
    ("POST", "/rules/{slug:path}", rule_page.change),
    ("POST", "/proof/{slug:path}", rule_editing.prove),
]


def create(workspace: Workspace, port: int, token: str) -> ASGIApp:
    routes = [Route(path, request_context.endpoint(view), methods=[method]) for method, path, view in _ROUTES]
    static = Mount("/static", StaticFiles(packages=[("hardwon.web", "static")]))
    app = Starlette(routes=[*routes, static], exception_handlers={404: request_context.not_found})
    app.state.workspace = workspace
    app.state.messages = {}
    return Access(app, port, token)


def warm_up(workspace: Workspace) -> None:
    """Fills the caches while the browser is starting, so that the first request is fast."""
    for name in templates.list_templates(["html"]):
        templates.get_template(name)
    with closing(Rulebook(workspace)) as book:
        Similarity((rule.slug, rule) for rule in book.all())  # caches each rule's parsed title
    gc.freeze()  # otherwise a full collection of the imported modules sometimes adds 60 ms to a page
