"""Handles a finished call: records its result, suggests a known fix, and checks for changed rule files."""

from __future__ import annotations

import os

from hardwon.base import files, reflog
from hardwon.base.hook_event import MARK
from hardwon.base.strings import checksum, one_line
from hardwon.guard.judging import rules_requiring_this_call
from hardwon.inbox.capture import calls, fixes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.base.workspace import Workspace
    from hardwon.hook.context import HookContext
    from hardwon.store.database import Store


_BRINGING = ("checkout", "pull", "merge", "rebase", "cherry-pick", "commit (merge")


def handle(hook: HookContext) -> None:
    action, result = hook.event.action, hook.event.result
    if action is None or result is None:
        return
    action.cwd = action.cwd or hook.event.cwd
    key, has_run = calls.running_call_key(action), result.status not in ("rejected", "denied")
    began, hook.conversation.calls_began[key] = hook.conversation.calls_began[key], []
    if began and has_run and hook.book.compiled_at >= began[0]:
        hook.run_logging_errors(lambda _: pin_rules_weakened_by_call(hook, *began))
    hook.record_call(result)
    hook.agent.last = result.status if result.status in ("failed", "rejected") else "acted"
    # If a call that was held ran after all, the person let it through.
    held = hook.conversation.held[calls.stable_call_key(action)] if has_run else []
    if held or ((action.command or not (action.changes or action.reads)) and hook.conversation.may_have_changed):
        from hardwon.hook import tracking

        hook.run_logging_errors(lambda _: tracking.track_changes_after_call(hook, key, result, bool(held)))
    if not has_run:
        return
    if hook.event.answers and hook.agent.just_stopped:
        from hardwon.hook import prompt

        prompt.apply_dialog_answer(hook)
    views = hook.scopes.resolve_in_each_workspace(action)
    for slug in held:
        if book := next((book for book, _ in views if book.get(slug)), None):
            hook.record_rule_event(
                "override",
                book.get_many([slug])[0],
                book.workspace.root,
                problem=calls.redact_and_clip(action.command, 500),
            )
    hook.conversation.held[calls.stable_call_key(action)] = []
    if hook.workspace.captures:
        hook.run_logging_errors(_track_failure_and_offer_fix)
    for book, call in views:
        if rules := rules_requiring_this_call(book, call):
            from hardwon.hook.required_runs import record_required_run_result

            record_required_run_result(hook, book.workspace, call, rules, result.status)
            if result.task:
                from hardwon.hook import required_runs

                required_runs.record_background_run_start(hook, action, result.task)


def _track_failure_and_offer_fix(hook: HookContext) -> None:
    error = fixes.error_signature(hook.event)
    failure, fix = fixes.update_unfixed_failure(hook.agent.failure or None, hook.event, error)
    hook.agent.failure = failure or {}
    hook.entries += [fix] if fix else []
    if error and hook.event.action:
        offer_fix(hook, error, hook.event.action.command)


def offer_fix(hook: HookContext, signature: str, command: str) -> None:
    from hardwon.store.calls import best_fix
    from hardwon.upkeep import opening

    key = checksum(signature)

    def tell_model_of_fix(store: Store) -> None:
        fix = best_fix(store, signature)
        if fix and fix.fixed.split() != command.split():
            hook.agent.fix_offered[key] = hook.agent.context
            hook.tell_model(f"{MARK} This error was met before: `{fix.failed}` failed, and `{fix.fixed}` got past it.")

    if hook.agent.fix_offered[key] != hook.agent.context:
        opening.run_with_store_if_unlocked(hook.workspace, tell_model_of_fix)


def pin_rules_weakened_by_call(hook: HookContext, began: int, mark: int) -> None:
    """Keeps the approved version of each rule that the finished call weakened, and tells the agent."""
    from hardwon.guard import approved

    names: list[str] = []
    for workspace in (book.workspace for book in hook.all_rulebooks()):
        if weakened := approved.texts_before_weakening(workspace, began):
            brought = _files_changed_by_git(workspace, list(weakened), mark)
            texts = {path: text for path, text in weakened.items() if path not in brought}
            texts = {path: text for path, text in texts.items() if files.text_or_empty(path) != text}
            approved.pin_approved_versions(workspace, approved.pinned_versions(workspace) | texts)
            names += map(workspace.relative, sorted(texts))
    if names:
        hook.reload_rules()
        listed = one_line(", ".join(names), 300)
        hook.tell_model(f"{MARK} That changed {listed}. The version that the person approved still holds.")


def _files_changed_by_git(workspace: Workspace, paths: list[str], mark: int) -> set[str]:
    """Returns the files, among `paths`, whose latest change came from a git pull, merge or switch."""
    from hardwon.base import git
    from hardwon.base.worktree import files_being_merged_in

    root = workspace.root
    if workspace.checkout is None:
        return set()
    found = {os.path.join(root, name) for name in files_being_merged_in(root, workspace.checkout)}
    for old, new, what in reflog.head_moves_since(workspace.checkout, mark):
        is_forward = what.startswith("reset") and git.output(root, "merge-base", "--is-ancestor", new, old) is None
        if old and (what.startswith(_BRINGING) or is_forward):
            for name in (
                git.run_and_list_names(root, "diff", "-z", "--name-only", "--no-renames", "--relative", old, new) or ()
            ):
                path = os.path.join(root, name)
                if path in paths and git.blob_text(root, f"{new}:./{name}") == files.text_or_empty(path):
                    found.add(path)
    return found
