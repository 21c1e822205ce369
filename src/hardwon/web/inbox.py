"""Serves the inbox: the proposals and pending items that wait, and a person's decisions on them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from starlette.responses import Response

from hardwon.base import names
from hardwon.base.errors import BadInput, HardwonError
from hardwon.base.names import IdList, slugify
from hardwon.base.rule import Rule
from hardwon.base.strings import one_line, plural
from hardwon.inbox import deciding, digest, reviewing
from hardwon.inbox.reviewing import ProposalWithProof
from hardwon.rules.changes import content_hash
from hardwon.store import items, proposals
from hardwon.store.database import Store
from hardwon.store.proposals import Proposal
from hardwon.web import rule_form
from hardwon.web.editor import QUICK_CALLS, EditFormState, error_message
from hardwon.web.request_context import FlashMessage, Pagination, RequestContext, as_expected_error_or_raise

PAGE_SIZE = 5
MAX_LISTED = 100
LAST_DECIDED = 10
_ITEMS_A_PAGE = 100
_DONE = {
    "draft": "Made proposals of {}.",
    "keep": "Kept {} as advice.",
    "dismiss": "Dismissed {}.",
    "undo": "Put back {}.",
}


@dataclass
class ProposalCard:
    proposal: Proposal
    editor: EditFormState


def show(request: RequestContext, typed: ProposalCard | None = None, error: HardwonError | None = None) -> Response:
    """Renders the inbox page that contains the requested proposal. `typed` replaces its card with an edited one."""
    store, waiting = request.store, reviewing.waiting_proposals(request.store)
    listed = _listed_reviews(store, waiting, QUICK_CALLS)
    waiting = [*(one.proposal for one in listed), *waiting[MAX_LISTED:]]
    places = {str(one.id): n for n, one in enumerate(waiting)}
    current = request.path.get("number", "")
    query = {"page": str(places[current] // PAGE_SIZE + 1)} if current in places else request.query
    page = Pagination(query, len(waiting), PAGE_SIZE)
    cards = []
    for review in (
        page.slice_of(listed)
        if page.end <= MAX_LISTED
        else reviewing.prove_for_review(store, page.slice_of(waiting), QUICK_CALLS)
    ):
        cards.append(card := _build_card(store, review.proposal, {}))
        card.editor.set_proof(store, review.proof, review.proof.draft.diff)
    return request.render_page(
        "inbox.html",
        error,
        cards=[typed if typed and typed.proposal.id == card.proposal.id else card for card in cards],
        listed=listed,
        page=page,
        current=current,
        decided=proposals.last_decided(store, LAST_DECIDED),
        **_item_listing(request),
    )


def render_live_proof(request: RequestContext) -> Response:
    """Proves an edited proposal, and renders the parts of its card that change. Saves nothing."""
    card = _build_card(request.store, reviewing.pending_proposal(request.store, request.path["number"]), request.form)
    _prove_card(request.store, card, QUICK_CALLS if "quick" in request.query else None)
    return request.render_page("live.html", editor=card.editor)


def show_list_with_verdicts(request: RequestContext) -> Response:
    """Renders the proposal list with full verdicts, which the page fetches after loading. It changes nothing."""
    return request.render_page(
        "proposal_list.html", listed=_listed_reviews(request.store, reviewing.waiting_proposals(request.store), None)
    )


def handle_bulk_decision(request: RequestContext) -> Response:
    store, action = request.store, request.form.get("do")
    if action == "undo":
        decided = deciding.undo_proposal_decisions(store, names.parse_ids([request.query.pop("ids", "")], "proposal"))
    elif action == "all":  # of those that the page showed
        shown = names.parse_ids(request.form.get("listed", "").split(), "proposal").named
        decided = deciding.accept_proposals(store, IdList(ranges=[(number, number) for number in shown]))
    elif action in ("accept", "reject"):
        ticked = names.parse_ids(request.selected_checkbox_values, "proposal")
        decided = (
            deciding.accept_proposals(store, ticked) if action == "accept" else deciding.reject_proposals(store, ticked)
        )
    else:
        raise BadInput("bad_arguments", "proposals can be accepted or rejected")
    verb = {"undo": "Put back", "reject": "Rejected"}.get(action or "", "Accepted")
    text = f"{verb} {plural(len(decided.done), 'proposal')}."
    if decided.left_out:
        text += f" Left out as disputed: {names.format_ids(decided.left_out)}."
    undo = f"/inbox?ids={decided.formatted_ids}" if decided.done and action != "undo" else ""
    return request.redirect("/inbox", FlashMessage.for_bulk_action(text, decided.refused.values(), undo))


def handle_proposal_decision(request: RequestContext) -> Response:
    store, action = request.store, request.form.get("do")
    try:
        if action == "undo":
            proposal = reviewing.undo_decision(store, request.path["number"])
            return request.redirect(f"/inbox/{proposal.id}", FlashMessage(f"{_quoted_title(proposal.rule)} is back."))
        card = _build_card(store, reviewing.pending_proposal(store, request.path["number"]), request.form)
    except BadInput as error:
        return show(request, error=error)
    fault = None
    if action not in ("test", "add"):
        try:
            return request.redirect("/inbox", _apply_decision(store, card, request.form))
        except Exception as error:
            fault = error_message(as_expected_error_or_raise(error))
    _prove_card(store, card, None if action == "test" else QUICK_CALLS)
    return show(request, card, fault)


def _listed_reviews(store: Store, waiting: list[Proposal], latest: int | None) -> list[ProposalWithProof]:
    return reviewing.sort_disputed_last(reviewing.prove_for_review(store, waiting[:MAX_LISTED], latest))


def _apply_decision(store: Store, card: ProposalCard, form: Mapping[str, str]) -> FlashMessage:
    proposal, editor, undo = card.proposal, card.editor, f"/inbox/{card.proposal.id}"
    if form.get("do") == "reject":
        reviewing.reject(store, proposal.id)
        return FlashMessage(f"Rejected {_quoted_title(proposal.rule)}.", undo=undo)
    if form.get("do") != "accept":
        raise BadInput("bad_arguments", "a proposal can be accepted or rejected")
    editor.require_current_version(form)
    rule, _ = reviewing.accept(
        store, proposal.id, _edited_rule(proposal, editor.stored, editor.typed), "replace" in form
    )
    done = "Retired" if proposal.origin == "retirement" else "Accepted"
    return FlashMessage(f"{done} {_quoted_title(rule)}.", rule=rule.slug, undo=undo, saved=(editor.key,))


def _build_card(store: Store, proposal: Proposal, form: Mapping[str, str]) -> ProposalCard:
    draft = reviewing.draft_of(store, proposal)
    return ProposalCard(
        proposal, EditFormState(store, f"proposal:{proposal.id}", draft.rule, content_hash(draft.text), form)
    )


def _prove_card(store: Store, card: ProposalCard, latest: int | None) -> None:
    editor = card.editor
    try:
        edited = _edited_rule(card.proposal, editor.stored, editor.typed)
    except BadInput as error:
        editor.error = error
    else:
        proof = reviewing.review_edited_proposal(store, card.proposal, edited, latest).proof
        editor.set_proof(store, proof, proof.draft.diff)


def _edited_rule(proposal: Proposal, draft: Rule, typed: Mapping[str, str]) -> Rule | None:
    """Returns the rule as the person edited it, or None if nothing was changed. Raises FormFieldError."""
    change = rule_form.change_from_form(draft, typed)
    rule = change.applied_to(draft) if change else None
    if rule is None or proposal.amends or not change.title:
        return rule
    return Rule(slugify(rule.title), rule.title, rule.body, rule.fields)


def _quoted_title(rule: Rule) -> str:
    return f"“{one_line(rule.title)}”"


def _item_listing(request: RequestContext) -> dict[str, Any]:
    store = request.store
    page = Pagination(request.query, len(pending := items.list_pending(store)), _ITEMS_A_PAGE, "pending")
    described = [
        digest.describe_item(store, item) | {"frequency": item.frequency_in_words} for item in page.slice_of(pending)
    ]
    dismissed = [item for item in items.decided_items(store) if item.status == "dismissed"]
    return {"item_page": page, "items": described, "dismissed": dismissed[-_ITEMS_A_PAGE:]}


def handle_item_decision(request: RequestContext) -> Response:
    """Applies the posted decision to the items named in the URL, or else to those whose boxes are ticked."""
    if (action := request.form.get("do", "dismiss")) not in _DONE:
        raise BadInput("bad_arguments", "items can be made rules, kept as advice, dismissed or put back")
    wanted = names.parse_ids([request.path["number"]] if request.path else request.selected_checkbox_values, "item")
    decided = deciding.decide_items(request.store, action, wanted)
    undo = f"/items/{decided.formatted_ids}" if decided.done and action != "undo" else ""
    message = FlashMessage.for_bulk_action(
        _DONE[action].format(plural(len(decided.done), "item")), decided.refused.values(), undo
    )
    if action == "draft" and (made := next(filter(None, decided.done.values()), None)):
        return request.redirect(f"/inbox/{made.id}", message)
    return request.redirect("/inbox", message, "pending")
