"""Checks a tool call against the rules before it runs, and adds any relevant advice."""

from __future__ import annotations

import time

from hardwon.base import reflog
from hardwon.base.tool_call import ToolResult
from hardwon.guard.judging import candidate_rules, may_touch_protected_files
from hardwon.inbox.capture import calls

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.base.rule import Rule
    from hardwon.guard.effects.call import ResolvedCall
    from hardwon.guard.verdict import Match
    from hardwon.hook.context import HookContext
    from hardwon.rules.rulebook import Rulebook
    from hardwon.rules.scopes import Views


def handle(hook: HookContext) -> None:
    action = hook.event.action
    if action is None:
        return
    action.cwd = action.cwd or hook.event.cwd
    if running := hook.agent.running:  # a client says nothing of a call that it refuses
        hook.run_logging_errors(lambda _: hook.mark_calls_ended(running))
    # A yes to the agent's question counts only straight after a stop, and not if the agent filled it in.
    if hook.agent.just_stopped and not ("questions" in action.input and not action.input.get("answers")):
        hook.agent.just_stopped = hook.agent.just_stopped if action.tools == ["ToolSearch"] else []
    views = hook.scopes.resolve_in_each_workspace(action)
    call = views[0][1]
    hook.conversation.held[calls.stable_call_key(action)] = []
    commits_unseen = "commit" in call.line and (
        hook.conversation.may_have_changed or hook.book.has_rules_of_kind("tree")
    )
    rules = [candidate_rules(book, one) for book, one in views]
    is_concerned = commits_unseen or any(rules) or any(may_touch_protected_files(one) for _, one in views)
    is_concerned = is_concerned or bool(hook.conversation.disputed and call.line)
    matches = _run_guard(hook, views, rules, commits_unseen) if is_concerned else []
    is_worth_noting = (
        call.edits
        or call.may_change_files_indirectly
        or any(book.has_rules_of_kind("requires read") for book, _ in views)
    )
    if hook.reply.decision != "deny" and is_worth_noting:
        from hardwon.hook import tracking

        hook.run_logging_errors(lambda _: tracking.track_changes_before_call(hook, views, matches))
    hook.run_logging_errors(lambda _: _record_call(hook, call))
    if (
        hook.reply.decision != "deny"
        and not hook.may_change_rules
        and (call.may_change_files_indirectly or call.may_run_git)
    ):
        checkout = hook.workspace.checkout
        began = [time.time_ns(), reflog.current_position(checkout) if checkout else -1]
        hook.conversation.calls_began[calls.running_call_key(action)] = began
    if "hardwon" in call.line and hook.reply.decision != "deny":
        hook.run_logging_errors(lambda _: _mark_command_as_agent_started(hook, call))
    if "hardwon" in call.line and ("propose" in call.line or "--pending" in call.line) and not hook.reply.decision:
        hook.run_logging_errors(_move_spool_to_database)
    if not hook.reply.decision:
        calls_by_book = dict(views)
        hook.run_logging_errors(
            lambda _: hook.show_rules(lambda book: _score_advice_for_call(book, calls_by_book[book]), "action")
        )


def _run_guard(hook: HookContext, views: Views, rules: list[list[Rule]], commits_unseen: bool) -> list[Match]:
    """Evaluates the call, and puts the decision in the hook's reply. Returns every match, including allowed ones."""
    from hardwon.guard.judging import judge_live_call

    verdict, *others = (
        judge_live_call(book.workspace, call, found, hook.agents)
        for (book, call), found in zip(views, rules, strict=True)
    )
    for other in others:
        verdict = verdict.merged_with(other)
    if commits_unseen:
        from hardwon.hook.unseen_changes import judge_before_commit

        hook.run_logging_errors(lambda _: judge_before_commit(hook, views[0][1], verdict))
    if hook.conversation.disputed and views[0][1].line and not verdict.question:
        from hardwon.guard.discarding import ask_before_discarding

        verdict.question = ask_before_discarding(views[0][1], hook.conversation.disputed)
    if verdict.unchecked_rule_matches:
        from hardwon.hook import lapses

        lapses.report_unchecked_rules(hook, verdict)
    hook.may_change_rules = verdict.lifts_rules
    if verdict.matches or verdict.question or verdict.asked:
        from hardwon.hook.enforcing import enforce

        enforce(hook, views, verdict)
    return verdict.matches + verdict.asked


def _record_call(hook: HookContext, call: ResolvedCall) -> None:
    denied = hook.reply.decision == "deny"
    # A client says nothing when the person rejects a call, so one that never ends is taken for rejected.
    hook.agent.last = "acted" if denied or not (call.line or call.action.changes) else "rejected"
    if call.line and hook.book.has_rules_of_kind("requires"):
        hook.agent.call_began = hook.file_time
    hook.record_call(ToolResult("denied") if denied else None, call)


def _mark_command_as_agent_started(hook: HookContext, call: ResolvedCall) -> None:
    from hardwon.base import spool

    hook.conversation.announced = spool.record_agent_started_command(hook.workspace, call.line)


def _move_spool_to_database(hook: HookContext) -> None:
    """Moves queued records into the database before the agent runs `hardwon propose`.

    In a sandbox that command cannot do so itself, and it needs the records to prove its draft.
    """
    from hardwon.upkeep import opening

    opening.run_with_store_if_unlocked(hook.workspace)


def _score_advice_for_call(book: Rulebook, call: ResolvedCall) -> dict[str, float]:
    names = [name for edit in call.edits for name in edit.names]
    # Finding what a shell line reads means parsing it, which only a scope that it may reach is worth.
    moves = book.has_rules_of_kind("scope") and "cd " in call.line
    if not call.line or moves or book.prefiltered("scope", f"{call.cwd}/{call.line}/".casefold()):
        names += [found[0] for _, found in call.reads]
    names = [name for name in names if not name.startswith("~/")]
    if not names and not book.may_have_advice_for(call.line):
        return {}
    from hardwon.rules import recall

    scores = recall.score_by_words(book, call.line, "command") | recall.score_by_words(
        book, "\n".join(names[:5]), "path"
    )
    return scores | recall.score_by_scope(book, names)
