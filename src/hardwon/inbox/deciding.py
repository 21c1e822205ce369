"""Applies a person's decision to many proposals or items at once. One failure does not stop the others."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from hardwon.base import names
from hardwon.base.errors import BadInput
from hardwon.base.names import IdList
from hardwon.inbox import decisions, reviewing, teaching
from hardwon.store import items, marks, proposals, queueing
from hardwon.store.database import Store
from hardwon.store.items import Item

SHOWN = "proposals in the dialog"  # the mark that limits an agent's `all` to what the person saw


@dataclass
class BulkDecisionResult:
    """Reports the outcome of a decision on many ids.

    `done` has the result for each id. `left_out` lists disputed proposals that were skipped because only a range or
    `all` selected them.
    """

    done: dict[int, Any] = field(default_factory=dict)
    refused: dict[int, BadInput] = field(default_factory=dict)
    left_out: list[int] = field(default_factory=list)

    @classmethod
    def from_deciding_each(cls, decide: Callable[[int], Any], numbers: Iterable[int]) -> "BulkDecisionResult":
        found = cls()
        for number in numbers:
            try:
                found.done[number] = decide(number)
            except BadInput as error:
                found.refused[number] = error
        return found

    @property
    def formatted_ids(self) -> str:
        return names.format_ids(self.done)


def refusals_json(*decisions: BulkDecisionResult) -> dict[str, Any]:
    """Returns the `--json` keys that report which ids were refused, and why."""
    refused = [(number, error) for one in decisions for number, error in one.refused.items()]
    data: dict[str, Any] = {"refused": [{"id": n, "reason": one.reason, "message": one.message} for n, one in refused]}
    if refused:
        data |= {"ok": False, "reason": refused[0][1].reason, "message": "; ".join(one.message for _, one in refused)}
    return data


def ids_to_accept(store: Store, wanted: IdList, latest: int | None = None) -> tuple[list[int], list[int]]:
    """Returns the proposal ids to accept from a selection, and the disputed ones that its ranges skip."""
    spanned = (
        [one for one in reviewing.waiting_proposals(store) if wanted.selects_by_range(one.id)] if wanted.ranges else []
    )
    disputed = sorted(one.proposal.id for one in reviewing.prove_for_review(store, spanned, latest) if one.is_disputed)
    return wanted.resolve_against(one.id for one in spanned if one.id not in disputed), disputed


def accept_proposals(
    store: Store, wanted: IdList, level: str = "", replace: bool = False, dry_run: bool = False, by_agent: bool = False
) -> BulkDecisionResult:
    """Accepts the selected proposals. The result for each is the new rule and the path of its file."""

    def accept_one(number: int) -> Any:
        rule = reviewing.draft_of(store, reviewing.pending_proposal(store, number)).rule
        edited = (
            rule.with_fields(enforce=level)
            if level and not (wanted.selects_by_range(number) and rule.is_advice)
            else None
        )
        try:
            return reviewing.accept(store, number, edited, replace, dry_run)
        except BadInput as error:
            raise BadInput(error.reason, error.message.replace("this contra", f"proposal {number} contra")) from None

    numbers, disputed = ids_to_accept(store, wanted)
    if by_agent and wanted.ranges and (shown := marks.get(store, SHOWN)) is not None:
        numbers = [number for number in numbers if number in (*shown, *wanted.named)]
    decided = BulkDecisionResult.from_deciding_each(accept_one, numbers)
    decided.left_out = disputed
    return decided


def reject_proposals(store: Store, wanted: IdList, dry_run: bool = False) -> BulkDecisionResult:
    return BulkDecisionResult.from_deciding_each(
        lambda number: reviewing.reject(store, number, dry_run), wanted.resolve_against(_proposal_ids(store, "pending"))
    )


def undo_proposal_decisions(store: Store, wanted: IdList, dry_run: bool = False) -> BulkDecisionResult:
    """Undoes decisions on proposals, the latest first, since two may have changed the same rule."""
    if any(last is None for _, last in wanted.ranges):
        raise BadInput("bad_arguments", "name the proposals to put back, as in --undo 1-9")
    decided = {one.id: one.decided_at for one in proposals.list_all(store) if not one.is_open} if wanted else {}
    numbers = sorted(
        wanted.resolve_against(decided), key=lambda number: (decided.get(number, ""), number), reverse=True
    )
    return BulkDecisionResult.from_deciding_each(
        lambda number: reviewing.undo_decision(store, number, dry_run), numbers
    )


def decide_items(store: Store, action: str, wanted: IdList) -> BulkDecisionResult:
    """Applies a decision to pending items.

    `action` is "draft", "keep", "dismiss" or "undo". The result of a draft is its proposal, or None.
    """
    actions: dict[str, Callable[[int], Any]] = {
        "draft": lambda number: teaching.queue_draft_of_item(store, items.require_pending_item(store, number)),
        "keep": lambda number: teaching.keep_as_advice(store, items.require_pending_item(store, number)),
        "dismiss": lambda number: _dismiss(store, items.require_pending_item(store, number)),
        "undo": lambda number: _reopen_item(store, number),
    }
    listed = (items.decided_items(store) if action == "undo" else items.list_pending(store)) if wanted.ranges else []
    return BulkDecisionResult.from_deciding_each(actions[action], wanted.resolve_against(item.id for item in listed))


def _dismiss(store: Store, item: Item) -> None:
    items.dismiss(store, item)
    decisions.add_decisions(store.workspace, _shared_decisions_for_item(store, item))


def _shared_decisions_for_item(store: Store, item: Item) -> dict[str, str]:
    return (
        decisions.decisions_for_evidence(store.workspace, item.as_evidence)
        if item.kind in ("instruction", "review")
        else {}
    )


def _reopen_item(store: Store, number: int) -> None:
    """Makes an item pending again, and takes back the advice or the proposal that the person made of it."""
    item = items.require_item(store, number)
    made = proposals.get(store, item.proposal) if item.status == "settled" else None
    if item.status != "dismissed" and not made:
        raise BadInput("not_dismissed", f"item {item.id} is {item.status}, not dismissed")
    if made and made.status == "accepted":
        reviewing.undo_decision(store, made.id)
    with store.transaction():
        if made:
            queueing.delete(store, made)
        items.set_status(store, item, "pending")
        decisions.remove_decisions(store.workspace, _shared_decisions_for_item(store, item))


def _proposal_ids(store: Store, status: str) -> list[int]:
    return [one.id for one in proposals.list_all(store, status)]
