"""Checks the file changes that the guard could not foresee, before a commit and at the end of a turn."""

from __future__ import annotations

import os

from hardwon.base.conversation import Turn
from hardwon.base.files import text_or_empty
from hardwon.base.strings import checksum
from hardwon.base.tool_call import ToolCall
from hardwon.guard.effects.changed_file import ChangedFile, skip_files_over_total_size
from hardwon.guard.judging import judge_by_rules_only
from hardwon.guard.verdict import Match, Verdict
from hardwon.hook import tracking
from hardwon.hook.snapshots import Snapshots, file_hash
from hardwon.store import faults

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.base.conversation import Json
    from hardwon.guard.effects.call import ResolvedCall
    from hardwon.hook.context import HookContext


_STILL_AT_WORK = 3600 * 10**9  # nanoseconds


def judge_before_commit(hook: HookContext, call: ResolvedCall, verdict: Verdict) -> None:
    """Adds to a commit's verdict any rule that the agent's scripts broke in this turn and that is not yet reported."""
    from hardwon.guard.effects import commits

    for place in commits.commit_command_indexes(call):
        workspace = hook.workspace.workspace_at(call.folder_of_command(place) or call.cwd)
        if workspace is None:
            continue
        top, found = workspace.outermost, Verdict([])
        turn = Turn.load(top, hook.event.conversation)
        if hook.conversation.may_have_changed and top.root in hook.conversation.changed_roots:
            turn = tracking.current_turn(hook, top)
            found = _judge_unseen_changes(hook, tracking.take_snapshot(hook, top, turn, call.worktree(top.root)))
        # This commit may take in what the script of another conversation, still at work, has written.
        for other in (one for one in turn.other_active_turns(hook.file_time - _STILL_AT_WORK) if one.is_unchecked):
            (snapshots := Snapshots(hook.scopes, top, other)).take(call.worktree(top.root))
            found.matches += _judge_unseen_changes(hook, snapshots).matches
        due = [
            match
            for match in found.matches
            if match.enforce in ("deny", "ask") and not turn.held[_key_for_match_and_time(match)]
        ]
        for match in due:
            match.enforce, turn.held[_key_for_match_and_time(match)] = (
                "deny",
                True,
            )  # the agent, not the person, can put it right
        verdict.unknown += found.unchecked_rule_matches
        if turn.memory.save():
            verdict.matches += due


def judge_end_of_turn(hook: HookContext, root: str) -> Verdict:
    """Judges the turn's changes that the guard did not see, and applies the rules about the end of a turn."""
    if (top := hook.workspace.workspace_at(root)) is None:
        return Verdict([])
    turn = tracking.current_turn(hook, top)
    looks_at_finish = (
        any(book.has_rules_of_kind("finish") for book in hook.scopes.own_and_parent_rulebooks(top))
        or top.has_nested_workspaces()
    )
    if not (turn.baselines.names() or turn.windows.names() or looks_at_finish):
        return Verdict([])
    try:
        snapshots = tracking.take_snapshot(hook, top, turn)
    except OSError as error:  # the other worktrees, and the reply, are still checked
        faults.log(hook.workspace, "hook stop", error)
        hook.notify_person([f"what this turn changed was not checked: {error}"])
        return Verdict([])
    verdict = _judge_unseen_changes(hook, snapshots)
    files = _all_files_changed_by_agent(snapshots) if looks_at_finish else []
    for book, own in hook.scopes.group_by_workspace(top, files):
        call = hook.scopes.resolve_call(book, ToolCall())
        call.finished, call.worktrees[top.root] = own, snapshots.trees[0]
        verdict = verdict.merged_with(judge_by_rules_only(book, call, hook.agents))
    if any(turn.baselines[path].get("is_stashed") for path in turn.baselines.names()):
        hook.conversation.stashed_roots = [*hook.conversation.stashed_roots, root]
    turn.is_unchecked = root in hook.conversation.stashed_roots
    turn.memory.save()
    return verdict


