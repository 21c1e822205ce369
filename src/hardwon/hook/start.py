"""Handles a conversation's start or compaction: standing rules and notes for the agent, and news for the person."""

from __future__ import annotations

import os
import time

from hardwon.base import listing, reflog
from hardwon.base.hook_event import MARK
from hardwon.base.strings import checksum, one_line, plural
from hardwon.hook import lapses, prompt
from hardwon.hook.context import HookContext
from hardwon.inbox import catching_up
from hardwon.rules import recall
from hardwon.store import database, history, items, marks, notes, proposals, rule_versions
from hardwon.store.database import Store
from hardwon.upkeep import background, opening

NOTES_BYTES = 3000
NEWS_LINES = 5
_TOLD = 3  # repeats named at a time


def handle(hook: HookContext) -> None:
    event = hook.event
    if event.fresh or event.kind == "compacted":
        hook.agent.context += 1
        hook.agent.titles_listed = 0
    hook.agent.context_began = time.time_ns()
    if not hook.conversation.began:
        hook.conversation.began = hook.file_time
        hook.agent.last = "start" if event.fresh else ""
    hook.record_head_position()
    is_first = not event.subagent and not hook.conversation.greeted
    if is_first:
        hook.conversation.greeted = True
        lapses.report_invalid_rules(hook, hook.book)
    hook.run_logging_errors(lambda _: _show_notes_and_notices(hook, is_first))
    if hook.workspace.captures:
        prompt.explain_how_to_propose_rules(hook)
    hook.show_rules(recall.score_always_loaded, "start")  # last, as titles take whatever room is left
    if is_first and hook.workspace.captures and hook.book.config.auto_maintain:
        background.maintain_if_due(hook.workspace)


def _show_notes_and_notices(hook: HookContext, with_news: bool) -> None:
    def show_from_store(store: Store) -> None:
        if hook.agent.notes_shown != hook.agent.context:
            hook.agent.notes_shown = hook.agent.context
            hook.tell_model(_notes_text(store, min(NOTES_BYTES, hook.reply_bytes_left)))
        if with_news:
            _show_startup_notices(hook, store)

    try:
        opening.run_with_store_if_unlocked(hook.workspace, show_from_store)
    except Exception as error:
        if with_news and (explained := database.as_expected_error(error)):
            hook.notify_person([f"rules are enforced, but {explained.message}"])
        raise


def _notes_text(store: Store, room: int) -> str:
    """Formats the newest saved notes that fit in `room` bytes, oldest first."""
    standing = notes.uncleared_notes(store)
    lines: list[str] = []
    for note in reversed(standing):
        line = f"- {note['at'][:10]} {note['kind'].upper()}: {note['text']}"
        if (size := len(line.encode()) + 1) <= room - 200:
            lines.insert(0, line)
            room -= size
    if len(lines) < len(standing):
        lines.append(f"({plural(len(standing) - len(lines), 'more note')}; see `hardwon note --list`)")
    return (
        "\n".join([f"{MARK} Notes from earlier (`hardwon note --clear` when they no longer hold):", *lines])
        if lines
        else ""
    )


def _report_stale_rules(hook: HookContext, store: Store) -> None:
    """Checks for stale rules, unless the rules, the instruction files and git's state are all unchanged."""
    workspace, book = store.workspace, store.rulebook
    if workspace.checkout is None or not book.size:
        return
    paths = [os.path.join(workspace.root, name) for name in book.quoted_files()]
    paths += [os.path.join(workspace.checkout.git, "index")]
    stamp = checksum(book.stamp, reflog.current_position(workspace.checkout), list(map(listing.change_stamp, paths)))
    if marks.get(store, mark := f"stale as of {workspace.root}") != stamp:
        from hardwon.inbox import following

        hook.notify_person(
            [one_line(one.text, 300) for one in following.propose_fixes_for_stale_rules(store)[:NEWS_LINES]]
        )
        marks.put(store, mark, stamp)


def _show_startup_notices(hook: HookContext, store: Store) -> None:
    if store.writable:
        _find_and_announce_repeats(hook, store)
        _report_stale_rules(hook, store)
    if waiting := proposals.count_pending(store):
        hook.notify_person([f"{plural(waiting, 'proposal')} to review: run `hardwon review`"])
    if store.writable:
        if changed := rule_versions.take_unreported_changes(store):
            parts = [f"{len(slugs):,} {kind} ({one_line(', '.join(slugs), 70)})" for kind, slugs in changed.items()]
            hook.notify_person([f"rules changed: {', '.join(parts)}. See `hardwon history`"])
        hook.notify_person([one_line(message, 200) for message in history.take_unshown_notices(store)[-NEWS_LINES:]])


def _find_and_announce_repeats(hook: HookContext, store: Store) -> None:
    """Looks for newly repeated requests and failures at the start of a conversation, and reports them.

    A long history is searched in the background instead, and the findings are reported after the first turn.
    """
    if catching_up.may_have_new_repeats(store):
        if catching_up.can_find_repeats_quickly(store):
            catching_up.find_repeats(store)
        elif hook.book.config.auto_maintain:
            background.claim_todays_maintenance(hook.workspace)
            background.start_maintenance_process(hook.workspace)
            hook.conversation.awaits_repeats = True
    _announce_new_repeats(hook, store)


def announce_repeats_after_turn(hook: HookContext) -> None:
    hook.conversation.awaits_repeats = False
    opening.run_with_store_if_unlocked(hook.workspace, lambda store: _announce_new_repeats(hook, store))


def _announce_new_repeats(hook: HookContext, store: Store) -> None:
    if not (found := items.unannounced_repeats(store)):
        return
    items.mark_announced(store)
    waiting = proposals.list_all(store, "pending")
    lines = []
    for item in found[:_TOLD]:
        what = "you have said this" if item.kind == "request" else "your agent has met this error"
        said = f'{what} in {item.conversations:,} conversations: "{one_line(item.text, 100)}".'
        if any(piece in one.evidence for one in waiting for piece in item.evidence[-1:]):
            lines.append(f"{said} A rule for it waits: run `hardwon review`")
        elif item.status == "pending":
            lines.append(f'{said} For a rule, ask your agent to "use the hardwon skill"')
    hook.notify_person(
        lines + ([f"and {len(found) - _TOLD:,} more: run `hardwon learn`"] if len(found) > _TOLD else [])
    )
