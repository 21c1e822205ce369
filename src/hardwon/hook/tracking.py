"""Tracks what tool calls change, for the check at the end of the turn."""

from __future__ import annotations

import os

from hardwon.base import system
from hardwon.base.conversation import Turn
from hardwon.base.strings import checksum
from hardwon.guard.judging import rules_watching_reads
from hardwon.inbox.capture import calls

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.base.conversation import Json
    from hardwon.base.tool_call import ToolResult
    from hardwon.base.workspace import Workspace
    from hardwon.base.worktree import Worktree
    from hardwon.guard.effects.call import ResolvedCall
    from hardwon.guard.shell import Command
    from hardwon.guard.verdict import Match
    from hardwon.hook.context import HookContext
    from hardwon.hook.snapshots import Snapshots
    from hardwon.rules.rulebook import Rulebook
    from hardwon.rules.scopes import Views

_MAX_EDITS = 200  # of one call, to remember
_MAX_NAMES = 500  # words of a line that may name a file


def track_changes_before_call(hook: HookContext, views: Views, matches: list[Match]) -> None:
    call = views[0][1]
    for book, view in views:
        _record_required_reads(hook, book, view)
    if not (call.edits or call.may_change_files_indirectly):
        return
    if call.edits and hook.event.subagent:
        hook.agent.has_edited = True
    for edit in call.edits[:_MAX_EDITS]:
        if edit.is_new and not edit.source and not edit.makes_folder:
            hook.conversation.made[checksum(edit.path)] = True
    tops = {
        book.workspace.outermost.root: book.workspace.outermost for book, _ in views if _has_working_tree_rules(book)
    }
    for top in tops.values():
        turn = current_turn(hook, top)
        hook.conversation.is_unchecked = True
        window = _call_info_for_snapshot(hook, top, call) if call.may_change_files_indirectly else None
        has_ended = any(turn.windows[name]["end"] for name in turn.windows.names())
        # While calls follow each other with no end between, their first snapshot serves them all.
        if is_fresh := bool((window and not turn.windows.names()) or (has_ended and call.edits)):
            take_snapshot(hook, top, turn)
        if window:
            hook.conversation.may_have_changed = True
            hook.agent.running = calls.running_call_key(call.action)
            turn.windows[hook.agent.running] = window | {
                "start": turn.taken if is_fresh else system.now_on_file_clock()
            }
        passed = [f"{one.rule.slug} {os.path.join(one.root, one.path)}" for one in matches if one.kind == "write"]
        seen = {"judged": _record_checked_edits(hook, top, turn, call), "passed": passed}
        if hook.reply.decision == "ask":
            turn.awaiting[calls.running_call_key(call.action)] = seen
        else:
            turn.record_allowed_write(seen)
        for path in (path for _, view in views for path in view.copies):
            turn.baselines[path] = {"hash": "", "counts": {}, "is_direct": True, "is_shared": False, "is_copy": True}
            hook.conversation.may_have_changed = True
        turn.memory.save()


def track_changes_after_call(hook: HookContext, call: str, result: ToolResult, was_held: bool) -> None:
    """Records which files a call changed, as soon as it has ended.

    A write that the person approved is not reported again at the end of the turn.
    """
    hook.agent.running = ""
    for top in filter(None, map(hook.workspace.workspace_at, hook.conversation.changed_roots)):
        turn = Turn.load(top, hook.event.conversation)
        turn.record_allowed_write(turn.awaiting[call] if was_held else {})
        if result.status in ("rejected", "denied"):
            turn.windows[call] = {}
        elif window := turn.windows[call]:
            is_open = window["in_background"] or result.goes_on
            ended = {"end": 0 if is_open else hook.started, "in_background": is_open, "has_just_ended": not is_open}
            turn.windows[call] = window | ended
            take_snapshot(hook, top, turn)
        turn.memory.save()


def current_turn(hook: HookContext, top: Workspace) -> Turn:
    conversation, turn = hook.conversation, Turn.load(top, hook.event.conversation)
    if turn.began != conversation.turn_began:
        turn.begin(conversation.turn_began)
    conversation.changed_roots = list(dict.fromkeys([*conversation.changed_roots, top.root]))
    hook.record_head_position(top)
    return turn


