"""At the end of a turn: what must have run after an edit, and storing what the turn left in the spool."""

from hardwon.guard.requirements import Requirements
from hardwon.hook.context import HookContext
from hardwon.model.hook_event import MARK
from hardwon.state import allowances
from hardwon.workflows import opening


def handle(hook: HookContext) -> None:
    hook.agent.last = "acted"
    hook.attempt(_check_requirements)
    hook.flush()
    opening.try_open(hook.workspace)


def _check_requirements(hook: HookContext) -> None:
    rules = [rule for rule in hook.book.prefiltered("stop", None) if rule.applies_to(*hook.agents)]
    # Our own flag backs the client's, which not every client sets.
    if not rules or hook.moment.again or hook.conversation.turn_held:
        return
    requirements = Requirements(hook.workspace, hook.conversation.began or None)
    since = hook.conversation.turn_began or hook.conversation.began
    unmet = []
    for match in filter(None, (requirements.at_end_of_turn(rule, since) for rule in rules)):
        slug = match.rule.slug
        if allowances.holds(hook.workspace, slug) and allowances.use(hook.workspace, slug):
            hook.record("override", match.rule, problem="end of turn")
        else:
            unmet.append(match)
    hook.conversation.turn_held = bool(unmet)
    if not unmet or not hook.conversation.memory.save():
        return
    text = "\n\n".join([f"{MARK} Before you finish:", *(match.text for match in unmet)])
    if holds := any(match.enforce != "warn" for match in unmet):
        hook.reply.decision, hook.reply.reason = "deny", text[: hook.room // 2]
    else:
        hook.tell(text)
        hook.reply.notice = "\n".join(f"Hardwon: not done: {match.rule.title}" for match in unmet)
    for match in unmet:
        hook.note_shown(match.rule, "stop")
        if match.enforce != "remind":
            hook.record("stopped" if holds else "warning", match.rule, problem="end of turn")
