"""Defines `learn`, and the screen of repeats and failures that it ends with."""

import json
import shutil
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from hardwon.base import names
from hardwon.base.errors import BadInput
from hardwon.base.strings import estimate_tokens, one_line, plural
from hardwon.cli import frame, output, reviewing
from hardwon.cli.output import progress_line
from hardwon.cli.reviewing import BY_AGENT, HOW_TO_DRAFT
from hardwon.inbox import digest, instruction_lines, learning
from hardwon.inbox.comments import LIMIT, fetch_review_comments
from hardwon.inbox.learning import LearnResult
from hardwon.inbox.model import drafter, prompt
from hardwon.inbox.model.calling import Model
from hardwon.inbox.proof.backtests import LATEST_CALLS, Backtest
from hardwon.inbox.reviewing import proposals_with_backtests, prove_for_review
from hardwon.store import calls, items
from hardwon.store.database import Store
from hardwon.store.items import count_conversations
from hardwon.store.proposals import Proposal, conversation_time_spans

_REQUESTS, _FAILURES, _PROPOSALS, _FILES = 6, 3, 4, 3  # shown of each, to fit 24 lines
_WIDEST = 120


@frame.command(
    "learn",
    cls=frame.IdListCommand,
    details="PATHS are transcripts, instruction files, notes, daily logs, review comments or folders of them; by "
    "default, this project's. IDS is 1 2 3, 1,2, 1-9 or all.",
)
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path))
@click.option("--pending", is_flag=True, help="List the items that nobody has drafted yet, the commonest first.")
@click.option("--draft", metavar="IDS", multiple=True, help="Make proposals of pending items.")
@click.option("--keep", metavar="IDS", multiple=True, help="Put pending items in force as advice.")
@click.option("--dismiss", metavar="IDS", multiple=True, help="Drop pending items.")
@click.option("--undo", metavar="IDS", multiple=True, help="Make such items pending again.")
@click.option("--digest", is_flag=True, help="Print your messages, cut short, for a model to find rules in.")
@click.option("--reviews", is_flag=True, help="Also fetch the pull requests' review comments, through your `gh`.")
@click.option(
    "--limit",
    type=click.IntRange(1),
    metavar="N",
    help="Tokens of --digest (30,000); comments of --reviews (1,000).",
)
@click.option("--conflict", metavar="IDS", multiple=True, help="Note that these instructions contradict each other.")
@click.option("--model", metavar="NAME", help="Have the items and the digest drafted by claude, codex or command.")
@click.option("--yes", "-y", is_flag=True, help="With --model: send without asking.")
@click.option("--dry-run", is_flag=True, help="With --model: print the prompts, and send nothing.")
def learn(
    paths: tuple[Path, ...],
    pending: bool,
    digest: bool,
    reviews: bool,
    limit: int | None,
    conflict: tuple[str, ...],
    model: str | None,
    yes: bool,
    dry_run: bool,
    **decisions: tuple[str, ...],
) -> None:
    if any(decisions.values()) and (paths or pending or digest or model is not None):
        raise click.UsageError("--draft, --keep, --dismiss and --undo take ids and nothing else")
    if pending + digest + (model is not None) > 1:
        raise click.UsageError("give --pending, --digest or --model; --model with --dry-run shows what would be sent")
    if dry_run and model is None:
        raise click.UsageError("--dry-run goes with --model")
    if reviews and (digest or pending):
        raise click.UsageError("run --reviews first, and then --digest or --pending")
    if limit and not (reviews or (digest and limit >= 100)):
        raise click.UsageError("--limit goes with --reviews, or with --digest and at least 100 tokens")
    if any(decisions.values()):
        with frame.open_current_store() as store:
            reviewing.decide_items(store, decisions)
    elif conflict:
        with frame.open_current_store() as store:
            opposed = [items.require_item(store, number) for number in names.parse_ids(conflict, "item").named]
            instruction_lines.note_contradiction(store, opposed)
        output.print_result(
            {"items": [item.id for item in opposed]}, "`hardwon list instructions` shows them together."
        )
    elif pending:
        _list_pending(paths)
    elif digest:
        _print_digest(paths, limit)
    else:
        _run_learn(paths, model, yes, dry_run, (limit or LIMIT) if reviews else 0)


