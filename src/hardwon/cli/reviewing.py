"""`review`."""

from typing import Any

import click

from hardwon.cli import frame, output, proofs
from hardwon.db import items
from hardwon.db.database import Store
from hardwon.inbox import deciding, following, reviewing
from hardwon.inbox.deciding import Decided
from hardwon.inbox.queue import QUICK_CALLS
from hardwon.inbox.reviewing import Review
from hardwon.model import id_lists
from hardwon.model.errors import BadInput
from hardwon.model.id_lists import IdList
from hardwon.model.rule import ENFORCEMENTS
from hardwon.model.strings import plural
from hardwon.rules import rulefile
from hardwon.rules.listing import ARCHIVE

Words = tuple[str, ...]
_KEYS = "[a]ccept, [e]dit, [r]eject, [s]kip, [v]iew, [u]ndo, [q]uit"


@frame.command("review", cls=frame.TakesLists)
@click.option("--accept", multiple=True, metavar="IDS", help="Put these proposals in force.")
@click.option("--reject", multiple=True, metavar="IDS", help="Reject them, so that they are not proposed again.")
@click.option("--undo", multiple=True, metavar="IDS", help="Take back accepting or rejecting them.")
@click.option("--show", multiple=True, metavar="IDS", help="Print their files, evidence and proofs.")
@click.option("--enforce", type=click.Choice(ENFORCEMENTS, case_sensitive=False), help="Accept at this level.")
@click.option("--replace", is_flag=True, help="Archive the rules that an accepted one contradicts.")
@frame.dry_run
def review(
    accept: Words, reject: Words, undo: Words, show: Words, enforce: str | None, replace: bool, dry_run: bool
) -> None:
    """It lists one proposal a line, and on a terminal asks what to do. IDS is 1 2 3, 1,2, 1-9 or all. A disputed
    proposal is accepted only by its own id.
    """
    wanted, unwanted, back, shown = (id_lists.parse(words, "proposal") for words in (accept, reject, undo, show))
    if both := {*wanted.named} & {*unwanted.named}:
        raise BadInput("bad_arguments", f"proposal {both.pop()} cannot be both accepted and rejected")
    with frame.store() as store:
        if store.writable and not (wanted or unwanted or back or dry_run):
            following.settle_decided(store)
        if not (wanted or unwanted or back or shown or dry_run) and output.is_interactive():
            _Dialog(store).run()
            return
        reopened = deciding.undo(store, back, dry_run)
        # What is named goes before a range: `--accept all --reject 3`.
        rejected = deciding.reject(store, unwanted, dry_run) if not unwanted.ranges or wanted.ranges else None
        accepted = deciding.accept(
            store, wanted, enforce or "", replace, dry_run, bool(accept) and output.is_by_agent()
        )
        rejected = rejected or deciding.reject(store, unwanted, dry_run)
        is_decided = bool(wanted or unwanted or back)
        chosen = [reviewing.pending(store, one) for one in shown.of(one.id for one in reviewing.waiting(store))]
        # A decision does not wait for the other proposals' proofs.
        is_listed = output.invocation().json or shown or not is_decided
        waiting = reviewing.reviews(store, chosen or None, QUICK_CALLS if is_decided else None) if is_listed else []

    def tell() -> None:
        _tell(store, accepted, rejected, reopened, dry_run)
        for one in waiting if shown else ():
            proofs.show_whole(one)
        if not (is_decided or shown):
            proofs.show_lines(reviewing.disputed_last(waiting))
            how = (
                "\nDecide with `hardwon review --accept all`, `--accept 1-3,7` or `--reject ID`. `--show ID` has more."
            )
            output.say(how if waiting else "Nothing to review.")

    written = [
        {"id": number, "rule": rule.slug, "path": store.workspace.relative(path)}
        for number, (rule, path) in accepted.done.items()
    ]
    data: dict[str, Any] = {"proposals": [one.as_json() for one in waiting], "accepted": written}
    data |= {"rejected": list(rejected.done), "reopened": sorted(reopened.done), "left_out": accepted.left_out}
    data |= (written[0] if len(written) == 1 else {}) | deciding.failures(reopened, accepted, rejected)
    output.emit(data | {"dry_run": dry_run}, tell)
    if data["refused"]:
        click.get_current_context().exit(1)


