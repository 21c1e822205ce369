"""Tells the person, once in a conversation, of each rule or setting that is broken or doubtful."""

from __future__ import annotations

import re

from hardwon.model.strings import checksum, one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.hook.context import HookContext
    from hardwon.rules.rulebook import Rulebook

_MAX_BROKEN, _MAX_WARNINGS = 3, 2
_LINE = re.compile(r":\d+: ")  # an edit further up moves a fault, and it is still the same one


def announce(hook: HookContext, book: Rulebook) -> None:
    """Tells the person of broken rules, once each.

    A fault that was mended is forgotten, so it is told again if it comes back.
    """
    root = book.workspace.root
    doubts = book.warnings if hook.conversation.greeted else []  # no rule lapses by these, so they can await a start
    keys = {problem: checksum(_LINE.sub("", problem))[:8] for problem in book.broken + doubts}
    told = set(hook.conversation.faults_told[root])
    hook.conversation.faults_told[root] = sorted(keys.values())
    hook.conversation.faults_as_of[root] = book.stamp if book.broken or book.warnings else ""
    broken, warnings = ([one for one in found if keys[one] not in told] for found in (book.broken, doubts))
    broken.sort(key=lambda problem: problem not in book.held)
    lines = [_line(problem, problem in book.held) for problem in broken[:_MAX_BROKEN]]
    lines += [one_line(warning, 200) for warning in warnings[:_MAX_WARNINGS]]
    if more := len(broken) + len(warnings) - len(lines):
        lines.append(f"and {more:,} more: run `hardwon doctor`")
    below = "" if root == hook.workspace.root else f"in {root}, "
    hook.notify([below + line for line in lines])


def _line(problem: str, is_held: bool) -> str:
    if is_held:
        return f"the last good version holds until this is mended: {one_line(problem.rpartition('; ')[0], 300)}"
    return f"a rule or setting is off: {one_line(problem, 200)}"
