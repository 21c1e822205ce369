"""Where a personal rule and a project's contradict each other, the project's holds."""

from hardwon.model.verdict import Verdict
from hardwon.rules.rulebook import Rulebook


def settled(book: Rulebook, verdict: Verdict) -> Verdict:
    personal = book.personal()
    if not any(match.rule.slug in personal for match in verdict.matches) or len(personal) == book.size:
        return verdict
    from hardwon.drafting.similarity import Similarity  # slow to load

    projects = Similarity((rule.slug, rule) for rule in book.all() if rule.slug not in personal)
    holding = [one for one in verdict.matches if one.rule.slug not in personal or not projects.conflicts(one.rule)]
    return Verdict(holding, verdict.question)
