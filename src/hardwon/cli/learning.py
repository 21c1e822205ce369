"""`learn`."""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from hardwon.cli import first_screen, frame, output, pending_items
from hardwon.cli.progress import progress_line
from hardwon.db import calls, items
from hardwon.inbox import catching_up, instruction_lines, item_context, learning, reviewing
from hardwon.inbox.reviews import fetching
from hardwon.model import id_lists
from hardwon.model.strings import plural, tokens


@frame.command("learn", cls=frame.TakesLists)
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
    """PATHS are transcripts, instruction files, notes, daily logs, review comments or folders of them; by default,
    this project's. IDS is 1 2 3, 1,2, 1-9 or all.
    """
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
        with frame.store() as store:
            pending_items.decide(store, decisions)
    elif conflict:
        with frame.store() as store:
            opposed = [items.named(store, number) for number in id_lists.parse(conflict, "item").named]
            instruction_lines.note_contradiction(store, opposed)
        output.emit({"items": [item.id for item in opposed]}, "`hardwon list instructions` shows them together.")
    elif pending:
        _list_pending(paths)
    elif digest:
        _print_digest(paths, limit)
    else:
        _learn(paths, model, yes, dry_run, (limit or fetching.LIMIT) if reviews else 0)


def _learn(paths: tuple[Path, ...], model_name: str | None, yes: bool, dry_run: bool, comments: int) -> None:
    if model_name is not None:
        from hardwon.cli.model_learning import draft_pending
        from hardwon.inbox.model.calling import Model

        model = Model.named(model_name)
    with ExitStack() as stack:
        by_model: dict[str, Any] = {}
        with progress_line("Looking for transcripts") as show:
            store = stack.enter_context(frame.store())  # with many rules, opening takes a while too
            store.may_wait = True
            fetched = fetching.fetch(store, comments, lambda read: show(f"Read {read:,} comments")) if comments else 0
            learned = learning.learn(store, paths, lambda done, total: show(_reading(done, total)))
            learned.comments += fetched
        output.skipped(learned.skipped)
        if model_name is not None:
            by_model = draft_pending(store, model, yes, dry_run)
        learned.proposed += len({one["proposal"] for one in by_model.get("drafted", ())} - {None})
        learned.pending = items.count_pending(store)
        latest = catching_up.LATEST_CALLS if calls.count(store) > catching_up.LATEST_CALLS else None
        with progress_line("Trying the proposals on past calls"):
            reviews = reviewing.reviews(store, latest=latest) if output.invocation().json else []
            waiting = [] if output.invocation().json or dry_run else reviewing.overview(store, latest)
        data = vars(learned) | by_model | {"proposals": [one.as_json() for one in reviews]}
        output.emit(data, "" if dry_run else lambda: first_screen.show(store, learned, waiting))


def _reading(done: int, total: int) -> str:
    if done >= total:
        return "Looking for what repeats"
    return f"Reading transcripts: {done / total:.0%} of {total / 1e6:,.0f} MB"


def _print_digest(paths: tuple[Path, ...], limit: int | None) -> None:
    from hardwon.inbox import digest

    with progress_line("Looking for transcripts") as show, frame.store() as store:
        if store.writable:
            output.skipped(learning.learn(store, paths, lambda done, total: show(_reading(done, total))).skipped)
        messages = digest.uncited(store)
    room = (limit or digest.TOKENS) - tokens(digest.HEADING) - 25  # and the last line
    found = digest.fitted(messages, room, json.dumps if output.invocation().json else digest.as_lines())
    left_out = len(messages) - len(found)
    lines = [digest.HEADING, *map(digest.as_lines(), found)] if found else ["There is no message to show."]
    if left_out:
        lines.append(f"{plural(left_out, 'message')} left out; --limit TOKENS shows more.")
    output.emit({"messages": found, "left_out": left_out}, "\n".join(lines))


def _list_pending(paths: tuple[Path, ...]) -> None:
    with frame.store() as store:
        output.skipped(learning.learn(store, paths).skipped if paths else learning.refresh_items(store))
        found = [(item, item_context.describe(store, item)) for item in items.list_pending(store)]
    output.emit({"items": [described for _, described in found]}, lambda: pending_items.show_pending(found))
