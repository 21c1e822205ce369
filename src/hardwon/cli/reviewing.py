"""`review`."""

import textwrap
from typing import Any

import click

from hardwon.cli import frame, output
from hardwon.db.database import Store
from hardwon.guard.backtest import Backtest, backtest
from hardwon.model.errors import BadInput
from hardwon.model.rule import ENFORCEMENTS, Rule
from hardwon.model.strings import one_line, plural
from hardwon.rules import rulefile
from hardwon.workflows import reviewing
from hardwon.workflows.reviewing import Review


@frame.command("review")
@click.option("--accept", multiple=True, metavar="ID", help="Put this proposal in force; can be repeated.")
@click.option("--reject", multiple=True, metavar="ID", help="Reject it for good; can be repeated.")
@click.option("--enforce", type=click.Choice(ENFORCEMENTS, case_sensitive=False), help="Accept at this level.")
@click.option("--replace", is_flag=True, help="Archive the rules that an accepted one contradicts.")
@frame.dry_run
def review(accept: tuple[str, ...], reject: tuple[str, ...], enforce: str | None, replace: bool, dry_run: bool) -> None:
    """On a terminal it asks about each proposal in turn; otherwise it lists them."""
    with frame.store() as store:
        if not (accept or reject or dry_run) and output.is_interactive():
            _ask_about_each(store)
            return
        chosen = {one.id: one for one in (reviewing.pending(store, name) for name in accept)}
        refused = {reviewing.pending(store, name).id for name in reject}
        if both := refused & chosen.keys():
            raise BadInput("bad_arguments", f"proposal {both.pop()} cannot be both accepted and rejected")
        accepted: list[dict[str, Any]] = []
        for proposal in chosen.values():
            edited = proposal.rule.with_fields(enforce=enforce) if enforce else None
            rule, path = reviewing.accept(store, proposal.id, edited, replace, dry_run)
            accepted.append({"id": proposal.id, "rule": rule.slug, "path": store.workspace.relative(path)})
        rejected = [reviewing.reject(store, number, dry_run).id for number in sorted(refused)]
        waiting = reviewing.reviews(store)

    def tell() -> None:
        for one in accepted:
            output.say(f"{output.would(dry_run, 'Wrote', 'write')} {one['path']}", "good")
        for number in rejected:
            output.say(f"{output.would(dry_run, 'Rejected', 'reject')} proposal {number}.")
        if not (accepted or rejected):
            for item in waiting:
                _show(item)
            output.say(
                "Decide with `hardwon review --accept ID` or `--reject ID`." if waiting else "Nothing to review."
            )

    data = {"proposals": [one.as_json() for one in waiting], "accepted": accepted, "rejected": rejected}
    output.emit(data | (accepted[0] if len(accepted) == 1 else {}) | {"dry_run": dry_run}, tell)


def show_rule(rule: Rule) -> None:
    output.say(textwrap.indent(rulefile.render(rule), "    "))


def show_backtest(rule: Rule, tested: Backtest, too_broad: bool, conflicts: list[str]) -> None:
    output.say(
        "  Advice: it is shown when it matters, and stops nothing." if rule.is_advice else f"  It {tested.summary}."
    )
    for sample in tested.as_json(3)["samples"]:
        output.say(f"    {sample['at'][:10]}  {one_line(sample['text'], 90)}", "dim")
    if too_broad:
        output.say("  It may be too broad: many of these calls ran with no objection.", "warn")
    for other in conflicts:
        output.say(f"  It contradicts {other}.", "warn")


def _show(item: Review) -> None:
    proposal = item.proposal
    output.say(f"Proposal {proposal.id}, from {proposal.origin}. {proposal.note}".strip(), "bold")
    for piece in proposal.evidence[:3]:
        output.say(f'  "{one_line(piece["text"], 300)}"  ({piece.get("source") or piece.get("at", "")[:10] or "now"})')
    if len(proposal.evidence) > 3:
        output.say(f"  and {plural(len(proposal.evidence) - 3, 'more time')}")
    output.say()
    show_rule(proposal.rule)
    show_backtest(proposal.rule, item.backtest, item.too_broad, item.conflicts)
    output.say()


def _ask_about_each(store: Store) -> None:
    waiting = reviewing.reviews(store)
    for item in waiting:
        _show(item)
        if not _decide(store, item):
            return
    output.say("That is all." if waiting else "Nothing to review.")


def _decide(store: Store, item: Review) -> bool:
    """False if the person quits."""
    number, rule = item.proposal.id, item.proposal.rule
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
        show_rule(rule)
        show_backtest(rule, backtest(store, rule), False, [])
    if key == "r":
        reviewing.reject(store, number)
    elif key == "a":
        opposed = [slug for slug in reviewing.conflicting(store, rule) if f"rule:{slug}" != item.proposal.target]
        if not opposed or click.confirm(f"Archive rule:{', rule:'.join(opposed)}, which it contradicts?"):
            path = reviewing.accept(store, number, rule, replace=True)[1]
            output.say(f"Wrote {store.workspace.relative(path)}", "good")
    output.say()
    return bool(key != "q")
