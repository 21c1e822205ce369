"""Says what a limit, the deadline or a fault kept the guard from judging."""

from __future__ import annotations

from hardwon.model.strings import one_line, plural
from hardwon.state import faults

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.hook.context import HookContext
    from hardwon.model.verdict import Verdict


def report(hook: HookContext, verdict: Verdict) -> None:
    """Tells the person, once for each rule and file. Where time ran out before a call, they are asked instead."""
    for match in verdict.unjudged:
        if match.fault and not isinstance(match.fault, TimeoutError):
            faults.log(hook.workspace, f"rule:{match.rule.slug}", match.fault)
    late = [one for one in verdict.unjudged if isinstance(one.fault, TimeoutError) and one.enforce in ("deny", "ask")]
    if late and hook.moment.kind == "before":
        names = one_line(", ".join(f"rule:{one.rule.slug}" for one in late), 200)
        verdict.question = verdict.question or f"Time ran out before Hardwon had checked this call against {names}."
    by_cause: dict[tuple[str, str], list[str]] = {}
    for match in verdict.unjudged:
        key = f"unjudged {match.rule.slug} {match.path} {match.note}"
        if match.fault or not hook.conversation.told[key]:
            hook.conversation.told[key] = True
            by_cause.setdefault((match.path, match.note), []).append(match.rule.slug)
    for (path, cause), slugs in list(by_cause.items())[:3]:
        rules = plural(len(slugs), "rule") if slugs[1:] else f"rule:{slugs[0]}"
        hook.notify([f"{one_line(path) or 'this'} was not checked against {rules}, because {cause}"])
