"""At the start, and after a compaction: the standing rules and notes for the agent, and news for the person."""

import os
import time

from hardwon.db import database, marks, notes, notices, proposals, rule_versions
from hardwon.db.database import Store
from hardwon.disk import reflog
from hardwon.hook import lapses, nudging, repeats
from hardwon.hook.context import HookContext
from hardwon.model.hook_event import MARK
from hardwon.model.strings import checksum, one_line, plural
from hardwon.recall import choosing
from hardwon.rules import listing
from hardwon.workflows import background, opening

NOTES_BYTES = 3000
NEWS_LINES = 5


def handle(hook: HookContext) -> None:
    moment = hook.moment
    if moment.fresh or moment.kind == "compacted":
        hook.agent.context += 1
        hook.agent.titles_listed = 0
    hook.agent.context_began = time.time_ns()
    if not hook.conversation.began:
        hook.conversation.began = hook.file_time
        hook.agent.last = "start" if moment.fresh else ""
    hook.mark_head()
    is_first = not moment.subagent and not hook.conversation.greeted
    if is_first:
        hook.conversation.greeted = True
        lapses.announce(hook, hook.book)
    hook.attempt(lambda _: _consult_database(hook, is_first))
    if hook.workspace.captures:
        nudging.at_start(hook)
    hook.show(choosing.always, "start")  # last, as titles take whatever room is left
    if is_first and hook.workspace.captures and hook.book.config.auto_maintain:
        background.maintain_if_due(hook.workspace)


def _consult_database(hook: HookContext, with_news: bool) -> None:
    def consult(store: Store) -> None:
        if hook.agent.notes_shown != hook.agent.context:
            hook.agent.notes_shown = hook.agent.context
            hook.tell(_notes(store, min(NOTES_BYTES, hook.room)))
        if with_news:
            _news(hook, store)

    try:
        opening.try_open(hook.workspace, consult)
    except Exception as error:
        if with_news and (explained := database.explain(error)):
            hook.notify([f"rules are enforced, but {explained.message}"])
        raise


def _notes(store: Store, room: int) -> str:
    """The newest that fit, in the order that they were taken."""
    standing = notes.standing(store)
    lines: list[str] = []
    for note in reversed(standing):
        line = f"- {note['at'][:10]} {note['kind'].upper()}: {note['text']}"
        if (size := len(line.encode()) + 1) <= room - 200:
            lines.insert(0, line)
            room -= size
    if len(lines) < len(standing):
        lines.append(f"({plural(len(standing) - len(lines), 'more note')}; see `hardwon note --list`)")
    return "\n".join([f"{MARK} Notes from earlier (`hardwon note --clear` when they no longer hold):", *lines]) * bool(
        lines
    )


def _tell_stale(hook: HookContext, store: Store) -> None:
    """Looks for stale rules if a rule, a quoted file or git's index or HEAD has changed since the last look."""
    workspace, book = store.workspace, store.rulebook
    if workspace.checkout is None or not book.size:
        return
    paths = [os.path.join(workspace.root, name) for name in book.quoted_files()]
    paths += [os.path.join(workspace.checkout.git, "index")]
    stamp = checksum(book.stamp, reflog.mark(workspace.checkout), list(map(listing.of_file, paths)))
    if marks.get(store, mark := f"stale as of {workspace.root}") != stamp:
        from hardwon.inbox import following

        hook.notify([one_line(one.text, 300) for one in following.propose_changes(store)[:NEWS_LINES]])
        marks.put(store, mark, stamp)


def _news(hook: HookContext, store: Store) -> None:
    if store.writable:
        repeats.at_start(hook, store)
        _tell_stale(hook, store)
    if waiting := proposals.count_pending(store):
        hook.notify([f"{plural(waiting, 'proposal')} to review: run `hardwon review`"])
    if store.writable:
        if changed := rule_versions.take_news(store):
            parts = [f"{len(slugs):,} {kind} ({one_line(', '.join(slugs), 70)})" for kind, slugs in changed.items()]
            hook.notify([f"rules changed: {', '.join(parts)}. See `hardwon history`"])
        hook.notify([one_line(message, 200) for message in notices.take_unshown(store)[-NEWS_LINES:]])
