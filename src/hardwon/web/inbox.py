"""The inbox: the proposals that wait, and a person's decisions on them."""

from collections.abc import Mapping
from dataclasses import dataclass

from starlette.responses import Response

from hardwon.db import proposals
from hardwon.db.database import Store
from hardwon.inbox import reviewing
from hardwon.inbox.drafting.draft import matchers, with_examples_of
from hardwon.inbox.drafting.similarity import Similarity
from hardwon.model.errors import BadInput, HardwonError
from hardwon.model.names import slugify
from hardwon.model.proposal import Proposal
from hardwon.model.rule import Rule
from hardwon.model.strings import one_line
from hardwon.rules.changes import Change, version_of
from hardwon.web import pending_items, rule_form
from hardwon.web.editor import QUICK_CALLS, Editor, posted_boxes, refusal, unsaved_key
from hardwon.web.paging import Page
from hardwon.web.request_context import Message, RequestContext, expected

PAGE_SIZE = 5
MERGE_CHOICES = 30
LAST_REJECTED = 10


@dataclass
class Card:
    proposal: Proposal
    editor: Editor


def show(request: RequestContext, typed: Card | None = None, error: HardwonError | None = None) -> Response:
    """Shows the page that has the proposal in the address, if there is one. `typed` takes the place of its card."""
    store, waiting = request.store, reviewing.waiting(request.store)
    places = {str(one.id): n for n, one in enumerate(waiting)}
    current = request.path.get("number", "")
    query = {"page": str(places[current] // PAGE_SIZE + 1)} if current in places else request.query
    page = Page(query, len(waiting), PAGE_SIZE)
    cards = []
    for review in reviewing.reviews(store, page.of(waiting), QUICK_CALLS):
        cards.append(card := _card(store, review.proposal, {}))
        card.editor.show_proof(store, review.proof, review.proof.draft.diff)
    cards = [typed if typed and typed.proposal.id == card.proposal.id else card for card in cards]
    alike = Similarity((n, one.rule) for n, one in enumerate(waiting))
    others = {}
    for at, card in enumerate(cards, page.start):
        nearest = dict.fromkeys([*alike.related(card.proposal.rule), *range(page.start, page.end), *places.values()])
        chosen = [waiting[n] for n in nearest if n != at][:MERGE_CHOICES]
        others[card.proposal.id] = [(one, unsaved_key(store, f"proposal:{one.id}")) for one in chosen]
    return request.page(
        "inbox.html",
        error,
        cards=cards,
        page=page,
        others=others,
        current=current,
        rejected=proposals.last_rejected(store, LAST_REJECTED),
        **pending_items.listing(request),
    )


def prove(request: RequestContext) -> Response:
    """Only the parts of a card that follow from its boxes. Changes nothing."""
    card = _card(request.store, reviewing.pending(request.store, request.path["number"]), request.form)
    _prove(request.store, card, QUICK_CALLS if "quick" in request.query else None)
    return request.page("live.html", editor=card.editor)


def decide(request: RequestContext) -> Response:
    store, action = request.store, request.form.get("do")
    try:
        if action == "undo":
            proposal = reviewing.undo(store, request.path["number"])
            return request.redirect(f"/inbox/{proposal.id}", Message(f"{_quoted(proposal.rule)} is back."))
        card = _card(store, reviewing.pending(store, request.path["number"]), request.form)
    except BadInput as error:
        return show(request, error=error)
    fault = None
    if action not in ("test", "add"):
        try:
            return request.redirect("/inbox", _decide(store, card, request.form))
        except Exception as error:
            fault = refusal(expected(error))
    _prove(store, card, None if action == "test" else QUICK_CALLS)
    return show(request, card, fault)


def _decide(store: Store, card: Card, form: Mapping[str, str]) -> Message:
    proposal, editor = card.proposal, card.editor
    if form.get("do") == "reject":
        reviewing.reject(store, proposal.id)
        return Message(f"Rejected {_quoted(proposal.rule)}.", undo=f"/inbox/{proposal.id}")
    editor.require_version(form)
    edited = _edited(proposal, editor.stored, editor.typed)
    match form.get("do"):
        case "accept":
            rule, _ = reviewing.accept(store, proposal.id, edited, "replace" in form)
            return Message(f"Accepted {_quoted(rule)}.", rule=rule.slug, saved=(editor.key,))
        case "merge":
            other = _card(store, reviewing.pending(store, form.get("other", "")), {})
            try:
                added = _edited(other.proposal, other.editor.stored, posted_boxes(form.get("other_edits", "")))
            except rule_form.BadBox as error:
                raise BadInput(error.reason, f"first mend proposal #{other.proposal.id}. {error.message}") from None
            merged = reviewing.merge(store, proposal.id, other.proposal.id, edited, added)
            return Message(f"Merged into {_quoted(merged.rule)}.", saved=(editor.key, other.editor.key))
    raise BadInput("bad_arguments", "a proposal can be accepted, rejected or merged")


def _card(store: Store, proposal: Proposal, form: Mapping[str, str]) -> Card:
    draft = reviewing.draft_of(store, proposal)
    return Card(proposal, Editor(store, f"proposal:{proposal.id}", draft.rule, version_of(draft.text), form))


def _prove(store: Store, card: Card, latest: int | None) -> None:
    editor = card.editor
    try:
        edited = _edited(card.proposal, editor.stored, editor.typed)
    except BadInput as error:
        editor.error = error
    else:
        proof = reviewing.review_edit(store, card.proposal, edited, latest).proof
        editor.show_proof(store, proof, proof.draft.diff)


def _edited(proposal: Proposal, draft: Rule, typed: Mapping[str, str]) -> Rule | None:
    """None if nothing was changed. Raises BadBox."""
    change = rule_form.change_of(draft, typed)
    rule = change.applied_to(draft) if change else None
    if rule is None or proposal.amends:
        return rule
    if matchers(rule) != matchers(draft) and "examples" not in change.fields:
        # They were drafted for the old pattern. Those of a rule in force stay, since a person may have written them.
        rule = with_examples_of(draft, Change({"examples": None}).applied_to(rule))
    return Rule(slugify(rule.title) if change.title else rule.slug, rule.title, rule.body, rule.fields)


def _quoted(rule: Rule) -> str:
    return f"“{one_line(rule.title)}”"