def _judge_unseen_changes(hook: HookContext, snapshots: Snapshots) -> Verdict:
    verdict, turn = Verdict([]), snapshots.turn
    for book, files in hook.scopes.group_by_workspace(snapshots.top, _changes_the_guard_missed(snapshots)):
        call = hook.scopes.resolve_call(book, ToolCall())
        call.edits, call.is_afterwards, call.worktrees[snapshots.top.root] = files, True, snapshots.trees[0]
        verdict = verdict.merged_with(judge_by_rules_only(book, call, hook.agents))
    passed = turn.passed.names()
    found = [
        one
        for one in verdict.matches
        if not any(f"{_key_for_rule_and_path(one)}/".startswith(f"{key}/") for key in passed)
    ]
    others = turn.other_active_turns(turn.began) if found else []
    found = [one for one in found if not any(other.is_unchanged_since_judged(_absolute_path(one)) for other in others)]
    for match in found:
        match.kind, match.changed_at = "tree", turn.baselines[_absolute_path(match)].get("at", 0)
        if (
            turn.baselines[_absolute_path(match)].get("is_shared")
            and _absolute_path(match) not in hook.conversation.disputed
        ):
            hook.conversation.disputed = [*hook.conversation.disputed, _absolute_path(match)]
    return verdict.with_matches(found)


def _absolute_path(match: Match) -> str:
    return os.path.join(match.root, match.path)


def _key_for_match_and_time(match: Match) -> str:
    return f"{_key_for_rule_and_path(match)} {match.changed_at}"


def _key_for_rule_and_path(match: Match) -> str:
    return f"{match.rule.slug} {_absolute_path(match)}"


def _changes_the_guard_missed(snapshots: Snapshots) -> list[ChangedFile]:
    """Returns the files that shell and MCP calls changed in ways that the guard could not see beforehand."""
    baselines = snapshots.turn.baselines
    files = _changed_files(snapshots, {path: baselines[path] for path in baselines.names()})
    for file in files:
        file.paths_may_change, file.undoes = not baselines[file.path]["is_direct"], False
    return files


def _all_files_changed_by_agent(snapshots: Snapshots) -> list[ChangedFile]:
    """Returns the files that the agent has changed since the turn began, by edits or by scripts."""
    turn, tree = snapshots.turn, snapshots.trees[0]
    states = {path: turn.baselines[path] for path in turn.baselines.names()}
    states |= {path: turn.edited[path] for path in turn.edited.names() if "hash" in turn.edited[path]}
    unlisted = {snapshots.top.relative(path): path for path in states if not turn.seen[path]}
    ignored = {unlisted.get(name) for name in tree.ignored_among(list(unlisted))}
    return _changed_files(snapshots, {path: state for path, state in states.items() if path not in ignored})


def _changed_files(snapshots: Snapshots, states: dict[str, Json]) -> list[ChangedFile]:
    files = [file for path, state in states.items() if (file := _changed_file(snapshots, path, state))]
    _find_renames(snapshots, files, states)
    return skip_files_over_total_size(files)


def _changed_file(snapshots: Snapshots, path: str, before: Json) -> ChangedFile | None:
    existed, exists = bool(before.get("blob") or before.get("hash")), os.path.lexists(path)
    now = snapshots.turn.seen[path]
    if before.get("is_stashed") or not (existed or exists) or os.path.isdir(path):
        return None
    committed = snapshots.blob_reader(before.get("root", "")).lazy_text(before.get("blob", ""))
    if exists and not now and (before.get("hash") or checksum(committed())) == file_hash(path):
        return None
    if exists and now and before.get("hash") == now["hash"]:
        return None
    file = ChangedFile([snapshots.top.relative(path)], lambda: (committed(), text_or_empty(path)))
    file.path, file.deletes, file.is_new = path, not exists, not existed
    if "blob" not in before and (existed or before.get("share")):
        file.counts_before, file.is_unmeasured = snapshots.unpack_match_counts(before, path), "keys" not in before
    return file


def _find_renames(snapshots: Snapshots, files: list[ChangedFile], states: dict[str, Json]) -> None:
    """Detects renames by pairing deleted files with new ones.

    A pair counts if git reports it as a rename, or if the two files have the same text or the same base name.
    """
    gone = [file for file in files if file.deletes]
    if not gone or not (new := [file for file in files if file.is_new]):
        return
    by_name = {file.names[0]: file for file in gone}
    alike = {
        key: file
        for file in gone
        for key in (os.path.basename(file.path), _hash_before_change(file, states[file.path]))
    }
    for file in new:
        old = by_name.get(snapshots.trees[0].renamed_from.get(file.names[0], ""))
        old = old or alike.get(checksum(file.texts[1])) or alike.get(os.path.basename(file.path))
        if old and not old.moved_to:
            old.moved_to, file.source, file.counts_before = file.names, old.names, old.counts_before
            file.texts = old.texts[0], file.texts[1]


def _hash_before_change(file: ChangedFile, state: Json) -> str:
    return str(state.get("hash") or checksum(file.texts[0]))
