"""Handles a prompt: starts the turn, captures a correction, shows related rules, and tells the agent to propose one."""

from __future__ import annotations

import os
import sys

from hardwon.base.hook_event import MARK
from hardwon.base.strings import checksum, shell_quote
from hardwon.inbox.capture import messages
from hardwon.rules import recall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.base.rule import Rule
    from hardwon.hook.context import HookContext
    from hardwon.rules.rulebook import Rulebook


_NAMES_A_RULE = 1.0  # a score; a weaker match is worth showing, but not blaming
MAX_NUDGES = 3  # in a conversation


def handle(hook: HookContext) -> None:
    event = hook.event
    if checksum(event.text or event.request) in hook.conversation.scheduled:
        event.text = event.request = ""
    if event.ended_tasks:
        from hardwon.hook import required_runs

        hook.run_logging_errors(required_runs.record_ended_background_runs)
    text = event.text or event.request
    relevant = recall.score_by_words(hook.book, text)
    if text:  # a prompt that no person typed, such as our own at the end of a turn, begins no turn
        if event.text and hook.workspace.captures:
            hook.run_logging_errors(lambda _: _capture_feedback_from_prompt(hook, relevant))
        hook.run_logging_errors(_begin_turn)
    hook.show_rules(
        lambda book: _rules_to_show(hook, book, relevant if book is hook.book else recall.score_by_words(book, text)),
        "prompt",
    )


def _rules_to_show(hook: HookContext, book: Rulebook, relevant: dict[str, float]) -> dict[str, float]:
    # What the budget left out at the start does not drip into every later prompt.
    agent = hook.agent
    due = {
        slug: score for slug, score in recall.score_always_loaded(book).items() if agent.left_out[slug] != agent.context
    }
    return due | {slug: score + due.get(slug, 0) for slug, score in relevant.items()}


def _capture_feedback_from_prompt(hook: HookContext, relevant: dict[str, float]) -> None:
    hook.entries.append(messages.message_location_entry(hook.event, hook.event.transcript, is_read=False))
    phrases = None

    def read_phrases(_: HookContext) -> None:
        nonlocal phrases
        phrases = messages.custom_phrases(hook.workspace)

    hook.run_logging_errors(read_phrases)
    signal = messages.classify_message(hook.event.text, hook.agent.last, phrases)
    if disputed := _disputed_rule(hook, relevant):
        signal.label, signal.repeated = "correction", False
    if signal.label == "none":
        return
    event = messages.feedback_event_from_message(hook.event, signal)
    hook.entries.append(messages.spool_entry_for_event(hook.event, event))
    if disputed:
        event.data["disputes"] = disputed
        _nudge_to_narrow(hook, disputed)
    elif signal.repeated and (rule := _rule_reported_as_ignored(hook, relevant)):
        event.data["rule"] = rule.slug
        hook.tell_model(f"{MARK} The person says that this rule was not followed:\n\n{rule.text}")
        hook.record_rule_shown(rule, "complaint", again=True)
        _nudge_to_strengthen(hook, rule.slug)
    elif signal.label == "rule" or signal.repeated:
        _nudge_to_draft(hook)


def _disputed_rule(hook: HookContext, relevant: dict[str, float]) -> str:
    """Returns the slug of the rule that the person's message calls too strict or withdraws, or empty.

    That is the rule which the message names, or else the one that last stopped a call.
    """
    slug, call = hook.conversation.last_stop or (hook.conversation.fired, "")
    text, best = hook.event.text, max(relevant, key=relevant.__getitem__, default="")
    says_rule = "rule" in text.lower()
    named = best if best and (says_rule or relevant[best] >= _NAMES_A_RULE) else ""
    if not (slug or named):
        return ""
    from hardwon.base.text import disputes

    if slug and disputes.says_call_is_harmless(text, call):
        return slug
    if (rule := hook.book.get(named if not slug or (named and slug not in relevant) else slug)) is None:
        return ""
    # "I changed my mind" may be about anything, so the rule must be named.
    if (rule.slug in relevant or says_rule) and disputes.withdraws_rule(text, rule.title):
        return rule.slug
    blamed = rule if says_rule else hook.book.get(slug)
    return blamed.slug if blamed and not blamed.is_advice and disputes.says_rule_is_wrong(text) else ""


def _rule_reported_as_ignored(hook: HookContext, relevant: dict[str, float]) -> Rule | None:
    """Returns the rule that the person says was ignored: the one that they name, or one that fired last turn."""
    named = [slug for slug, score in relevant.items() if score >= _NAMES_A_RULE]
    rule = hook.book.get(max(named, key=relevant.__getitem__) if named else hook.conversation.fired)
    return rule if rule and (named or not rule.values("requires")) else None  # the agent may have taken that step


