"""`review`."""

from typing import Any

import click

from hardwon.cli import frame, output
from hardwon.db import items
from hardwon.db.database import Store
from hardwon.inbox import reviewing
from hardwon.inbox.proof.proving import Proof
from hardwon.inbox.reviewing import Review
from hardwon.model import clock
from hardwon.model.errors import BadInput
from hardwon.model.item import Item
from hardwon.model.rule import ENFORCEMENTS
from hardwon.model.strings import one_line, plural
from hardwon.rules import rulefile

_QUICK_CALLS = 500
_STYLES = {"result": "", "sample": "dim", "warning": "warn", "problem": "bad"}


@frame.command("review")
@click.option("--accept", multiple=True, metavar="ID", help="Put this proposal in force; can be repeated.")
@click.option(
    "--reject", multiple=True, metavar="ID", help="Reject it, so that it is not proposed again; can be repeated."
)
@click.option("--undo", multiple=True, metavar="ID", help="Put a rejected proposal back; can be repeated.")
@click.option("--enforce", type=click.Choice(ENFORCEMENTS, case_sensitive=False), help="Accept at this level.")
@click.option("--replace", is_flag=True, help="Archive the rules that an accepted one contradicts.")
@frame.dry_run
def review(
    accept: tuple[str, ...],
    reject: tuple[str, ...],
    undo: tuple[str, ...],
    enforce: str | None,
    replace: bool,
    dry_run: bool,
) -> None:
    """On a terminal it asks about each proposal in turn; otherwise it lists them."""
    with frame.store() as store:
        if not (accept or reject or undo or dry_run) and output.is_interactive():
            _ask_about_each(store)
            return
        reopened = [reviewing.undo(store, name, dry_run).id for name in dict.fromkeys(undo)]
        chosen = {one.id: one for one in (reviewing.pending(store, name) for name in accept)}
        refused = {reviewing.pending(store, name).id for name in reject}
        if both := refused & chosen.keys():
            raise BadInput("bad_arguments", f"proposal {both.pop()} cannot be both accepted and rejected")
        accepted: list[dict[str, Any]] = []
        for proposal in chosen.values():
            edited = reviewing.draft_of(store, proposal).rule.with_fields(enforce=enforce) if enforce else None
            rule, path = reviewing.accept(store, proposal.id, edited, replace, dry_run)
            accepted.append({"id": proposal.id, "rule": rule.slug, "path": store.workspace.relative(path)})
        rejected = [reviewing.reject(store, number, dry_run).id for number in sorted(refused)]
        decided = bool(accepted or rejected or reopened)
        # A decision does not wait for the other proposals' proofs.
        latest = _QUICK_CALLS if decided else None
        waiting = reviewing.reviews(store, latest=latest) if frame.invocation().json or not decided else []

    def tell() -> None:
        for one in accepted:
            output.say(f"{output.would(dry_run, 'Wrote', 'write')} {one['path']}", "good")
        for number in rejected:
            undoing = f" To undo: hardwon review --undo {number}" * (not dry_run)
            output.say(f"{output.would(dry_run, 'Rejected', 'reject')} proposal {number}.{undoing}")
        for number in reopened:
            output.say(f"{output.would(dry_run, 'Reopened', 'reopen')} proposal {number}.")
        if not decided:
            for item in waiting:
                _show(item)
            output.say(
                "Decide with `hardwon review --accept ID` or `--reject ID`." if waiting else "Nothing to review."
            )

    data = {
        "proposals": [one.as_json() for one in waiting],
        "accepted": accepted,
        "rejected": rejected,
        "reopened": reopened,
    }
    output.emit(data | (accepted[0] if len(accepted) == 1 else {}) | {"dry_run": dry_run}, tell)


def show_proof(proof: Proof) -> None:
    """The rule or the diff, and its proof."""
    draft = proof.draft
    if draft.amends:
        what = "Changes" if draft.changes else "Confirms"
        output.say(f"  {what} rule:{draft.amends.slug} ({one_line(draft.amends.title, 80)})")
    elif draft.personal:
        output.say("  For all your projects:")
    for line in () if draft.problems and not draft.proposal else [*draft.text.split("\n"), ""]:
        output.say(f"    {line}".rstrip(), {"+": "good", "-": "bad"}.get(line[:1], "") if draft.changes else "")
    for kind, line in proof.lines():
        output.say(f"{'    ' if kind == 'sample' else '  '}{line}", _STYLES[kind])


def _show(item: Review) -> None:
    proposal = item.proposal
    output.say(f"Proposal {proposal.id}, from {proposal.origin}. {proposal.note}".strip(), "bold")
    for piece in proposal.evidence[:3]:
        source = piece.get("source") or clock.local_day(piece.get("at", "")) or "now"
        output.say(f'  "{one_line(piece["text"], 300)}"  ({source})')
    if len(proposal.evidence) > 3:
        output.say(f"  and {plural(len(proposal.evidence) - 3, 'more time')}")
    output.say()
    show_proof(item.proof)
    output.say()


def _ask_about_each(store: Store) -> None:
    waiting = reviewing.reviews(store)
    for item in waiting:
        _show(item)
        if not _decide(store, item):
            return
    pending = items.list_pending(store)
    output.say("That is all." if waiting else "Nothing to review.")
    if pending and click.confirm(f"Go through {plural(len(pending), 'pending item')}, which nobody has drafted?"):
        all(_decide_item(store, one) for one in pending)


def _decide_item(store: Store, item: Item) -> bool:
    """Asks about a pending item. False if the person quits."""
    from hardwon.cli.learning import show_item
    from hardwon.inbox import item_context, teaching

    output.say()
    show_item(item, item_context.describe(store, item)["context"])
    keys = click.Choice(["k", "d", "s", "q"], case_sensitive=False)
    key = click.prompt("[k]eep as advice, [d]ismiss, [s]kip, [q]uit", "s", type=keys, show_choices=False)
    if key == "d":
        items.dismiss(store, item)
    elif key == "k":
        try:
            output.say(f"Wrote {store.workspace.relative(teaching.keep_as_advice(store, item).path)}", "good")
        except BadInput as error:
            output.say(error.message, "bad")
    return bool(key != "q")


def _decide(store: Store, item: Review) -> bool:
    """False if the person quits."""
    number, rule = item.proposal.id, item.rule
    draft = rulefile.render(rule)
    keys = click.Choice(["a", "e", "r", "s", "q"], case_sensitive=False)
    while (
        key := click.prompt("[a]ccept, [e]dit, [r]eject, [s]kip, [q]uit", "s", type=keys, show_choices=False)
    ) == "e":
        draft = click.edit(draft, extension=".md") or draft  # a draft with a mistake is kept for the next edit
        try:
            rule = rulefile.parse(draft, rule.slug, "your edit")[0]
        except BadInput as error:
            output.say(error.message, "bad")
            continue
        item = reviewing.review_edit(store, item.proposal, rule)
        show_proof(item.proof)
    if key == "r":
        reviewing.reject(store, number)
        output.say(f"Rejected. To undo: hardwon review --undo {number}", "dim")
    elif key == "a" and not item.proof.ok:
        output.say("It is not proven: edit it, or reject it.", "bad")
        return _decide(store, item)
    elif key == "a":
        opposed = [slug for slug in reviewing.conflicting(store, rule) if f"rule:{slug}" != item.proposal.target]
        if not opposed or click.confirm(f"Archive rule:{', rule:'.join(opposed)}, which it contradicts?"):
            path = reviewing.accept(store, number, rule, replace=True)[1]
            output.say(f"Wrote {store.workspace.relative(path)}", "good")
    output.say()
    return bool(key != "q")
