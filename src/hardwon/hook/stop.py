"""At the end of a turn: what must have run after an edit, and storing what the turn left in the spool."""

from hardwon.guard.requirements import Requirements
from hardwon.hook.context import Visit
from hardwon.model.hook_event import MARK
from hardwon.state import allowances
from hardwon.workflows import opening


def handle(visit: Visit) -> None:
    visit.changes[visit.own("last")] = "acted"
    visit.attempt(_check_requirements)
    visit.flush()
    opening.in_passing(visit.workspace)


def _check_requirements(visit: Visit) -> None:
    rules = [rule for rule in visit.book.cued("stop", None) if rule.applies_to(*visit.agents)]
    # Our own flag backs the client's, which not every client sets.
    if not rules or visit.moment.again or visit.recall("turn held"):
        return
    requirements = Requirements(visit.workspace, visit.recall("began"))
    since = visit.recall("turn began") or visit.recall("began")
    unmet = []
    for match in filter(None, (requirements.at_end_of_turn(rule, since) for rule in rules)):
        slug = match.rule.slug
        if allowances.holds(visit.workspace, slug) and allowances.use(visit.workspace, slug):
            visit.record("override", match.rule, problem="end of turn")
        else:
            unmet.append(match)
    if not unmet or not visit.memory.put({"turn held": True}):
        return
    text = "\n\n".join([f"{MARK} Before you finish:", *(match.text for match in unmet)])
    if holds := any(match.enforce != "warn" for match in unmet):
        visit.reply.decision, visit.reply.reason = "deny", text[: visit.room // 2]
    else:
        visit.tell(text)
        visit.reply.notice = "\n".join(f"Hardwon: not done: {match.rule.title}" for match in unmet)
    for match in unmet:
        visit.note_shown(match.rule, "stop")
        if match.enforce != "remind":
            visit.record("stopped" if holds else "warning", match.rule, problem="end of turn")
