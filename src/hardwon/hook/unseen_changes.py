"""Applies the edit rules to what a turn really changed, before a commit and at its end."""

from __future__ import annotations

import os

from hardwon.disk.workspace import Workspace
from hardwon.disk.worktree import Worktree
from hardwon.guard.judging import by_rules
from hardwon.guard.turn_changes import TurnChanges, by_workspace
from hardwon.model.tool_call import ToolCall
from hardwon.model.verdict import Match, Verdict
from hardwon.state import faults
from hardwon.state.turn import Turn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.effects.call import ResolvedCall
    from hardwon.hook.context import HookContext


def before_commit(hook: HookContext, call: ResolvedCall, verdict: Verdict) -> None:
    """Adds to the verdict each broken rule that has not held a commit yet."""
    from hardwon.effects import commits

    for place in commits.places(call):
        workspace = hook.workspace.at(call.folder(place) or call.cwd)
        if workspace is None or (top := workspace.outermost).root not in hook.conversation.changed_roots:
            continue
        turn = Turn.load(top, hook.moment.conversation)
        found = _unseen(hook, top, _changes(hook, call.worktree(top.root), turn))
        due = [match for match in found if match.enforce in ("deny", "ask") and not turn.held[_key(match)]]
        for match in due:
            match.enforce, turn.held[_key(match)] = "deny", True  # the agent, not the person, can put it right
        if due and turn.memory.save():
            verdict.matches += due


def at_end_of_turn(hook: HookContext, root: str) -> Verdict:
    """With the rules that look at the end of a turn."""
    if (top := hook.workspace.at(root)) is None:
        return Verdict([])
    turn = Turn.load(top, hook.moment.conversation)
    looks_at_finish = any(book.has("finish") for book in hook.scopes.chain(top)) or top.has_neighbours()
    if not (turn.is_listed or looks_at_finish):
        return Verdict([])
    try:
        changes = _changes(hook, tree := Worktree(top.root), turn)
    except OSError as error:  # the other worktrees, and the reply, are still checked
        faults.log(hook.workspace, "hook stop", error)
        return Verdict([])
    verdict = Verdict(_unseen(hook, top, changes))
    for book, files in by_workspace(hook.scopes, top, changes.all() if looks_at_finish else []):
        call = hook.scopes.resolve(book, ToolCall())
        call.finished, call.worktrees[tree.root] = files, tree
        verdict = verdict.joined(by_rules(book, call, hook.agents))
    return verdict


def _changes(hook: HookContext, tree: Worktree, turn: Turn) -> TurnChanges:
    return TurnChanges(tree, turn, hook.conversation.turn_marks[tree.checkout.top] if tree.checkout else -1)


def _unseen(hook: HookContext, top: Workspace, changes: TurnChanges) -> list[Match]:
    verdict = Verdict([])
    for book, files in by_workspace(hook.scopes, top, changes.unseen()):
        call = hook.scopes.resolve(book, ToolCall())
        call.edits, call.worktrees[changes.tree.root] = files, changes.tree
        verdict = verdict.joined(by_rules(book, call, hook.agents))
    passed = changes.turn.passed.names()
    found = [one for one in verdict.matches if not any(f"{_key(one)}/".startswith(f"{key}/") for key in passed)]
    others = changes.turn.others() if found else []
    found = [one for one in found if not any(turn.is_as_judged(os.path.join(one.root, one.path)) for turn in others)]
    for match in found:
        match.kind = "tree"
    return found


def _key(match: Match) -> str:
    return f"{match.rule.slug} {os.path.join(match.root, match.path)}"
