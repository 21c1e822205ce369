"""Implements `check` and `context`, which ask the rules about an action without doing it."""

from collections.abc import Sequence
from contextlib import closing
from typing import Any

from hardwon.base.rule import TYPES
from hardwon.base.strings import estimate_tokens
from hardwon.base.tool_call import FileChange, ToolCall
from hardwon.guard.effects.call import ResolvedCall
from hardwon.guard.judging import candidate_rules, judge_live_call
from hardwon.guard.verdict import Match, Verdict
from hardwon.rules import recall
from hardwon.rules.rulebook import Rulebook
from hardwon.rules.scopes import WorkspaceRulebooks
from hardwon.upkeep.branch_rules import BranchReport

MAX_RELATED = 10


def build_call(
    cwd: str,
    command: str = "",
    path: str = "",
    content: str | None = None,
    read: str = "",
    tool: str = "",
    given: dict[str, object] | None = None,
) -> ToolCall:
    """Builds a call: a command, a write to `path` that adds `content`, a read, or a tool's call with its input."""
    changes = [FileChange(path, "edit", content or "")] if path else []
    return ToolCall(command, changes, [read] if read else [], cwd, tools=[tool] if tool else [], input=given)


def check_call(book: Rulebook, action: ToolCall, reply: str | None = None, agent: str = "") -> Verdict:
    """Judges a call as the hook would, in a conversation where nothing has happened yet."""
    verdict = Verdict([])
    with closing(WorkspaceRulebooks(book)) as scopes:
        for concerned, call in scopes.resolve_in_each_workspace(action):
            call.reply = reply
            verdict = verdict.merged_with(
                judge_live_call(concerned.workspace, call, candidate_rules(concerned, call), (agent,) if agent else ())
            )
        return scopes.set_aside_overruled_matches(verdict)


def check_staged(book: Rulebook, base: str = "", whole: Sequence[str] = ()) -> Verdict:
    """Judges staged changes, or a branch. A branch is judged by the stricter of its own rules and its base's."""
    from hardwon.rules.staged import judge_diff
    from hardwon.upkeep import branch_rules

    also = branch_rules.base_branch_rule_versions(book.workspace, base) if base else {}
    with closing(WorkspaceRulebooks(book)) as scopes:
        return scopes.set_aside_overruled_matches(judge_diff(scopes, base, whole, also))


def report_on_branch(book: Rulebook, base: str) -> BranchReport:
    from hardwon.upkeep.branch_rules import changed_rules, faulty_rules, made_stale_by_branch, weakened_rules

    workspace = book.workspace
    return BranchReport(
        changed_rules(workspace, base),
        weakened_rules(workspace, base),
        faulty_rules(workspace, base),
        made_stale_by_branch(book, base),
    )


def check_described_action(book: Rulebook, cwd: str, words: str, agent: str = "") -> Verdict:
    """Checks an action that is described in words, and returns the rules that concern it.

    They only warn, unless the words contain a command that breaks one.
    """
    from hardwon.rules.event_matching import QuotedCommandMatcher

    exact = check_call(book, build_call(cwd, words), agent=agent).matches
    rest = [rule for rule in book.all() if all(match.rule.slug != rule.slug for match in exact)]
    quoted = book.get_many(QuotedCommandMatcher(book, rest, book.workspace.branch).find_matches(words))
    exact += [Match(rule, rule.enforce) for rule in quoted if not agent or rule.applies_to_agents(agent)]
    scores = recall.score_by_words(book, words, "words")
    slugs = [slug for slug in sorted(scores, key=lambda slug: -scores[slug]) if all(m.rule.slug != slug for m in exact)]
    related = [rule for rule in book.get_many(slugs[:MAX_RELATED]) if not agent or rule.applies_to_agents(agent)]
    return Verdict([*exact, *(Match(rule, "warn") for rule in related)])


def rules_to_show(
    book: Rulebook, cwd: str, prompt: str = "", paths: Sequence[str] = (), agent: str = "", budget: int | None = None
) -> dict[str, Any]:
    """Returns what the hook would show for this prompt and these files."""
    call = ResolvedCall(ToolCall(reads=list(paths), cwd=cwd), book.workspace.root)
    names = [found[0] for _, found in call.reads if not found[0].startswith("~/")]
    scores: dict[str, float] = {}
    by_path = recall.score_by_words(book, "\n".join(names), "path")
    for found in (
        recall.score_always_loaded(book),
        recall.score_by_words(book, prompt),
        by_path,
        recall.score_by_scope(book, names),
    ):
        scores |= {slug: scores.get(slug, 0) + score for slug, score in found.items()}
    choice = recall.choose(book, scores, book.config.budget if budget is None else budget, [agent] if agent else [])
    slugs = [rule.slug for rule in choice.rules]
    return {
        "rules": slugs,
        "text": choice.text,
        "tokens": estimate_tokens(choice.text),
        "left_out": len(choice.left_out),
    }


def rules_in_categories(book: Rulebook, categories: Sequence[str] = (), agent: str = "") -> dict[str, Any]:
    """Returns all the rules of some categories, grouped by type, with no budget."""
    wanted = {one.strip().lower() for one in categories} - {""}
    rules = [rule for rule in book.all() if not wanted or wanted & {"all", rule.category.lower()}]
    rules = [rule for rule in rules if not agent or rule.applies_to_agents(agent)]
    rules.sort(key=lambda rule: (TYPES.index(rule.type), -rule.priority))
    parts = [rule.text for rule in rules if not rule.type_prefix]  # "Use pnpm" must not stand under NEVER
    for kind in TYPES:
        if texts := [
            rule.text.removeprefix(rule.type_prefix) for rule in rules if rule.type_prefix and rule.type == kind
        ]:
            parts += [f"## {kind}", *texts]
    text = "\n\n".join([recall.HEADING, *parts]) if parts else ""
    return {"rules": [rule.slug for rule in rules], "text": text, "tokens": estimate_tokens(text), "left_out": 0}
