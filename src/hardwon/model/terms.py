"""Text as search terms, so that a prompt, a command, an event and a rule can be compared."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.model.rule import Rule

STOP_WORDS = frozenset(
    [
        "a",
        "an",
        "and",
        "are",
        "as",
        "at",
        "be",
        "but",
        "by",
        "do",
        "for",
        "from",
        "go",
        "has",
        "have",
        "i",
        "if",
        "in",
        "is",
        "it",
        "me",
        "my",
        "no",
        "not",
        "of",
        "on",
        "or",
        "so",
        "that",
        "the",
        "this",
        "to",
        "was",
        "we",
        "with",
        "you",
        "use",
        "always",
        "never",
        "must",
        "should",
        "please",
        "thanks",
    ]
)


def terms(text: str) -> list[str]:
    """The search terms of a text, in order, repeats kept."""
    words = "".join(c if c.isalnum() else " " for c in text[:4000].casefold()).split()
    return [word.removesuffix("s") for word in words if len(word) > 1 and word not in STOP_WORDS]


def rule_terms(rule: Rule) -> dict[str, float]:
    """The terms that find a rule, each with its weight."""
    weights = dict.fromkeys(terms(" ".join([rule.body, rule.category, *rule.tags, *rule.command])), 0.5)
    weights |= dict.fromkeys(terms(rule.title), 1.0)
    return weights | dict.fromkeys(terms(" ".join(rule.triggers)), 3.0)


def action_terms(rule: Rule) -> list[str]:
    """The terms that, found in a command or a path, make it worth ranking for this rule."""
    return sorted(set(terms(" ".join([rule.title, *rule.triggers])))) if rule.is_advice else []
