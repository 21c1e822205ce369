"""Handles the end of a turn: checks the reply and the file changes, and moves a long spool into the database."""

from __future__ import annotations

from hardwon.base import spool
from hardwon.base.strings import checksum
from hardwon.hook import reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.hook.context import HookContext


def handle(hook: HookContext) -> None:
    hook.agent.last = "acted"
    if hook.event.subagent:
        if hook.agent.has_edited:  # one that only looked around is not held for the others' changes
            hook.run_logging_errors(_enforce_end_of_turn_rules)
        return
    if hook.event.scheduled or hook.conversation.scheduled:
        from hardwon.clients.typed import slash_command_as_words, text_typed_by_person

        hook.conversation.scheduled = [
            checksum(text_typed_by_person(one) or slash_command_as_words(one)) for one in hook.event.scheduled
        ]
    hook.run_logging_errors(lambda _: hook.mark_calls_ended())
    hook.run_logging_errors(_enforce_end_of_turn_rules)
    hook.flush_to_spool()
    if hook.conversation.awaits_repeats:
        from hardwon.hook import start

        hook.run_logging_errors(start.announce_repeats_after_turn)
    # Loading the database costs more than all the rest. A few entries can wait for the next command or start.
    if spool.has_many_entries(hook.workspace):
        from hardwon.upkeep import opening

        opening.run_with_store_if_unlocked(hook.workspace)


def _enforce_end_of_turn_rules(hook: HookContext) -> None:
    verdict, conversation = reply.reply_verdict(hook), hook.conversation
    conversation.stashed_roots = []
    for root in conversation.changed_roots:
        from hardwon.hook.unseen_changes import judge_end_of_turn

        found = judge_end_of_turn(hook, root)
        verdict.matches += found.matches
        verdict.asked += found.asked
        verdict.unknown += found.unknown
    is_waiting = any(conversation.background_runs[task] for task in hook.event.running_tasks)
    if is_waiting:  # the run may yet meet them, and its end brings the agent back
        verdict.matches = [one for one in verdict.matches if not one.rule.values("requires")]
    conversation.is_unchecked = is_waiting or bool(hook.event.subagent)
    if verdict.unchecked_rule_matches:
        from hardwon.hook import lapses

        lapses.report_unchecked_rules(hook, verdict)
    if verdict.matches or verdict.asked:
        from hardwon.hook.holding import block_end_of_turn

        block_end_of_turn(hook, verdict.with_matches(verdict.matches))