def _run_learn(paths: tuple[Path, ...], model_name: str | None, yes: bool, dry_run: bool, comments: int) -> None:
    if model_name is not None:
        model = Model.from_option(model_name)
    with ExitStack() as stack:
        by_model: dict[str, Any] = {}
        with progress_line("Looking for transcripts") as show:
            store = stack.enter_context(frame.open_current_store())  # with many rules, opening takes a while too
            store.may_wait = True
            fetched = (
                fetch_review_comments(store, comments, lambda read: show(f"Read {read:,} comments")) if comments else 0
            )
            learned = learning.learn(store, paths, lambda done, total: show(_progress_text(done, total)))
            learned.comments += fetched
        output.print_skipped(learned.skipped)
        if model_name is not None:
            by_model = draft_pending_items(store, model, yes, dry_run)
        learned.proposed += len({one["proposal"] for one in by_model.get("drafted", ())} - {None})
        learned.pending = items.count_pending(store)
        latest = LATEST_CALLS if calls.count(store) > LATEST_CALLS else None
        with progress_line("Trying the proposals on past calls"):
            proposals = prove_for_review(store, latest=latest) if output.invocation().json else []
            waiting = [] if output.invocation().json or dry_run else proposals_with_backtests(store, latest)
        data = vars(learned) | by_model | {"proposals": [one.as_json() for one in proposals]}
        output.print_result(data, "" if dry_run else lambda: show_learn_summary(store, learned, waiting))


def _progress_text(done: int, total: int) -> str:
    if done >= total:
        return "Looking for what repeats"
    return f"Reading transcripts: {done / total:.0%} of {total / 1e6:,.0f} MB"


def _print_digest(paths: tuple[Path, ...], limit: int | None) -> None:
    with progress_line("Looking for transcripts") as show, frame.open_current_store() as store:
        if store.writable:
            output.print_skipped(
                learning.learn(store, paths, lambda done, total: show(_progress_text(done, total))).skipped
            )
        messages = digest.uncited_messages(store)
    room = (limit or digest.TOKENS) - estimate_tokens(digest.HEADING) - 25  # and the last line
    found = digest.fit_messages_to_token_limit(
        messages, room, json.dumps if output.invocation().json else digest.line_formatter()
    )
    left_out = len(messages) - len(found)
    lines = [digest.HEADING, *map(digest.line_formatter(), found)] if found else ["There is no message to show."]
    if left_out:
        lines.append(f"{plural(left_out, 'message')} left out; --limit TOKENS shows more.")
    output.print_result({"messages": found, "left_out": left_out}, "\n".join(lines))


def _list_pending(paths: tuple[Path, ...]) -> None:
    with frame.open_current_store() as store:
        output.print_skipped(learning.learn(store, paths).skipped if paths else learning.refresh_items(store))
        found = [(item, digest.describe_item(store, item)) for item in items.list_pending(store)]
    output.print_result({"items": [described for _, described in found]}, lambda: reviewing.show_pending_items(found))


def show_learn_summary(store: Store, learned: LearnResult, waiting: list[tuple[Proposal, Backtest]]) -> None:
    width = min(_WIDEST, shutil.get_terminal_size((_WIDEST, 0)).columns)
    output.print_line(_summarise_sources(learned), "dim")
    proposals = [proposal for proposal, _ in waiting]
    for kind, heading, most in (
        ("request", "You keep saying", _REQUESTS),
        ("failure", "Your agent keeps hitting", _FAILURES),
    ):
        if rows := _list_repeats(store, kind, proposals)[:most]:
            total = max(rows[0][0], len(conversation_time_spans(store, by_calls=kind == "failure")))
            output.print_line(f"\n{heading} (in how many of {plural(total, 'conversation')})", "bold")
        for count, text, number in rows:
            drafted = f"  (proposal {number})" if number else ""
            quote = one_line(text.replace(f"{store.workspace.root}/", ""), width - 10 - len(drafted))
            output.print_line(
                f'  {count:>3}  "{quote}"{drafted}' if kind == "request" else f"  {count:>3}  {quote}{drafted}"
            )
    if asked := [item for item in items.list_pending(store) if item.kind == "review"][:_REQUESTS]:
        output.print_line("\nReviewers keep asking (in how many pull requests)", "bold")
    for item in asked:
        output.print_line(f'  {item.conversations:>3}  "{one_line(item.text, width - 10)}"')
    for text in learned.stale[:_PROPOSALS]:
        output.print_line(one_line(text, 2 * width), "warn")
    if waiting:
        output.print_line("\nProposed rules", "bold")
    for proposal, tested in waiting[:_PROPOSALS]:
        broken = _describe_breaches(proposal, tested, calls.count(store))
        output.print_line(
            f"  {proposal.id:>2}.  {one_line(proposal.rule.title, max(30, width - 8 - len(broken)))}{broken}"
        )
    output.print_line()
    _print_next_step(store, learned, len(waiting))
    if store.writable:
        items.mark_announced(store)


