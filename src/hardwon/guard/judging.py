"""The verdict on a call, from all the rules in force."""

from __future__ import annotations

from functools import cache

from hardwon.effects.call import ResolvedCall
from hardwon.guard import protection
from hardwon.model import prefilter
from hardwon.model.rule import Rule
from hardwon.model.verdict import Verdict
from hardwon.rules.rulebook import Rulebook

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.guard.requirements import Requirements

_SURELY_WITHIN_LIMITS = 1000  # characters
_LIMITS = {
    "too_long": "This command is too long for Hardwon to check against the rules.",
    "too_deep": "This command is nested too deeply for Hardwon to check against the rules.",
}


def judge(book: Rulebook, call: ResolvedCall, agents: tuple[str, ...] = (), began: int | None = None) -> Verdict:
    """`agents` are the caller's names; with none, every rule applies. For `began`, see `Requirements`."""
    if len(call.line) > prefilter.MAX_LINE:
        return Verdict([], _LIMITS["too_long"])
    matches = []
    if rules := [rule for rule in candidates(book, call) if not agents or rule.applies_to(*agents)]:
        from hardwon.guard.matching import match

        @cache
        def requirements() -> Requirements:  # one for the call, since it lists the working tree
            from hardwon.guard.requirements import Requirements

            return Requirements(book.workspace, began)

        def unmet(rule: Rule) -> list[str]:
            return requirements().unmet(rule)

        matches = [found for rule in rules if (found := match(rule, call, unmet))]
    question = protection.question(book.workspace, call)
    if len(call.line) > _SURELY_WITHIN_LIMITS or call.line.count("(") > prefilter.MAX_DEPTH:
        call.reading  # noqa: B018  (past a limit the answer is `ask`, whichever words are in the line)
    return Verdict(matches, question or _LIMITS.get(call.problem, ""))


def candidates(book: Rulebook, call: ResolvedCall) -> list[Rule]:
    """The rules that a cheap look at the call's words cannot rule out."""
    found = []
    if call.line:
        found += book.prefiltered("command", call.prefilter_text) + book.prefiltered("line", call.line.casefold())
    if edits := [edit for edit in call.edits if edit.names]:
        names = "".join(f"{name}/\n" for edit in edits for name in (*edit.names, *edit.within)).casefold()
        # A glob may name something below a folder that is removed.
        found += book.prefiltered("path", None if any(edit.deletes and not edit.is_file for edit in edits) else names)
        if book.has("content"):
            found += book.prefiltered("content", "\n".join(edit.texts[1] for edit in edits).casefold())
    return list({rule.slug: rule for rule in found}.values())
