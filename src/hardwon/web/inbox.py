"""The proposals that wait, and a person's decisions on them."""

from dataclasses import dataclass, replace

from starlette.responses import Response

from hardwon.db import calls
from hardwon.drafting.similarity import Similarity
from hardwon.model.errors import BadInput, HardwonError
from hardwon.model.proposal import Proposal
from hardwon.model.rule import ENFORCEMENTS, TYPES
from hardwon.model.strings import one_line
from hardwon.web import editing
from hardwon.web.paging import Page
from hardwon.web.request_context import Message, RequestContext, expected
from hardwon.workflows import reviewing
from hardwon.workflows.reviewing import Review

PAGE_SIZE = 5
QUICK_CALLS = 500  # a page replays only the latest; its script, or a button, then asks for them all
MERGE_CHOICES = 30


@dataclass
class Card:
    """A proposal with its form. `review` is missing while `error` says why the edit cannot be tried."""

    proposal: Proposal
    values: dict[str, str]
    review: Review | None
    error: HardwonError | None = None

    @property
    def patterns(self) -> list[str]:
        return [name for name in editing.PATTERNS if self.values[name]]

    @property
    def replaces(self) -> int:
        """How many rules in force it contradicts."""
        return sum(other.startswith("rule:") for other in self.review.conflicts) if self.review else 0

    @property
    def field_at_fault(self) -> str:
        return getattr(self.error, "field", "")


def show(request: RequestContext, typed: Card | None = None, error: HardwonError | None = None) -> Response:
    """`typed` takes the place of its proposal's card, on whichever page that is by now."""
    waiting = reviewing.waiting(request.store)
    places = {one.id: n for n, one in enumerate(waiting)}
    query = {"page": str(places.get(typed.proposal.id, 0) // PAGE_SIZE + 1)} if typed else request.query
    page = Page(query, len(waiting), PAGE_SIZE)
    reviews = reviewing.reviews(request.store, page.of(waiting), QUICK_CALLS)
    cards = [Card(one.proposal, editing.as_form(one.proposal.rule), one) for one in reviews]
    cards = [typed if typed and typed.proposal.id == card.proposal.id else card for card in cards]
    alike = Similarity((n, one.rule) for n, one in enumerate(waiting))
    others = {}
    for card in cards:
        nearest = dict.fromkeys([*alike.related(card.proposal.rule), *range(page.start, page.end), *places.values()])
        others[card.proposal.id] = [waiting[n] for n in nearest if n != places[card.proposal.id]][:MERGE_CHOICES]
    return request.page(
        "inbox.html",
        typed.error if typed else error,
        cards=cards,
        page=page,
        others=others,
        current=typed.proposal.id if typed else 0,
        recorded=calls.count(request.store),
        patterns=editing.PATTERNS,
        types=TYPES,
        levels=ENFORCEMENTS,
    )


def backtest(request: RequestContext) -> Response:
    """Only the part of a card that follows from its fields. Changes nothing."""
    card = _tried(request, reviewing.pending(request.store, request.path["number"]))
    return request.page("backtest.html", card=card, recorded=calls.count(request.store))


def decide(request: RequestContext) -> Response:
    try:
        proposal = reviewing.pending(request.store, request.path["number"])
    except BadInput as error:
        return show(request, error=error)
    if request.form.get("do") == "test":
        return show(request, _tried(request, proposal))
    try:
        return request.redirect("/inbox", _decide(request, proposal))
    except Exception as error:
        fault = expected(error)
    if fault.reason == "conflict":
        fault = BadInput("conflict", "not accepted: tick the box to archive the rule that this one contradicts")
    return show(request, replace(_tried(request, proposal), error=fault))


def _decide(request: RequestContext, proposal: Proposal) -> Message:
    store, form = request.store, request.form
    match form.get("do"):
        case "accept":
            rule, _ = reviewing.accept(store, proposal.id, editing.edited(proposal, form), "replace" in form)
            return Message(f"Accepted “{one_line(rule.title)}”.", rule=rule.slug)
        case "reject":
            return Message(f"Rejected “{one_line(reviewing.reject(store, proposal.id).rule.title)}”.")
        case "merge":
            merged = reviewing.merge(store, proposal.id, form.get("other", ""), editing.edited(proposal, form))
            return Message(f"Merged into “{one_line(merged.rule.title)}”.")
    raise BadInput("bad_arguments", "a proposal can be accepted, rejected or merged")


def _tried(request: RequestContext, proposal: Proposal) -> Card:
    values = editing.as_form(proposal.rule) | request.form
    try:
        rule = editing.edited(proposal, request.form)
    except BadInput as error:
        return Card(proposal, values, None, error)
    return Card(proposal, values, reviewing.review_edit(request.store, proposal, rule))
