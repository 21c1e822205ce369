"""Tells the person about invalid rule and settings files, and about rules that could not be checked."""

from __future__ import annotations

import re

from hardwon.base.strings import checksum, one_line, plural
from hardwon.store import faults

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.guard.verdict import Verdict
    from hardwon.hook.context import HookContext
    from hardwon.rules.rulebook import Rulebook


_MAX_BROKEN, _MAX_WARNINGS = 3, 2
_LINE = re.compile(r":\d+: ")  # an edit further up moves a fault, and it is still the same one


def report_invalid_rules(hook: HookContext, book: Rulebook) -> None:
    """Tells the person about each invalid rule file, once.

    A problem that was fixed is forgotten, so it is reported again if it comes back.
    """
    root = book.workspace.root
    doubts = book.warnings if hook.conversation.greeted else []  # no rule lapses by these, so they can await a start
    keys = {problem: checksum(_LINE.sub("", problem))[:8] for problem in book.broken + doubts}
    told = set(hook.conversation.faults_told[root])
    hook.conversation.faults_told[root] = sorted(keys.values())
    hook.conversation.faults_as_of[root] = book.stamp if book.broken or book.warnings else ""
    broken, warnings = ([one for one in found if keys[one] not in told] for found in (book.broken, doubts))
    broken.sort(key=lambda problem: problem not in book.held)
    lines = [_format_invalid_file_notice(problem, problem in book.held) for problem in broken[:_MAX_BROKEN]]
    lines += [one_line(warning, 200) for warning in warnings[:_MAX_WARNINGS]]
    if more := len(broken) + len(warnings) - len(lines):
        lines.append(f"and {more:,} more: run `hardwon doctor`")
    below = "" if root == hook.workspace.root else f"in {root}, "
    hook.notify_person([below + line for line in lines])


def _format_invalid_file_notice(problem: str, is_held: bool) -> str:
    if is_held:
        return f"the last good version holds until this is fixed: {one_line(problem.rpartition('; ')[0], 300)}"
    return f"a rule or setting is off: {one_line(problem, 200)}"


def report_unchecked_rules(hook: HookContext, verdict: Verdict) -> None:
    """Tells the person which rules could not be checked, once for each rule and file.

    If time ran out before a call, they are asked to approve the call instead.
    """
    for match in verdict.unchecked_rule_matches:
        if match.fault and not isinstance(match.fault, TimeoutError):
            faults.log(hook.workspace, f"rule:{match.rule.slug}", match.fault)
    late = [
        one
        for one in verdict.unchecked_rule_matches
        if isinstance(one.fault, TimeoutError) and one.enforce in ("deny", "ask")
    ]
    if late and hook.event.kind == "before":
        names = one_line(", ".join(f"rule:{one.rule.slug}" for one in late), 200)
        verdict.question = verdict.question or f"Time ran out before Hardwon had checked this call against {names}."
    by_cause: dict[tuple[str, str], list[str]] = {}
    for match in verdict.unchecked_rule_matches:
        key = f"unjudged {match.rule.slug} {match.path} {match.note}"
        if match.fault or not hook.conversation.told[key]:
            hook.conversation.told[key] = True
            by_cause.setdefault((match.path, match.note), []).append(match.rule.slug)
    for (path, cause), slugs in list(by_cause.items())[:3]:
        rules = plural(len(slugs), "rule") if slugs[1:] else f"rule:{slugs[0]}"
        hook.notify_person([f"{one_line(path) or 'this'} was not checked against {rules}, because {cause}"])
