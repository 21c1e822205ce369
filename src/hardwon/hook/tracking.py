"""Before a call that will run: notes what the end of the turn and later calls need to know of it."""

from __future__ import annotations

import os

from hardwon.guard.prefiltering import for_reads
from hardwon.inbox.capture import calls
from hardwon.model import clock
from hardwon.model.strings import checksum
from hardwon.state.turn import Turn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.disk.workspace import Workspace
    from hardwon.effects.call import ResolvedCall
    from hardwon.guard.scopes import Views
    from hardwon.hook.context import HookContext
    from hardwon.model.verdict import Match
    from hardwon.rules.rulebook import Rulebook

_MAX_EDITS = 200  # of one call, to remember
# A line with none of these runs no inline code or patch, and brings in no other branch's work.
_TELLING = "py node perl ruby php bun deno tsx sed awk patch xargs git yq sd ed".split()  # noqa: SIM905


def before(hook: HookContext, views: Views, matches: list[Match]) -> None:
    call = views[0][1]
    for book, view in views:
        _note_reads(hook, book, view)
    if not (call.edits or call.may_change_unseen):
        return
    for edit in call.edits[:_MAX_EDITS]:
        if edit.is_new and not edit.source and not edit.makes_folder:
            hook.conversation.made[checksum(edit.path)] = True
    tops = {book.workspace.outermost.root: book.workspace.outermost for book, _ in views if _watches_tree(book)}
    for top in tops.values():
        turn = _current_turn(hook, top)
        passed = [f"{one.rule.slug} {os.path.join(one.root, one.path)}" for one in matches if one.kind == "write"]
        seen = {"judged": _note_edits(hook, top, turn, call), "passed": passed}
        if hook.reply.decision == "ask":
            turn.awaiting[calls.window_key(call.action)] = seen
        else:
            turn.note_let_through(seen)
        if call.may_change_unseen:
            _open_window(hook, top, turn, call)
        turn.memory.save()


def after_approval(hook: HookContext, call: str) -> None:
    """The person let a call through, so the check of the working tree leaves its writes alone."""
    for top in filter(None, map(hook.workspace.at, hook.conversation.changed_roots)):
        turn = Turn.load(top, hook.moment.conversation)
        turn.note_let_through(turn.awaiting[call])
        turn.memory.save()


def _watches_tree(book: Rulebook) -> bool:
    return book.has("tree") or book.has("finish") or book.workspace.has_neighbours()


def _note_reads(hook: HookContext, book: Rulebook, call: ResolvedCall) -> None:
    for rule in for_reads(book, "requires read", call):
        from hardwon.matchers.requires import steps
        from hardwon.model import globs

        for sort, wanted in steps(rule.values("requires")):
            if sort == "read" and any(globs.matches(wanted, name) for _, names in call.reads for name in names):
                hook.conversation.done[checksum(sort, wanted)] = True


def _current_turn(hook: HookContext, top: Workspace) -> Turn:
    conversation, turn = hook.conversation, Turn.load(top, hook.moment.conversation)
    if turn.began != conversation.turn_began:
        if turn.is_listed:
            turn.earlier = {"windows": turn.all_windows(), "listed": turn.listed.names()}
        turn.begin(conversation.turn_began)
    conversation.changed_roots = list(dict.fromkeys([*conversation.changed_roots, top.root]))
    hook.mark_head(top)
    return turn


def _note_edits(hook: HookContext, top: Workspace, turn: Turn, call: ResolvedCall) -> dict[str, str]:
    """Returns the hash that each file will have."""
    judged = {}
    for edit in [one for whole in call.edits[:_MAX_EDITS] for one in whole.within or [whole]][:_MAX_EDITS]:
        path = edit.path
        if edit.makes_folder or not path.startswith(os.path.join(top.root, "")):
            continue
        if turn.made(path):
            hook.conversation.made[checksum(path)] = True
        if turn.is_listed and (window := turn.window_of(path)) and not turn.is_as_judged(path):
            turn.touched[path] = window[0]
        if turn.is_listed and (window := turn.window_of(folder := os.path.dirname(path))):
            turn.touched[folder] = window[0]  # only a folder's time tells when a file in it was deleted
        judged[path] = "" if edit.deletes else checksum(edit.texts[1])
        for old in (os.path.join(call.root, name) for name in edit.source[:1]):
            for key in (key for key in turn.passed.names() if key.endswith(f" {old}")):
                turn.passed[key.removesuffix(old) + path] = True
        if turn.edited[path]:
            continue
        chain = hook.scopes.chain(top.other(os.path.dirname(path)) or top)
        books = [book for book in chain if book.prefiltered("finish", f"{book.workspace.relative(path)}/".casefold())]
        if turn.is_listed:
            turn.edited[path] = {"listed": True}
        elif books:
            from hardwon.guard.turn_changes import state_of

            turn.edited[path] = state_of(books, path, "finish")
        else:
            turn.edited[path] = {"hash": "" if edit.is_new else checksum(edit.texts[0]), "counts": {}}
    return judged


def _open_window(hook: HookContext, top: Workspace, turn: Turn, call: ResolvedCall) -> None:
    is_direct = False
    if any(word in call.line for word in _TELLING) or (call.line and hook.conversation.made.names()):
        from hardwon.shell import unseen

        scripts = (call.resolved(path) for command in call.commands for path in unseen.scripts(command))
        is_direct = any(map(unseen.edits_directly, call.commands))
        is_direct = is_direct or any(hook.conversation.made[checksum(path)] for path in scripts)
        if not is_direct and any(map(unseen.brings_others_work, call.commands)):
            return
    if is_direct or not turn.is_listed:
        from hardwon.guard.turn_changes import list_files

        list_files(hook.scopes, top, turn)
        for path in filter(turn.made_earlier, turn.listed.names()):
            hook.conversation.made[checksum(path)] = True
    hook.conversation.may_have_changed = True
    hook.agent.running = calls.window_key(call.action)
    turn.windows[hook.agent.running] = [clock.file_time(), 0, is_direct]
