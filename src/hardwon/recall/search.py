"""Search over rules, lessons and the nodes of brains."""

import unicodedata
from typing import Any

from hardwon.db import documents, lookup
from hardwon.db import search as index
from hardwon.db.database import Store
from hardwon.db.lookup import Item
from hardwon.model.errors import BadInput
from hardwon.model.strings import storable

MAX_QUERY = 500
MAX_LIMIT = 50
SURFACES = {
    "all": ("rule", "lesson", "brain"),
    "rules": ("rule",),
    "lessons": ("lesson",),
    "learnings": ("lesson",),
    "brains": ("brain",),
}


def search(
    store: Store, query: str, *, limit: int = 5, surface: str = "all", include_archived: bool = False
) -> dict[str, Any]:
    """Searches rules, lessons and brains.

    Every word must match, and none is an operator. A lower score is better. Raises BadInput.
    """
    query, surface, limit = storable(query).strip(), surface.strip().lower(), min(limit, MAX_LIMIT)
    if not query:
        raise BadInput("query_empty", "say what to search for")
    if len(query) > MAX_QUERY:
        raise BadInput("query_too_long", f"the query has {len(query):,} characters, and may have {MAX_QUERY}")
    if surface not in SURFACES:
        raise BadInput("invalid_surface", f"the surface is {surface!r}, but must be one of {', '.join(SURFACES)}")
    if limit < 1:
        raise BadInput("invalid_limit", "the limit must be 1 or more")
    asked = {"query": query, "surface": surface, "limit": limit}
    words = [word for word in dict.fromkeys(unicodedata.normalize("NFC", query).split()) if any(map(str.isalnum, word))]
    if not words:
        refusal = {"ok": False, "reason": "query_unparseable", "message": "the query has no letter or digit"}
        return refusal | asked | {"result_count": 0, "results": []}
    kinds = SURFACES[surface]
    items = _files(store, kinds, include_archived)

    def ask() -> dict[str, Any]:
        hits, skipped = [], []
        with documents.indexed(store, list(items.values())) as indexes:
            for db, paths in indexes:
                hits += index.best(db, words, limit, paths, "lesson" in kinds, include_archived)
                skipped += documents.problems(db, paths)
        results = [_result(hit, items) for hit in sorted(hits, key=lambda hit: hit.score)[:limit]]
        return asked | {"result_count": len(results), "results": results, "skipped": skipped}

    return index.mending(store, ask)


def _files(store: Store, kinds: tuple[str, ...], include_archived: bool) -> dict[str, Item]:
    listings = (lookup.in_force, lookup.archived) if include_archived else (lookup.in_force,)
    found = (item for kind in kinds if kind != "lesson" for listing in listings for item in listing(store, kind))
    return {item.path: item for item in found}


def _result(hit: index.Hit, items: dict[str, Item]) -> dict[str, Any]:
    item = items[hit.path] if hit.path else Item("lesson", hit.lesson or "")
    return {
        "id": item.id,
        "target_type": "learning" if item.kind == "lesson" else item.kind,
        "target_id": item.name,
        "node": hit.node or None,
        "feature_slug": hit.feature or None,
        "status": hit.status or ("archived" if item.archived else "active"),
        "title": hit.title,
        "snippet": " ".join(hit.snippet.replace(index.CLOSE + index.OPEN, "").split()),
        "score": hit.score,
    }
