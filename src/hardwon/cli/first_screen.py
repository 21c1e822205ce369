"""The screen that `learn` ends with: what the person keeps saying, what keeps failing, and the next step."""

import shutil
from collections import Counter

from hardwon.cli import output
from hardwon.cli.pending_items import BY_AGENT, HOW_TO_DRAFT
from hardwon.db import calls, items, repeats
from hardwon.db.database import Store
from hardwon.inbox.learning import Learned
from hardwon.inbox.proof.backtests import Backtest
from hardwon.model.item import count_conversations
from hardwon.model.proposal import Proposal
from hardwon.model.strings import one_line, plural

_REQUESTS, _FAILURES, _PROPOSALS, _FILES = 6, 3, 4, 3  # shown of each, to fit 24 lines
_WIDEST = 120


def show(store: Store, learned: Learned, waiting: list[tuple[Proposal, Backtest]]) -> None:
    width = min(_WIDEST, shutil.get_terminal_size((_WIDEST, 0)).columns)
    output.say(_read(learned), "dim")
    proposals = [proposal for proposal, _ in waiting]
    for kind, heading, most in (
        ("request", "You keep saying", _REQUESTS),
        ("failure", "Your agent keeps hitting", _FAILURES),
    ):
        if rows := _repeats(store, kind, proposals)[:most]:
            total = max(rows[0][0], len(repeats.conversations(store, by_calls=kind == "failure")))
            output.say(f"\n{heading} (in how many of {plural(total, 'conversation')})", "bold")
        for count, text, number in rows:
            drafted = f"  (proposal {number})" if number else ""
            quote = one_line(text.replace(f"{store.workspace.root}/", ""), width - 10 - len(drafted))
            output.say(f'  {count:>3}  "{quote}"{drafted}' if kind == "request" else f"  {count:>3}  {quote}{drafted}")
    if asked := [item for item in items.list_pending(store) if item.kind == "review"][:_REQUESTS]:
        output.say("\nReviewers keep asking (in how many pull requests)", "bold")
    for item in asked:
        output.say(f'  {item.conversations:>3}  "{one_line(item.text, width - 10)}"')
    for text in learned.stale[:_PROPOSALS]:
        output.say(one_line(text, 2 * width), "warn")
    if waiting:
        output.say("\nProposed rules", "bold")
    for proposal, tested in waiting[:_PROPOSALS]:
        broken = _broken(proposal, tested, calls.count(store))
        output.say(f"  {proposal.id:>2}.  {one_line(proposal.rule.title, max(30, width - 8 - len(broken)))}{broken}")
    output.say()
    _next_step(store, learned, len(waiting))
    if store.writable:
        items.mark_told(store)


def _read(learned: Learned) -> str:
    if not (learned.files or learned.comments):
        return "Found no transcript, instruction file, note or daily log to read."
    counts = ((learned.transcripts, "transcript"), (learned.notes, "note"), (learned.logs, "daily log"))
    parts = [plural(count, noun) for count, noun in (*counts, (learned.comments, "new review comment")) if count]
    if names := learned.instructions:
        more = f" and {len(names) - _FILES:,} more" if len(names) > _FILES else ""
        parts.append(f"{plural(len(names), 'instruction file')}: {', '.join(names[:_FILES])}{more}")
    return f"Read {', '.join(parts) or 'nothing new'}"


def _repeats(store: Store, kind: str, proposals: list[Proposal]) -> list[tuple[int, str, int]]:
    """Returns each repeat's conversations, its text, and the id of the proposal that waits for it, or 0."""
    known = items.of_kind(store, kind)
    rows = [(item.conversations, item.text, 0) for item in known if item.status == "pending"]
    for proposal in proposals:
        own = [piece for piece in proposal.evidence if ("error" in piece) == (kind == "failure")]
        if count_conversations(own) > 1:
            item = next((one for one in known if one.status == "settled" and one.evidence[-1:] == own[-1:]), None)
            text = item.text if item else Counter(piece["text"] for piece in own).most_common(1)[0][0]
            rows.append((max(count_conversations(own), item.conversations if item else 0), text, proposal.id))
    return sorted(rows, key=lambda row: -row[0])


def _broken(proposal: Proposal, tested: Backtest, recorded: int) -> str:
    """Says how often a proposed rule was broken. A repeat has its own count above."""
    if not tested.matched or count_conversations(proposal.evidence) > 2:
        return ""
    lately = f" in its last {tested.actions:,} calls" if tested.actions < recorded else ""
    return f"  (your agent broke this {plural(tested.matched, 'time')}{lately})"


def _next_step(store: Store, learned: Learned, waiting: int) -> None:
    how = HOW_TO_DRAFT if items.count_pending(store, only_unsent=True) else BY_AGENT
    pending = f"{plural(learned.pending, 'item')} pending (hardwon learn --pending)."
    if waiting:
        if learned.pending:
            output.say(f"{pending} Later, {how}", "dim")
        output.say(
            f"{plural(waiting, 'proposal')}, {min(waiting, learned.proposed):,} new. Next: hardwon review", "bold"
        )
    elif learned.pending:
        output.say(pending)
        output.say(f"Next: {how}", "bold")
    else:
        output.say("Nothing to review, and nothing is pending. Work as usual: you will hear when something repeats.")
