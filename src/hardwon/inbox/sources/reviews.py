"""Finds what reviewers asked for in three or more pull requests."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from statistics import mean

from hardwon.base.strings import one_line
from hardwon.base.text.terms import search_terms
from hardwon.inbox import decisions
from hardwon.inbox.repeats.grouping import CONVERSATIONS, Members, VectorSpace, count_conversations, score_cluster
from hardwon.inbox.repeats.history import Message
from hardwon.store import comments, items, proposals
from hardwon.store.comments import Comment
from hardwon.store.database import Store
from hardwon.store.items import MAX_EVIDENCE, MAX_WAITING, Item

_SAME, _ALIKE = 0.85, 0.55  # cosines to a group's centre: of a member that shares one term, and on average
_MAIN = 0.25  # a feature's weight in a centre
_PARTICULAR = 0.25  # the group's share of the comments that have a term
_MAX_TERMS, _MAX_REPLACED, _SHOWN = 25, 3, 3
_NOT_SAID = re.compile(r"(?ms)^```.*?^```|^>[^\n]*|\S*://\S+|@someone|\b[0-9a-f]{7,40}\b")
_IDENTIFIER = re.compile(r"\b\w+_\w+")  # which counts whole, since a project's names share their parts
_NAME = re.compile(r"[A-Za-z_]\w+")
# How a remark is softened or points to another, which says nothing of what is wanted.
_MANNERS = frozenset(
    search_terms("""nit nitpick minor optional suggestion suggest maybe perhaps probably think please thanks same
    ditto here above below also too likewise similar elsewhere done fixed ok good nice great lgtm commit pr line code
    change style coding sense make sure""")
)


class ReviewSource:
    """Groups similar review comments into items, skipping topics that were already proposed or decided."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._gone: list[Item] = []

    def read(self) -> Iterator[Item]:
        store, known = self._store, items.of_kind(self._store, "review")
        by_message = {Message(one.id, one.pull_request_url, one.at, one.text): one for one in comments.latest(store)}
        space = VectorSpace(list(by_message), lambda message: _comment_terms(by_message[message]))
        cited = [one.evidence for one in proposals.list_all(store)]
        cited += [one.evidence for one in known if one.status != "pending"]
        by_url, decided = (
            {one.url: message for message, one in by_message.items()},
            decisions.read_decision_ids(store.workspace),
        )
        settled = {by_url[piece["url"]] for evidence in cited for piece in evidence if piece.get("url") in by_url}
        settled |= {message for url, message in by_url.items() if decided and decisions.decision_id(url) in decided}
        self._gone = [one for one in known if one.status == "pending"]
        # A new comment on a settled matter joins its group, which is then known by its other members.
        groups = (_members_with_same_meaning(space, members) for members in space.cluster_messages(set(by_message)))
        fresh = [one for one in groups if one and len(settled.intersection(one)) < min(CONVERSATIONS, len(one) / 2)]
        for members in sorted(fresh, key=score_cluster, reverse=True)[:MAX_WAITING]:
            typical = max(members, key=lambda one: (20 <= len(one.text) <= 300, members[one]))
            yield self._group_as_item(
                by_message[typical], sorted((by_message[one] for one in members), key=lambda one: one.at)
            )

    def save_read_position(self) -> None:
        items.delete(self._store, self._gone)

    def _group_as_item(self, typical: Comment, group: list[Comment]) -> Item:
        """Converts a group to an inbox item. It reuses the id of the pending item that shares most of its comments."""
        urls = {one.url for one in group}
        shared = [sum(piece["url"] in urls for piece in one.evidence) for one in self._gone]
        item = Item("review", "", f"review {typical.id} {group[-1].id}")
        if any(shared):
            item = self._gone.pop(shared.index(max(shared)))
        item.text, item.at = typical.as_evidence["text"], group[-1].at
        item.evidence = [one.as_evidence for one in group[-MAX_EVIDENCE:]]
        item.conversations = len({one.pull_request_url for one in group})
        shown = list(dict.fromkeys([typical, *sorted(group, key=lambda one: one.suggestion is not None)[::-1]]))
        item.context = "\n".join(line for one in shown[:_SHOWN] for line in self._comment_context(one))
        return item

    def _comment_context(self, comment: Comment) -> list[str]:
        lines = [f"on {comment.path}: {one_line(comment.lines, 200)}"]
        if comment.suggestion is not None:
            lines.append(f"  suggested: {one_line(comment.suggestion, 200) or '(to remove it)'}")
        return lines + [f"  reply: {one_line(text, 120)}" for text in comments.replies(self._store, comment)[:1]]


def _comment_terms(comment: Comment) -> list[str]:
    """Returns a comment's terms, and the names that its suggestion replaces if they are few."""
    text = _NOT_SAID.sub(" ", comment.text)[:600]
    said = [
        *_IDENTIFIER.findall(text),
        *(term for term in search_terms(_IDENTIFIER.sub(" ", text)) if not term.isdigit()),
    ]
    found = list(dict.fromkeys(term for term in said if term not in _MANNERS))[:_MAX_TERMS]
    if comment.suggestion is None:
        return found
    old, new = (Counter(_NAME.findall(text)) for text in (comment.lines, comment.suggestion))
    replaced = [*(f"-{name}" for name in old - new), *(f"+{name}" for name in new - old)]
    return found + (replaced if len(replaced) <= _MAX_REPLACED else [])


def _members_with_same_meaning(space: VectorSpace, members: Members) -> Members:
    """Keeps the comments in a group that really ask for the same thing, judged by the main terms that they share."""
    main = {name for name, weight in space.centre(members).items() if weight > _MAIN}
    shared = {one: main.intersection(space.vectors[one]) for one in members}
    pairs = Counter(pair for one in members for pair in combinations(sorted(shared[one]), 2))
    common = {pair for pair, count in pairs.items() if count >= CONVERSATIONS}
    particular = {name for name in main if len(members) >= _PARTICULAR * space.counts[name]}
    close = {
        one: cosine
        for one, cosine in members.items()
        if not common.isdisjoint(combinations(sorted(shared[one]), 2)) or (shared[one] & particular and cosine >= _SAME)
    }
    # The more comments there are, the more alike some are by chance.
    least = min(_SAME, max(_ALIKE, 0.27 + 0.14 * math.log10(len(space.vectors))))
    return close if count_conversations(close) >= CONVERSATIONS and mean(close.values()) >= least else {}
