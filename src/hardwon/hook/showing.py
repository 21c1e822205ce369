"""Shows rules to the agent, leaving out what it already has."""

from __future__ import annotations

import time

from hardwon.recall import choosing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.hook.context import HookContext
    from hardwon.recall.known_text import KnownText


def show(hook: HookContext, scores: dict[str, float], via: str) -> None:
    """At the start, the titles of the other rules follow; at a prompt, those of rules that are new since."""
    agent = hook.agent
    titles = []
    if via == "start" or (via == "prompt" and agent.titles_listed):
        titles = [row for row in hook.book.titles(agent.titles_listed) if _is_new(hook, row[0])]
        agent.titles_listed = max(agent.titles_listed, hook.book.last_change, 1)
    scores = {slug: score for slug, score in scores.items() if _is_new(hook, slug)}
    if not scores and not titles:
        return
    budget, room = hook.book.config.budget, max(hook.room, 1)
    choice = choosing.choose(hook.book, scores, budget, hook.agents, room, _instructions(hook), titles)
    hook.tell(choice.text)
    for rule in choice.rules:
        hook.note_shown(rule, via)
    for rule in choice.known:  # still a use, or the rule would be reported as unused
        agent.shown[rule.slug] = agent.context
        hook.record("rule_loaded", rule, tokens=0, data={"via": "file"})
    for slug in choice.too_long:
        agent.named[slug] = agent.context
    for slug in choice.left_out:
        agent.left_out[slug] = agent.context


def _is_new(hook: HookContext, slug: str) -> bool:
    return not hook.was_shown(slug) and hook.agent.named[slug] != hook.agent.context


def _instructions(hook: HookContext) -> KnownText | None:
    moment = hook.moment
    if moment.subagent:
        return None  # some kinds of subagent get no instruction files
    from hardwon.clients import instruction_files

    read_at = hook.agent.context_began or time.time_ns()
    if not (text := instruction_files.read(moment.client, hook.workspace.root, moment.origin or moment.cwd, read_at)):
        return None
    from hardwon.recall.known_text import KnownText

    return KnownText(text)