def take_snapshot(hook: HookContext, top: Workspace, turn: Turn, tree: Worktree | None = None) -> Snapshots:
    """Records the state of the working tree. Raises OSError if git cannot tell."""
    from hardwon.hook.snapshots import Snapshots

    (snapshots := Snapshots(hook.scopes, top, turn)).take(tree)
    hook.conversation.made.set_many([checksum(path) for path in snapshots.made], True)
    return snapshots


def _has_working_tree_rules(book: Rulebook) -> bool:
    return book.has_rules_of_kind("tree") or book.has_rules_of_kind("finish") or book.workspace.has_nested_workspaces()


def _record_required_reads(hook: HookContext, book: Rulebook, call: ResolvedCall) -> None:
    for rule in rules_watching_reads(book, "requires read", call):
        from hardwon.base import globs
        from hardwon.guard.matchers.requires import required_steps

        for sort, wanted in required_steps(rule.values("requires")):
            if sort == "read" and any(globs.matches(wanted, name) for _, names in call.reads for name in names):
                hook.conversation.done[checksum(sort, wanted)] = True


def _record_checked_edits(hook: HookContext, top: Workspace, turn: Turn, call: ResolvedCall) -> dict[str, str]:
    """Records the edits that the guard checked in this call, and returns the hash that each file will have."""
    judged = {}
    for edit in [one for whole in call.edits[:_MAX_EDITS] for one in whole.files_inside or [whole]][:_MAX_EDITS]:
        path = edit.path
        if edit.makes_folder or not path.startswith(os.path.join(top.root, "")):
            continue
        judged[path] = "" if edit.deletes else checksum(edit.texts[1])
        for old in (os.path.join(call.root, name) for name in edit.source[:1]):
            for key in (key for key in turn.passed.names() if key.endswith(f" {old}")):
                turn.passed[key.removesuffix(old) + path] = True
        if turn.edited[path]:
            continue
        chain = hook.scopes.own_and_parent_rulebooks(top.other_workspace_at(os.path.dirname(path)) or top)
        if turn.baselines[path]:
            turn.edited[path] = {"has_baseline": True}
        elif any(book.prefiltered("finish", f"{book.workspace.relative(path)}/".casefold()) for book in chain):
            from hardwon.hook.snapshots import Snapshots

            turn.edited[path] = Snapshots(hook.scopes, top, turn).hash_and_count_matches(path, kinds=("finish",))
        else:
            turn.edited[path] = {"hash": "" if edit.is_new else checksum(edit.texts[0]), "keys": ""}
    return judged


def _call_info_for_snapshot(hook: HookContext, top: Workspace, call: ResolvedCall) -> Json | None:
    """Describes how a call may change files, for use by the next snapshot. Returns None if only git changes any."""
    in_background = any(map(call.action.input.get, ("run_in_background", "is_background", "background")))
    window: Json = {"end": 0, "is_direct": False, "names": [], "brings": [], "in_background": in_background}
    if not call.line:  # an MCP tool, which writes for the agent as an edit tool does
        return window | {"is_direct": True}
    from hardwon.guard.shell import unseen

    def may_edit_directly(command: Command) -> bool:
        written = (
            hook.conversation.made[checksum(call.resolved_path(path))] for path in unseen.script_files_run_by(command)
        )
        return unseen.is_direct_edit_command(command) or any(written)

    changing = list(filter(unseen.may_change_files, call.commands))
    if not (changing or call.edits or call.parse_problem):
        return None
    direct = list(filter(may_edit_directly, changing))
    # Beside a generator, inline code answers only for the files that it names.
    window["is_direct"] = len(direct) == len(changing)
    text = " ".join(word for one in direct for word in (*one.words[1:], one.stdin or "")) if changing else call.line
    words = "".join(one if one.isalnum() or one in "._-" else " " for one in text[:50_000]).split()
    window["names"] = [checksum(word)[:8] for word in dict.fromkeys(words) if "." in word][:_MAX_NAMES]
    window["in_background"] |= unseen.runs_in_background(call.line, call.parsed_line)
    for arguments in unseen.git_args_listing_incoming_files(call.parsed_line):
        from hardwon.base import git

        window["brings"] += [name.strip("\n") for name in git.run_and_list_names(top.root, *arguments) or ()]
    return window
