"""Choosing which rules to show: whole ones, the best first, within a budget."""

from __future__ import annotations

from hardwon.model.moment import MARK
from hardwon.model.rule import Rule
from hardwon.model.text import plural, tokens
from hardwon.store.rulebook import Rulebook

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

HEADING = f"{MARK} This project's rules:"
ALWAYS = 1000.0  # the score of a rule that is due whatever the words: it loads always, or its scope is touched


class Choice:
    def __init__(self, rules: list[Rule], left_out: list[Rule]) -> None:
        self.rules = rules
        self.left_out = left_out
        self.text = "\n\n".join(filter(None, [HEADING, *(rule.text for rule in rules), _rest(len(left_out))]))
        if not rules:
            self.text = ""


def always(book: Rulebook) -> dict[str, float]:
    return dict.fromkeys(book.postings([""], "always").get("", ()), ALWAYS) if book.has("always") else {}


def in_scope(book: Rulebook, names: list[str]) -> dict[str, float]:
    """`names` are paths from the root."""
    rules = book.cued("scope", "".join(f"{name}/\n" for name in names).casefold()) if names else []
    if not rules:
        return {}
    from hardwon.model import globs

    return {rule.slug: ALWAYS for rule in rules if any(globs.matches(rule.scope, name) for name in names)}


def by_words(book: Rulebook, text: str, kind: str = "prompt") -> dict[str, float]:
    """See `ranking.rank` for the kinds. A path that a prompt names brings up the rules whose scope it is in."""
    if not book.size or not text:
        return {}
    from hardwon.model.terms import terms

    if kind in ("command", "path") and not book.postings(terms(text), "action"):
        return {}
    from hardwon.recall.ranking import rank

    scores = dict(rank(book, text, kind=kind))
    if kind == "prompt" and book.has("scope"):
        words = [word.strip("`'\"()[],;:!?@").rstrip(".").removeprefix("./") for word in text[:4000].split()]
        scores |= in_scope(book, [word for word in words if "/" in word or "." in word][:20])
    return scores


def choose(
    book: Rulebook, scores: dict[str, float], budget: int, agents: Iterable[str] = (), max_bytes: int | None = None
) -> Choice:
    """Priority comes first, then the score weighed by confidence. The text fits `budget` tokens."""
    agents = tuple(agents)
    rules = [rule for rule in book.some(list(scores)) if not agents or rule.applies_to(*agents)]
    if any(rule.branches for rule in rules):
        from hardwon.guard.branches import is_among

        # An enforced rule is worth knowing ahead of a switch; advice for another branch is noise.
        branch = book.workspace.branch
        rules = [rule for rule in rules if not (rule.branches and rule.is_advice) or is_among(rule.branches, branch)]
    if len(rules) > 1:
        trust = _confidences(book, rules)
        rules.sort(key=lambda rule: (-rule.priority, -scores[rule.slug] * (1 + trust[rule.slug] / 2), rule.slug))
    room = min(budget * 4, max_bytes or budget * 4)
    if _size(everything := Choice(rules, [])) <= room:
        return everything
    room -= len(HEADING) + len(_rest(len(rules))) + 2
    chosen: list[Rule] = []
    left_out: list[Rule] = []
    for rule in rules:
        cost = len(rule.text.encode(errors="replace")) + 2
        (chosen if cost <= room else left_out).append(rule)
        room -= cost if cost <= room else 0
    return Choice(chosen, left_out)


def fits_alone(rule: Rule, budget: int) -> bool:
    return tokens(Choice([rule], []).text) <= budget


def _size(choice: Choice) -> int:
    return len(choice.text.encode(errors="replace"))


def _rest(count: int) -> str:
    return f"({plural(count, 'more rule')} left out; see `hardwon list`)" if count else ""


def _confidences(book: Rulebook, rules: list[Rule]) -> dict[str, float]:
    from hardwon.model.confidence import confidence
    from hardwon.store.standing import last_validated

    validated = last_validated(book.workspace, [rule.slug for rule in rules])
    rate = book.config.decay_rate
    return {r.slug: confidence(r.confidence, max(validated.get(r.slug, ""), r.created), rate) for r in rules}