def _begin_turn(hook: HookContext) -> None:
    conversation, text = hook.conversation, hook.event.text or hook.event.request
    stopped, refused = conversation.stopped, conversation.refused
    hook.mark_calls_ended()
    conversation.begin_turn(hook.file_time)
    hook.record_head_position()
    hook.agent.last, hook.agent.just_stopped = "acted", []
    if stopped or refused:
        from hardwon.base.text.requests import is_yes

        if is_yes(text, _words_of_last_stopped_call(hook)):
            conversation.confirmed, conversation.approved = stopped, refused
    books = [book for book in hook.all_rulebooks() if book.has_rules_of_kind("asked")]
    if books:
        from hardwon.base.text.word_lists import fold_text

        rules = [rule for book in books for rule in book.prefiltered("asked", fold_text(text))]
        if phrases := {phrase for rule in rules for phrase in rule.values("unless_asked")}:
            from hardwon.base.text.requests import find_action_requests
            from hardwon.guard.permission import hashed_request

            found = {phrase: find_action_requests(text, phrase) for phrase in sorted(phrases)}
            conversation.asked = {phrase: list(map(hashed_request, asked)) for phrase, asked in found.items() if asked}
    conversation.memory.compact()


def apply_dialog_answer(hook: HookContext) -> None:
    """Lets the call that was just stopped through, if the person said yes in the agent's question dialog."""
    from hardwon.base.text.requests import is_yes

    if all(
        is_yes(answer.removesuffix("(Recommended)"), _words_of_last_stopped_call(hook)) for answer in hook.event.answers
    ):
        hook.conversation.confirmed = [*hook.conversation.confirmed, *hook.agent.just_stopped]
    hook.agent.just_stopped = []


def _words_of_last_stopped_call(hook: HookContext) -> str:
    """Returns the text of the last stopped call, and the phrases with which a person may permit it.

    These words tell whether the person's next message is about that call.
    """
    slug, call = hook.conversation.last_stop or ("", "")
    rule = hook.book.get(slug) if slug else None
    return " ".join([call, *(rule.values("unless_asked") if rule else ())])


def explain_how_to_propose_rules(hook: HookContext) -> None:
    """Tells the main agent, at the start of a conversation, how to propose a rule when it is corrected."""
    if hook.book.config.nudge and not hook.event.subagent and hook.agent.briefed != hook.agent.context:
        hook.agent.briefed = hook.agent.context
        hook.tell_model(
            f"{MARK} When the person corrects you in a way that should last, propose a rule for them to approve:\n"
            f"{_proposal_instructions('')}."
        )


def _nudge_to_draft(hook: HookContext) -> None:
    _send_nudge_within_limit(
        hook, f"If this should hold beyond the present task, propose it as a rule: {_proposal_instructions('')}."
    )


def _nudge_to_strengthen(hook: HookContext, slug: str) -> None:
    _send_nudge_within_limit(
        hook,
        f"If a matcher could have stopped this, propose that change to rule:{slug}: {_proposal_instructions(slug)}.",
    )


def _nudge_to_narrow(hook: HookContext, slug: str) -> None:
    archive = f"{_hardwon_executable()} archive {shell_quote(slug)}"
    retire = f"If it no longer holds at all, run `{archive}`, which they must approve."
    _send_nudge_within_limit(
        hook,
        f"If the person means that rule:{slug} stops too much, propose a narrower one: "
        f"{_proposal_instructions(slug)}. {retire}",
    )


def _send_nudge_within_limit(hook: HookContext, text: str) -> None:
    if hook.book.config.nudge and hook.conversation.nudges < MAX_NUDGES:
        hook.conversation.nudges += 1
        hook.tell_model(f"{MARK} {text}")


def _proposal_instructions(amended: str) -> str:
    program = _hardwon_executable()
    what, how = ("the fields that change", f" --amend {shell_quote(amended)}") if amended else ("the rule file", "")
    return f"read `{program} guide`, then pass {what} to `{program} propose -{how}`"


def _hardwon_executable() -> str:
    """Returns how the agent should invoke `hardwon`: by name if it is on PATH, and otherwise by its full path."""
    beside = os.path.join(os.path.dirname(sys.executable), "hardwon")
    folders = os.environ.get("PATH", "").split(os.pathsep)
    on_path = any(os.access(os.path.join(folder, "hardwon"), os.X_OK) for folder in folders)
    return "hardwon" if on_path or not os.path.exists(beside) else shell_quote(beside)
