"""Applies the edit rules to what a turn really changed, before a commit and at its end."""

from __future__ import annotations

import os

from hardwon.guard import turn_changes
from hardwon.guard.judging import by_rules
from hardwon.guard.snapshots import Snapshots
from hardwon.hook import tracking
from hardwon.model.tool_call import ToolCall
from hardwon.model.verdict import Match, Verdict
from hardwon.state import faults
from hardwon.state.turn import Turn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.effects.call import ResolvedCall
    from hardwon.hook.context import HookContext

_STILL_AT_WORK = 3600 * 10**9  # nanoseconds


def before_commit(hook: HookContext, call: ResolvedCall, verdict: Verdict) -> None:
    """Adds to the verdict each broken rule that has not held a commit yet."""
    from hardwon.effects import commits

    for place in commits.places(call):
        workspace = hook.workspace.at(call.folder(place) or call.cwd)
        if workspace is None:
            continue
        top, found = workspace.outermost, Verdict([])
        turn = Turn.load(top, hook.moment.conversation)
        if hook.conversation.may_have_changed and top.root in hook.conversation.changed_roots:
            turn = tracking.current_turn(hook, top)
            found = _unseen(hook, tracking.take_snapshot(hook, top, turn, call.worktree(top.root)))
        # This commit may take in what the script of another conversation, still at work, has written.
        for other in (one for one in turn.others(hook.file_time - _STILL_AT_WORK) if one.is_unchecked):
            (snapshots := Snapshots(hook.scopes, top, other)).take(call.worktree(top.root))
            found.matches += _unseen(hook, snapshots).matches
        due = [match for match in found.matches if match.enforce in ("deny", "ask") and not turn.held[_change(match)]]
        for match in due:
            match.enforce, turn.held[_change(match)] = "deny", True  # the agent, not the person, can put it right
        verdict.unknown += found.unjudged
        if turn.memory.save():
            verdict.matches += due


def at_end_of_turn(hook: HookContext, root: str) -> Verdict:
    """Judges what the turn changed unseen, and applies the rules about the end of a turn."""
    if (top := hook.workspace.at(root)) is None:
        return Verdict([])
    turn = tracking.current_turn(hook, top)
    looks_at_finish = any(book.has("finish") for book in hook.scopes.chain(top)) or top.has_neighbours()
    if not (turn.baselines.names() or turn.windows.names() or looks_at_finish):
        return Verdict([])
    try:
        snapshots = tracking.take_snapshot(hook, top, turn)
    except OSError as error:  # the other worktrees, and the reply, are still checked
        faults.log(hook.workspace, "hook stop", error)
        hook.notify([f"what this turn changed was not checked: {error}"])
        return Verdict([])
    verdict = _unseen(hook, snapshots)
    files = turn_changes.by_any_means(snapshots) if looks_at_finish else []
    for book, own in hook.scopes.by_workspace(top, files):
        call = hook.scopes.resolve(book, ToolCall())
        call.finished, call.worktrees[top.root] = own, snapshots.trees[0]
        verdict = verdict.joined(by_rules(book, call, hook.agents))
    if any(turn.baselines[path].get("is_stashed") for path in turn.baselines.names()):
        hook.conversation.stashed_roots = [*hook.conversation.stashed_roots, root]
    turn.is_unchecked = root in hook.conversation.stashed_roots
    turn.memory.save()
    return verdict


def _unseen(hook: HookContext, snapshots: Snapshots) -> Verdict:
    verdict, turn = Verdict([]), snapshots.turn
    for book, files in hook.scopes.by_workspace(snapshots.top, turn_changes.unseen(snapshots)):
        call = hook.scopes.resolve(book, ToolCall())
        call.edits, call.is_afterwards, call.worktrees[snapshots.top.root] = files, True, snapshots.trees[0]
        verdict = verdict.joined(by_rules(book, call, hook.agents))
    passed = turn.passed.names()
    found = [one for one in verdict.matches if not any(f"{_key(one)}/".startswith(f"{key}/") for key in passed)]
    others = turn.others(turn.began) if found else []
    found = [one for one in found if not any(other.is_as_judged(_path(one)) for other in others)]
    for match in found:
        match.kind, match.changed_at = "tree", turn.baselines[_path(match)].get("at", 0)
        if turn.baselines[_path(match)].get("is_shared") and _path(match) not in hook.conversation.disputed:
            hook.conversation.disputed = [*hook.conversation.disputed, _path(match)]
    return verdict.with_matches(found)


def _path(match: Match) -> str:
    return os.path.join(match.root, match.path)


def _change(match: Match) -> str:
    return f"{_key(match)} {match.changed_at}"


def _key(match: Match) -> str:
    return f"{match.rule.slug} {_path(match)}"
