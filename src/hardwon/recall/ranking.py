"""Which rules a prompt or an action concerns, best first."""

from __future__ import annotations

from hardwon.model.terms import terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Protocol

    class Index(Protocol):
        @property
        def size(self) -> int: ...

        def postings(self, terms: list[str]) -> dict[str, dict[str, float]]: ...


def rank(index: Index, text: str, *, kind: str = "prompt") -> list[tuple[str, float]]:
    """Slugs and scores of the rules that are relevant enough to show."""
    scores: dict[str, float] = {}
    for weights in index.postings(sorted(set(terms(text)))).values():
        for slug, weight in weights.items():
            scores[slug] = scores.get(slug, 0.0) + weight
    floor = 0.5 if kind == "words" else 1.0
    return sorted((pair for pair in scores.items() if pair[1] >= floor), key=lambda pair: (-pair[1], pair[0]))
