"""Prints proposals and proofs."""

import shutil
import sys

from hardwon.base import clock
from hardwon.base.strings import one_line, plural
from hardwon.cli import output
from hardwon.inbox.proof.proving import Proof
from hardwon.inbox.reviewing import ProposalWithProof

_STYLES = {"result": "", "sample": "dim", "warning": "warn", "problem": "bad"}
_PIPED_WIDTH, _EVIDENCE_WIDTH, _SAMPLES = 200, 28, 2


def show_proposal_lines(reviews: list[ProposalWithProof]) -> None:
    """Prints one line for each proposal. A proposal that accepted commits contradict gets a second line saying so."""
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else _PIPED_WIDTH
    digits = max((len(str(one.proposal.id)) for one in reviews), default=0)
    evidence = {id(one): one_line(_shorten_evidence(one.evidence), _EVIDENCE_WIDTH) for one in reviews}
    widest = max(map(len, evidence.values()), default=0)
    for one in reviews:
        verdict = one.proof.verdict if one.proof.ok else "unproven"
        start = f"{one.proposal.id:>{digits}}  {one.level:<6} {verdict:<8} {evidence[id(one)]:<{widest}}  "
        room = max(30, width - len(start))
        title = one_line(
            one.rule.title, max(room // 2, room - len(one.effect_in_words) - 3) if one.effect_in_words else room
        )
        stops = f" → {one_line(one.effect_in_words, room - len(title) - 3)}" if one.effect_in_words else ""
        output.print_line(start + title + stops, "warn" if one.is_disputed or not one.proof.ok else "")
        if one.is_disputed or not one.proof.ok:
            samples = one.proof.history.sample_lines(_SAMPLES) if one.is_disputed else []
            samples = samples or [past["text"] for past in one.backtest.as_json(_SAMPLES)["samples"]]
            for line in ("; ".join([*one.proof.problems, *one.proof.disputes]), *samples):
                output.print_line(" " * (digits + 4) + one_line(line, width - digits - 4), "dim")


def show_full_proposal(review: ProposalWithProof) -> None:
    proposal = review.proposal
    output.print_line(f"Proposal {proposal.id}, from {proposal.origin}. {proposal.note}".strip(), "bold")
    for piece in proposal.evidence[:3]:
        source = piece.get("source") or piece.get("url") or clock.local_day(piece.get("at", "")) or "now"
        output.print_line(f'  "{one_line(piece["text"], 300)}"  ({source})')
    if len(proposal.evidence) > 3:
        output.print_line(f"  and {plural(len(proposal.evidence) - 3, 'more time')}")
    output.print_line()
    show_draft(review.proof)
    output.print_line()


def show_draft(proof: Proof) -> None:
    """Prints the rule or the diff, and its proof."""
    draft = proof.draft
    if draft.amends and not draft.retires:
        what = "Changes" if draft.changes else "Confirms"
        output.print_line(f"  {what} rule:{draft.amends.slug} ({one_line(draft.amends.title, 80)})")
    elif draft.personal:
        output.print_line("  For all your projects:")
    for line in () if draft.problems and not draft.proposal else [*draft.text.split("\n"), ""]:
        output.print_line(f"    {line}".rstrip(), {"+": "good", "-": "bad"}.get(line[:1], "") if draft.changes else "")
    show_proof_lines(proof.report_lines())


def show_proof_lines(lines: list[tuple[str, str]]) -> None:
    for kind, line in lines:
        output.print_line(f"{'    ' if kind == 'sample' else '  '}{line}", _STYLES[kind])


def _shorten_evidence(evidence: str) -> str:
    """Cuts a long path at its start, and marks the cut, so that it does not read as another file."""
    return evidence if len(evidence) <= _EVIDENCE_WIDTH else "…" + evidence[1 - _EVIDENCE_WIDTH :]
