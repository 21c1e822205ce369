"""Choosing which rules to show: whole ones, the best first, within a budget."""

from __future__ import annotations

from hardwon.model.hook_event import MARK
from hardwon.model.rule import Rule
from hardwon.model.strings import plural, tokens
from hardwon.rules.rulebook import Rulebook

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from hardwon.rules.rulebook import Brief

HEADING = f"{MARK} This project's rules:"
ALWAYS = 1000.0  # the score of a rule that is due whatever the words: it loads always, or its scope is touched


class Choice:
    def __init__(self, rules: list[Rule], left_out: list[str]) -> None:
        self.rules = rules
        self.left_out = left_out
        self.text = "\n\n".join(filter(None, [HEADING, *(rule.text for rule in rules), _rest(len(left_out))]))
        if not rules:
            self.text = ""


def always(book: Rulebook) -> dict[str, float]:
    return dict.fromkeys(book.postings([""], "always").get("", ()), ALWAYS) if book.has("always") else {}


def in_scope(book: Rulebook, names: list[str]) -> dict[str, float]:
    """`names` are paths from the root."""
    rules = book.prefiltered("scope", "".join(f"{name}/\n" for name in names).casefold()) if names else []
    if not rules:
        return {}
    from hardwon.model import globs

    return {rule.slug: ALWAYS for rule in rules if any(globs.matches(rule.scope, name) for name in names)}


def by_words(book: Rulebook, text: str, kind: str = "prompt") -> dict[str, float]:
    """See `ranking.rank` for the kinds. A path that a prompt names brings up the rules whose scope it is in."""
    if not book.size or not text:
        return {}
    from hardwon.text.terms import terms

    if kind in ("command", "path") and not book.postings(terms(text), "action"):
        return {}
    from hardwon.recall.ranking import rank

    scores = dict(rank(book, text, kind=kind))
    if kind == "prompt" and book.has("scope"):
        words = [word.strip("`'\"()[],;:!?@").rstrip(".").removeprefix("./") for word in text[:4000].split()]
        scores |= in_scope(book, [word for word in words if "/" in word or "." in word][:20])
    return scores


def choose(
    book: Rulebook, scores: dict[str, float], budget: int, agents: Sequence[str] = (), max_bytes: int | None = None
) -> Choice:
    """Priority comes first, then the score weighed by confidence. The text fits `budget` tokens."""
    briefs = book.briefs(list(scores))
    if narrow := book.get_many([slug for slug, *_, is_narrow in briefs if is_narrow]):
        unwanted = {rule.slug for rule in narrow if not _is_for(rule, agents, book)}
        briefs = [brief for brief in briefs if brief[0] not in unwanted]
    if len(briefs) > 1:
        trust = _confidences(book, briefs)
        briefs.sort(key=lambda brief: (-brief[1], -scores[brief[0]] * (1 + trust[brief[0]] / 2), brief[0]))
    costs = {slug: size + 2 for slug, _, _, _, size, _ in briefs}
    room = min(budget * 4, max_bytes or budget * 4) - len(HEADING)
    if sum(costs.values()) > room:
        room -= len(_rest(len(costs))) + 2
    chosen: list[str] = []
    left_out: list[str] = []
    for slug, cost in costs.items():
        (chosen if cost <= room else left_out).append(slug)
        room -= cost if cost <= room else 0
    return Choice(book.get_many(chosen), left_out)


def fits_alone(rule: Rule, budget: int) -> bool:
    return tokens(Choice([rule], []).text) <= budget


def _is_for(rule: Rule, agents: Sequence[str], book: Rulebook) -> bool:
    if agents and not rule.applies_to(*agents):
        return False
    # An enforced rule is worth knowing ahead of a switch; advice for another branch is noise.
    if rule.branches and rule.is_advice:
        from hardwon.effects.branches import is_among

        return is_among(rule.branches, book.workspace.branch)
    return True


def _rest(count: int) -> str:
    return f"({plural(count, 'more rule')} left out; see `hardwon list`)" if count else ""


def _confidences(book: Rulebook, briefs: list[Brief]) -> dict[str, float]:
    from hardwon.db.rule_scores import last_validated
    from hardwon.model import clock
    from hardwon.model.confidence import faded

    validated = last_validated(book.workspace, [brief[0] for brief in briefs])
    rate, now = book.config.decay_rate, clock.now()
    return {
        slug: faded(base, now - (max(validated.get(slug) or 0, created) or now), rate)
        for slug, _, base, created, _, _ in briefs
    }
