"""Shows rules to the agent, leaving out what it already has."""

from __future__ import annotations

import time

from hardwon.recall import choosing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.hook.context import HookContext
    from hardwon.recall.known_text import KnownText
    from hardwon.rules.rulebook import Rulebook


def show(hook: HookContext, scores: list[tuple[Rulebook, dict[str, float]]], via: str) -> None:
    """Adds the best-scoring rules to the reply.

    At the start, the titles of the other rules follow; at a prompt, those of rules that are new since.
    """
    agent, since = hook.agent, hook.agent.titles_listed
    lists_titles = via == "start" or (via == "prompt" and since)
    for book, scored in scores:
        seen = {slug for table in (agent.shown, agent.named) for slug in table.names() if table[slug] == agent.context}
        titles = [row for row in book.titles(since) if row[0] not in seen] if lists_titles else []
        if lists_titles:
            agent.titles_listed = max(agent.titles_listed, book.last_change, 1)
        if (scored := {slug: score for slug, score in scored.items() if slug not in seen}) or titles:
            budget, room, known = book.config.budget, max(hook.room, 1), _instructions(hook)
            # A rule whose line the agent has is shown only when the agent reaches its scope.
            unwanted = [slug for slug in scored if via != "action" or scored[slug] < choosing.ALWAYS]
            quoted = _quoted(book, known, unwanted + [row[0] for row in titles]) if known else set()
            scored = {slug: score for slug, score in scored.items() if slug not in quoted}
            titles = [row for row in titles if row[0] not in quoted]
            _give(hook, book, choosing.choose(book, scored, budget, hook.agents, room, known, titles), via)


def _quoted(book: Rulebook, known: KnownText, slugs: list[str]) -> set[str]:
    root = book.workspace.root
    return {slug for slug, source, quote in book.quotes(slugs) if known.has_quote(f"{root}/{source}", quote)}


def _give(hook: HookContext, book: Rulebook, choice: choosing.Choice, via: str) -> None:
    agent, root = hook.agent, book.workspace.root
    hook.tell(choice.text)
    for rule in choice.rules:
        hook.note_shown(rule, via, root=root)
    for rule in choice.known:  # still a use, or the rule would be reported as unused
        agent.shown[rule.slug] = agent.context
        hook.record("rule_loaded", rule, root, tokens=0, data={"via": "file"})
    agent.named.fill(list(choice.too_long), agent.context)
    agent.left_out.fill(choice.left_out, agent.context)


def _instructions(hook: HookContext) -> KnownText | None:
    moment = hook.moment
    if moment.subagent:
        return None  # some kinds of subagent get no instruction files
    from hardwon.clients import instruction_files

    read_at = hook.agent.context_began or time.time_ns()
    if not (texts := instruction_files.read(moment.client, hook.workspace.root, moment.origin or moment.cwd, read_at)):
        return None
    from hardwon.recall.known_text import KnownText

    return KnownText(texts)
