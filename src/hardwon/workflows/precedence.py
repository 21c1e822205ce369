"""Where a personal rule and a project's contradict each other, the project's holds."""

from collections.abc import Sequence

from hardwon.model.rule import Rule
from hardwon.model.verdict import Verdict
from hardwon.rules.rulebook import Rulebook
from hardwon.state.memory import Memory


def settled(books: Sequence[Rulebook], verdict: Verdict) -> Verdict:
    """Moves the matches of overruled rules to `overruled`, each with the reason as its note."""
    personal = books[0].personal()
    winners = _remembered(books, [match.rule for match in verdict.matches if match.rule.slug in personal])
    kept = verdict.with_matches([match for match in verdict.matches if match.rule.slug not in winners])
    kept.overruled = [match for match in verdict.matches if match.rule.slug in winners]
    for match in kept.overruled:
        match.note = f"It seems to contradict the project's rule:{winners[match.rule.slug]}."
    return kept


def _remembered(books: Sequence[Rulebook], personal: Sequence[Rule]) -> dict[str, str]:
    """Returns `overruling`, which loads the grammar, from a cache that holds until a rule file changes."""
    if not personal:
        return {}
    memory, stamps = (
        Memory(books[0].workspace, "cache", f"precedence {books[0].workspace.root}"),
        [book.stamp for book in books],
    )
    if new := [rule for rule in personal if memory.get(rule.slug, list[str]())[1:] != stamps]:
        found = overruling(books, new)
        for rule in new:
            memory.set(rule.slug, [found.get(rule.slug, ""), *stamps])
        memory.save()
    return {rule.slug: winner for rule in personal if (winner := memory.get(rule.slug, [""])[0])}


def overruling(books: Sequence[Rulebook], personal: Sequence[Rule]) -> dict[str, str]:
    """Returns, for each of these personal rules that is overruled, the slug of a project's rule that overrules it."""
    own = books[0].personal()
    projects = [rule for book in books for rule in book.all() if rule.slug not in own] if personal else []
    if not projects:
        return {}
    from hardwon.inbox.drafting.similarity import Similarity  # slow to load

    known = Similarity((rule.slug, rule) for rule in projects)
    # Titles that only seem opposed never switch off a rule that stops calls.
    found = {rule.slug: known.conflicts(rule, surely=rule.enforce in ("deny", "ask")) for rule in personal}
    return {slug: slugs[0] for slug, slugs in found.items() if slugs}
