"""Finds lessons and rules that are similar enough to merge, and merges one into another with its counts and history."""

from collections.abc import Callable, Iterator
from typing import Any

from hardwon.base.errors import BadInput
from hardwon.base.rule import MATCHERS, Rule
from hardwon.inbox.drafting import similarity
from hardwon.inbox.drafting.similarity import SimilarityIndex
from hardwon.inbox.proof import known
from hardwon.loop.lessons import joined_evidence
from hardwon.store import archiving, file_transaction, history, lessons, lookup, rule_changes, search
from hardwon.store.database import Store
from hardwon.store.file_transaction import FileTransaction
from hardwon.store.lookup import ItemReference

_NEWEST = 500  # lessons that are compared with one another
_LOOKED_UP = 25  # of a feature's own, which are also compared with all older ones


def merge(store: Store, first: str, second: str, dry_run: bool = False) -> dict[str, Any]:
    """Merges two rules or two lessons.

    The result has the `id` that stays and the one `merged` into it. `changed` is false if they were already merged.
    """
    with file_transaction.transaction(store, dry_run) as changing:
        kept, other = (lookup.find(store, name, "rule", "lesson") for name in (first, second))
        result: dict[str, Any] = {"id": kept.id, "merged": other.id, "changed_fields": [], "dry_run": dry_run}
        if kept.kind != other.kind or kept.id == other.id:
            raise BadInput("cannot_merge", "give two different lessons, or two different rules")
        if other.archived and any(other.id in one["data"].get("merged", []) for one in history.entries(store, kept.id)):
            return result | {"changed": False}
        if retired := [item.id for item in (kept, other) if item.archived]:
            raise BadInput("cannot_merge", f"{retired[0]} is not in use; restore it first")
        if kept.kind == "rule":
            result["changed_fields"] = _merge_rules(changing, kept, other)
        else:
            _merge_lessons(changing, kept, other)
        lessons.move_counts(store, other.id, kept.id)
        history.start_new_entry(store, kept.id, "merged", f"took in {other.id}", merged=[other.id])
    return result | {"changed": True}


def _merge_lessons(changing: FileTransaction, first: ItemReference, second: ItemReference) -> None:
    store = changing.store
    kept, other = lessons.get(store, first.name), lessons.get(store, second.name)
    assert kept and other
    _raise_if_contradictory(first, second, *(Rule(one.id, one.title, "", one.draft) for one in (kept, other)))
    also = "" if similarity.titles_are_equivalent(kept.title, other.title) else other.title
    kept.evidence = joined_evidence(joined_evidence(kept.evidence, also), other.evidence)
    kept.tags = list(dict.fromkeys([*kept.tags, *other.tags]))
    kept.category, kept.draft = kept.category or other.category, kept.draft or other.draft
    kept.source = "failure" if other.source == "failure" else kept.source  # its evidence now holds tool output
    if other.rule and not kept.rule:
        kept.status, kept.rule = "promoted", other.rule
    other.status = "merged"
    lessons.update(store, kept)
    lessons.update(store, other)
    history.start_new_entry(store, other.target, "merged", f"into {kept.target}", into=kept.target)


def _merge_rules(changing: FileTransaction, first: ItemReference, second: ItemReference) -> list[str]:
    """Merges the second rule into the first, and returns the fields that now stop more."""
    kept, other = (changing.store.rulebook.get(item.name) for item in (first, second))
    if kept is None or other is None:
        broken = first if kept is None else second
        raise BadInput("bad_rule", f"the file of {broken.id} is broken; `hardwon doctor` says where")
    _raise_if_contradictory(first, second, kept, other)
    if first.folder != second.folder:
        raise BadInput("cannot_merge", "one is a personal rule and the other the project's, so each must stay")
    joined = known.merged_rule(kept, other)
    rule_changes.amend_to_match(changing, joined, f"to cover {second.id}")
    archiving.archive_or_restore(changing, second, True, f"merged into {first.id}")
    return [name for name in (*MATCHERS, "enforce") if getattr(joined, name) != getattr(kept, name)]


def _raise_if_contradictory(first: ItemReference, second: ItemReference, kept: Rule, other: Rule) -> None:
    if known.rules_conflict(kept, other):
        raise BadInput("opposites", f"{first.id} and {second.id} contradict each other; archive the one that is wrong")


def find_candidates(
    store: Store, feature: str = "", check: Callable[[], None] = lambda: None
) -> Iterator[dict[str, Any]]:
    """Finds lessons and rules that could be merged.

    Each pair has `ids` and `titles`, the older first. `check` is called between steps, and may raise.
    """
    names = lessons.latest_lessons(store, _NEWEST)
    if feature and len(names) == _NEWEST:
        own = lessons.latest_lessons(store, _NEWEST, feature)
        for lesson in filter(None, (lessons.get(store, name) for name in own[:_LOOKED_UP])):
            names += search.similar_lessons(store, lesson.title, 5)
        names += own
    found = filter(None, (lessons.get(store, name) for name in reversed(dict.fromkeys(names))))
    in_use = {one.target: one for one in found if one.status in ("active", "promoted")}
    as_rules = {name: Rule(one.id, one.title, "", one.draft) for name, one in in_use.items()}
    for first, second in _similar_pairs(as_rules, check):
        # When both were promoted, it is their rules that may be merged.
        if "active" in (in_use[first].status, in_use[second].status):
            yield {"ids": [first, second], "titles": [in_use[first].title, in_use[second].title]}
    rules = {f"rule:{rule.slug}": rule for rule in store.rulebook.all()}
    for first, second in _similar_pairs(rules, check):
        yield {"ids": [first, second], "titles": [rules[first].title, rules[second].title]}


def _similar_pairs(rules: dict[str, Rule], check: Callable[[], None]) -> Iterator[tuple[str, str]]:
    earlier: SimilarityIndex[str] = SimilarityIndex()
    for name, rule in rules.items():
        check()
        if near := list(dict.fromkeys([*earlier.duplicates(rule), *earlier.find_related_rules(rule)])):
            opposed = earlier.conflicts(rule)
            # The nearest only, so that n alike give n - 1 pairs: as many as it takes to join them.
            yield from [(other, name) for other in near if other not in opposed][:1]
        earlier.add(name, rule)
