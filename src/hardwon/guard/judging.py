"""Judges a live call: selects the rules that might match, evaluates them, and protects Hardwon's own files."""

from __future__ import annotations

from hardwon.base.files import TruncatedText
from hardwon.guard import prefilter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Protocol

    from hardwon.base.rule import Rule
    from hardwon.base.workspace import Workspace
    from hardwon.guard.effects.call import ResolvedCall
    from hardwon.guard.effects.changed_file import ChangedFile
    from hardwon.guard.verdict import Verdict

    class RuleLookup(Protocol):
        """Looks rules up by the kind of call that they watch. Both `Rulebook` and `RuleIndex` do this."""

        def has_rules_of_kind(self, kind: str) -> bool: ...

        def prefiltered(self, kind: str, text: str | None, names: str | None = None) -> list[Rule]: ...


_LIMITS = {
    "too_long": "This command is too long for Hardwon to check against the rules.",
    "too_deep": "This command is nested too deeply for Hardwon to check against the rules.",
}
_FEW_FILES = 20


def judge_live_call(
    workspace: Workspace, call: ResolvedCall, rules: list[Rule], agents: tuple[str, ...] = ()
) -> Verdict:
    """Returns the verdict on a live call.

    `rules` are the call's `candidate_rules`. `agents` are the caller's names; with none, every rule applies.
    """
    from hardwon.guard.verdict import Verdict

    if len(call.line) > prefilter.MAX_LINE:
        return Verdict([], _LIMITS["too_long"])
    verdict = _evaluate_for_agents(rules, call, agents)
    question = ""
    if may_touch_protected_files(call):
        from hardwon.guard import protection

        question, verdict.is_own_command = protection.question_if_rules_lifted(workspace, call)
        verdict.lifts_rules = bool(question)
    if prefilter.may_exceed_parser_limits(call.line):
        call.parsed_line  # noqa: B018  (past a limit the answer is `ask`, whichever words are in the line)
    verdict.question = question or _LIMITS.get(call.parse_problem, "")
    return verdict


def judge_by_rules_only(rules: RuleLookup, call: ResolvedCall, agents: tuple[str, ...] = ()) -> Verdict:
    return _evaluate_for_agents(candidate_rules(rules, call), call, agents)


def _evaluate_for_agents(rules: list[Rule], call: ResolvedCall, agents: tuple[str, ...]) -> Verdict:
    from hardwon.guard.verdict import Verdict

    if not (rules := [rule for rule in rules if not agents or rule.applies_to_agents(*agents)]):
        return Verdict([])
    from hardwon.guard.evaluation import evaluate

    return evaluate(rules, call)


def may_touch_protected_files(call: ResolvedCall) -> bool:
    """Cheap check: False means that the call is within the size limits and cannot change Hardwon's own files."""
    line = call.line
    if prefilter.may_exceed_parser_limits(line) or prefilter.may_disable_rules(call.prefilter_text):
        return True
    return bool(call.edits) or call.parse_problem in ("too_long", "too_deep")


def candidate_rules(rules: RuleLookup, call: ResolvedCall) -> list[Rule]:
    if len(call.line) > prefilter.MAX_LINE:
        return []
    found = []
    if call.line:
        found += rules.prefiltered("command", call.prefilter_text) + rules.prefiltered(
            "line", call.action.command.casefold()
        )
    elif call.staged:
        found += rules.prefiltered("command", "git commit")
    if rules.has_rules_of_kind("tree"):
        found += _rules_watching_edits(rules, [edit for edit in call.edits if edit.names])
    found += rules_watching_reads(rules, "read", call)
    if call.action.tools:
        found += rules.prefiltered("tool", "\n".join(call.action.tools).casefold())
    if call.reply:
        found += rules.prefiltered("reply", call.reply.casefold())
    if call.finished:
        found += rules.prefiltered("finish", joined_file_names(call.finished))
    return list({id(rule): rule for rule in found}.values())


def rules_requiring_this_call(rules: RuleLookup, call: ResolvedCall) -> list[Rule]:
    """Returns the rules whose `requires` step this call's command or tool might fulfil."""
    found = rules.prefiltered("requires", call.prefilter_text) if call.line else []
    return found + rules.prefiltered("requires tool", "\n".join(call.action.tools).casefold())


def rules_watching_reads(rules: RuleLookup, kind: str, call: ResolvedCall) -> list[Rule]:
    if not rules.has_rules_of_kind(kind) or not (call.action.reads or call.may_read):
        return []
    # Finding what a line reads means parsing it, which only a line with a rule's word, or a wildcard, is worth.
    text = call.prefilter_text
    is_plain = not call.action.reads and not any(mark in text for mark in "*?[") and not _may_search_folders(text)
    if is_plain and not rules.prefiltered(kind, f"{call.cwd}/{text}".casefold()):
        return []
    return rules.prefiltered(kind, "".join(f"{name}/\n" for _, names in call.reads for name in names).casefold())


def _may_search_folders(text: str) -> bool:
    flags = "".join(word for word in text.split() if word.startswith("-"))
    return ("grep" in text and "r" in flags.lower()) or (
        "rg " in text and any(one in flags for one in ("u", "hidden", "."))
    )


def joined_file_names(files: Sequence[ChangedFile]) -> str:
    return "".join(f"{name}/\n" for file in files for name in file.names).casefold()


def _rules_watching_edits(rules: RuleLookup, edits: list[ChangedFile]) -> list[Rule]:
    if not edits:
        return []
    # A glob may name something below a folder that is removed.
    names = None if any(edit.may_be_folder for edit in edits) else joined_file_names(edits)
    found = rules.prefiltered("path", names)
    is_much = len(edits) > _FEW_FILES or any(edit.is_unread for edit in edits)  # too much to read for a first test
    if rules.has_rules_of_kind("content"):
        kept = [edit for edit in edits if not edit.deletes]
        is_lost = is_much or any(edit.lost_after and edit.is_recorded for edit in kept) or _has_truncated_file(kept)
        found += rules.prefiltered("content", None if is_lost else _joined_texts_of_edits(kept, 1), names)
    if rules.has_rules_of_kind("removed"):
        is_lost = is_much or names is None or any(one.lost_before or one.counts_before is not None for one in edits)
        found += rules.prefiltered("removed", None if is_lost else _joined_texts_of_edits(edits, 0), names)
    if any(edit.is_excerpt for edit in edits):
        found += rules.prefiltered("excerpt", names)
    return found


def _has_truncated_file(edits: list[ChangedFile]) -> bool:
    return any(isinstance(text, TruncatedText) for edit in edits for text in edit.texts)


def _joined_texts_of_edits(edits: list[ChangedFile], side: int) -> str:
    return "\n".join(edit.texts[side] for edit in edits).casefold()