def _summarise_sources(learned: LearnResult) -> str:
    if not (learned.files or learned.comments):
        return "Found no transcript, instruction file, note or daily log to read."
    counts = ((learned.transcripts, "transcript"), (learned.notes, "note"), (learned.logs, "daily log"))
    parts = [plural(count, noun) for count, noun in (*counts, (learned.comments, "new review comment")) if count]
    if names := learned.instructions:
        more = f" and {len(names) - _FILES:,} more" if len(names) > _FILES else ""
        parts.append(f"{plural(len(names), 'instruction file')}: {', '.join(names[:_FILES])}{more}")
    return f"Read {', '.join(parts) or 'nothing new'}"


def _list_repeats(store: Store, kind: str, proposals: list[Proposal]) -> list[tuple[int, str, int]]:
    """Lists repeated requests or failures as (number of conversations, text, id of its pending proposal or 0)."""
    known = items.of_kind(store, kind)
    rows = [(item.conversations, item.text, 0) for item in known if item.status == "pending"]
    for proposal in proposals:
        own = [piece for piece in proposal.evidence if ("error" in piece) == (kind == "failure")]
        if count_conversations(own) > 1:
            item = next((one for one in known if one.status == "settled" and one.evidence[-1:] == own[-1:]), None)
            text = item.text if item else Counter(piece["text"] for piece in own).most_common(1)[0][0]
            rows.append((max(count_conversations(own), item.conversations if item else 0), text, proposal.id))
    return sorted(rows, key=lambda row: -row[0])


def _describe_breaches(proposal: Proposal, tested: Backtest, recorded: int) -> str:
    """Returns a note of how often the agent broke a proposed rule, or empty if the repeats list already shows that."""
    if not tested.matched or count_conversations(proposal.evidence) > 2:
        return ""
    lately = f" in its last {tested.actions:,} calls" if tested.actions < recorded else ""
    return f"  (your agent broke this {plural(tested.matched, 'time')}{lately})"


def _print_next_step(store: Store, learned: LearnResult, waiting: int) -> None:
    how = HOW_TO_DRAFT if items.count_pending(store, only_unsent=True) else BY_AGENT
    pending = f"{plural(learned.pending, 'item')} pending (hardwon learn --pending)."
    if waiting:
        if learned.pending:
            output.print_line(f"{pending} Later, {how}", "dim")
        output.print_line(
            f"{plural(waiting, 'proposal')}, {min(waiting, learned.proposed):,} new. Next: hardwon review", "bold"
        )
    elif learned.pending:
        output.print_line(pending)
        output.print_line(f"Next: {how}", "bold")
    else:
        output.print_line(
            "Nothing to review, and nothing is pending. Work as usual: you will hear when something repeats."
        )


def draft_pending_items(store: Store, model: Model, yes: bool, dry_run: bool) -> dict[str, Any]:
    """Sends the pending items to a model for drafting, once the person agrees. Returns extra keys for `--json`."""
    with drafter.lock_unsent_items(store) as batches:
        prompts, sent = [], drafter.DraftingResult()
        calls = f"{plural(len(batches), 'call')} (up to {2 * len(batches)}, if drafts fail their proof)"
        plan = f"{drafter.describe_batches(batches)} and a profile of the project, in {calls}, to {model.recipient}"
        if not batches:
            output.print_progress("No item is left to send.")
        elif dry_run:
            prompts = list(map(prompt.PromptBuilder(store).first_prompt, batches))
            for place, text in enumerate([] if output.invocation().json else prompts, 1):
                output.print_line(f"\n----- Prompt {place} of {len(prompts)} -----\n{text}")
            output.print_progress(f"Would send {plan}.")
        elif not (yes or output.is_interactive()):
            raise BadInput("not_confirmed", f"nothing was sent. Add --yes to send {plan}; --dry-run shows the prompts")
        elif yes or click.confirm(f"Send {plan}?"):
            if yes:
                output.print_progress(f"Sending {plan}.")
            sent = drafter.draft_and_queue_batches(store, model, batches, output.print_progress)
            _print_drafting_result(sent)
    facts = {"sent": sent.items, "sent_messages": sent.messages, "calls": sent.calls, "drafted": sent.drafted}
    return facts | {"recipient": model.recipient, "prompts": prompts, "dry_run": dry_run}


def _print_drafting_result(sent: drafter.DraftingResult) -> None:
    if not output.invocation().json:
        output.print_line(f"The model drafted {plural(len(sent.drafted), 'rule')} in {plural(sent.calls, 'call')}.")
        for one in sent.drafted:
            outcomes = {"known": "A rule in force says it already.", "file": "It is left to the instruction file."}
            if note := " ".join(filter(None, [one["note"], outcomes.get(one["status"])])):
                output.print_line(f"  {one_line(one['title'], 70)}: {note}", "warn" if one["note"] else "dim")