def _tell(store: Store, accepted: Decided, rejected: Decided, reopened: Decided, dry_run: bool = False) -> None:
    for _, path in accepted.done.values():
        verbs = ("Archived to", "archive to") if f"/{ARCHIVE}/" in path else ("Wrote", "write")
        output.say(f"{output.would(dry_run, *verbs)} {store.workspace.relative(path)}", "good")
    for done, planned, decided in (("Accepted", "accept", accepted), ("Rejected", "reject", rejected)):
        if decided.done:
            undoing = "" if dry_run else f" To undo: hardwon review --undo {decided.listed}"
            output.say(f"{output.would(dry_run, done, planned)} {_named(decided)}.{undoing}")
    if reopened.done:
        output.say(f"{output.would(dry_run, 'Reopened', 'reopen')} {_named(reopened)}.")
    if accepted.left_out:
        listed = ",".join(map(str, accepted.left_out))
        output.say(f"Left out as disputed: {listed}. Accept one by its id, or have your agent narrow them.", "warn")
    for error in (error for one in (reopened, accepted, rejected) for error in one.refused.values()):
        output.say(f"hardwon: {error.message}", "bad", err=True)


def _named(decided: Decided) -> str:
    return f"proposal {decided.listed}" if len(decided.done) == 1 else plural(len(decided.done), "proposal")


class _Dialog:
    """Lists the proposals, and asks until each is decided or skipped. A key alone is for the next in the list."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.reviews = {one.proposal.id: one for one in reviewing.disputed_last(reviewing.reviews(store))}
        self.settled: set[int] = set()
        self.edited: dict[int, str] = {}
        self.steps: list[list[int]] = []  # to undo

    def run(self) -> None:
        proofs.show_lines(list(self.reviews.values()))
        if len(self.reviews) > 1:
            output.say(
                "\nType `all` or a list such as 1-3,7 to accept those. A key takes a list too: r 4,5 or v 2", "dim"
            )
        while current := next((number for number in self.reviews if number not in self.settled), 0):
            words = click.prompt(f"Proposal {current}: {_KEYS}", "s").lower().split() or ["s"]
            key = words.pop(0)[0] if words[0].isalpha() and words[0] != "all" else "a"
            if key == "q":
                return
            try:
                self._do(key, id_lists.parse(words or [str(current)], "proposal"))
            except BadInput as error:
                output.say(error.message, "bad")
        output.say("That is all." if self.reviews else "Nothing to review.")
        if (pending := items.count_pending(self.store)) and click.confirm(
            f"Go through {plural(pending, 'pending item')}, which nobody has drafted?"
        ):
            from hardwon.cli.pending_items import ask_about_items

            if ask_about_items(self.store):
                _Dialog(self.store).run()

    def _do(self, key: str, wanted: IdList) -> None:
        store, open_ids = self.store, [number for number in self.reviews if number not in self.settled]
        accepted, rejected, reopened = Decided(), Decided(), Decided()
        if key == "a":
            accepted = self._accept(wanted)
        elif key == "r":
            rejected = deciding.reject(store, IdList(wanted.of(open_ids)))
        elif key == "u":
            reopened = deciding.undo(store, IdList(self.steps.pop() if self.steps else []))
        elif key == "s":
            self.settled |= {*wanted.of(open_ids)}
        elif key in ("v", "e"):
            for number in wanted.of(open_ids):
                review = self.reviews.get(number) or reviewing.reviews(store, [reviewing.pending(store, number)])[0]
                proofs.show_whole(review) if key == "v" else self._edit(review)
        else:
            output.say(f"{key!r} is none of those keys.", "bad")
        if done := [*accepted.done, *rejected.done]:
            self.steps.append(done)
        self.settled = (self.settled | {*done}) - {*reopened.done}
        _tell(store, accepted, rejected, reopened)

    def _accept(self, wanted: IdList) -> Decided:
        """Accepts the drafts as they were shown or edited here, and none that has come in since."""
        spanned = [one for n, one in self.reviews.items() if n not in self.settled]
        numbers = wanted.of(one.proposal.id for one in spanned if not one.is_disputed)
        decided = Decided.by(self._accept_one, numbers)
        decided.left_out = [one.proposal.id for one in spanned if one.is_disputed and wanted.spans(one.proposal.id)]
        return decided

    def _accept_one(self, number: int) -> Any:
        if (review := self.reviews.get(number)) is None:
            raise BadInput("not_found", f"proposal {number} is not in the list")
        opposed = [slug for slug in reviewing.conflicting(self.store, review.rule) if slug != review.proposal.amends]
        replace = bool(opposed) and click.confirm(f"Archive rule:{', rule:'.join(opposed)}, which it contradicts?")
        return reviewing.accept(self.store, number, review.rule if number in self.edited else None, replace)

    def _edit(self, review: Review) -> None:
        number = review.proposal.id
        text = self.edited.get(number) or rulefile.render(review.rule)
        self.edited[number] = text = click.edit(text, extension=".md") or text  # kept, even with a mistake
        rule = rulefile.parse(text, review.rule.slug, "your edit")[0]
        self.reviews[number] = reviewing.review_edit(self.store, review.proposal, rule)
        proofs.show_draft(self.reviews[number].proof)
