"""Finds what the person asked for or reported in three or more conversations."""

from collections import Counter
from collections.abc import Iterator

from hardwon.base import git
from hardwon.base.strings import checksum
from hardwon.inbox.drafting.draft import Draft
from hardwon.inbox.repeats import grouping, history, steps, themes
from hardwon.inbox.repeats.grouping import VectorSpace, count_conversations
from hardwon.inbox.repeats.history import Message
from hardwon.inbox.repeats.themes import Theme
from hardwon.store import items, proposals
from hardwon.store.database import Store
from hardwon.store.items import MAX_EVIDENCE, MAX_WAITING, Evidence, Item

_WORTH_A_REMINDER = 0.05  # of all conversations
_STEPS_SHOWN = 5


class RequestSource:
    """Groups messages into repeated requests. A message like an existing proposal's evidence is added to that."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._repeats: list[tuple[int, str, str]] = []
        self._gone: list[Item] = []
        self._grouped: set[tuple[str, str]] = set()

    def read(self) -> Iterator[Item | Draft]:
        messages, known = history.read_messages(self._store), items.of_kind(self._store, "request")
        follow_ups = [one for one in grouping.without_templated_messages(messages) if not one.is_first]
        space, by_id = VectorSpace(follow_ups), {one.id: one for one in messages}
        free, total = set(follow_ups), count_conversations(messages)
        for proposal in (one for one in proposals.list_all(self._store) if one.status != "latent"):
            alike = _similar_messages(space, proposal.evidence, by_id)
            self._repeats += [(proposal.id, one.conversation, one.at) for one in alike]
            free.difference_update(alike)
        for item in (one for one in known if one.status != "pending"):
            free.difference_update(_similar_messages(space, item.evidence, by_id))
        self._gone = [one for one in known if one.status == "pending"]
        for theme in themes.find_themes(space, free)[:MAX_WAITING]:
            counted = {one.key: one.conversations for one in self._gone}
            yield (item := self._theme_as_item(theme))
            is_common = item.conversations >= _WORTH_A_REMINDER * total
            if (
                is_common
                and counted.get(item.key) != item.conversations
                and not self._edits_removed_file(theme.step)
                and (rule := themes.draft_reminder(theme, follow_ups))
            ):
                yield Draft(rule, items=[item], origin="request", key=f"request {checksum(theme.step)}")

    def save_read_position(self) -> None:
        items.delete(self._store, self._gone)
        proposals.add_repeats(self._store, self._repeats)
        for item in items.of_kind(self._store, "correction"):
            status = "grouped" if (item.conversation, item.text) in self._grouped else "pending"
            if item.status in ("pending", "grouped") and item.status != status:
                items.set_status(self._store, item, status)

    def _edits_removed_file(self, step: str) -> bool:
        """Returns whether a step edits one file that git once had, and that the project no longer has."""
        name, root = step.removeprefix(steps.EDIT), self._store.workspace.root
        if name == step or "*" in name:
            return False
        spec = f":(glob)**/{name.lstrip('/')}"
        is_there = git.run_and_list_names(root, "ls-files", "-z", "--cached", "--others", "--", spec)
        return not is_there and bool(git.output(root, "log", "-1", "--all", "--format=%h", "--", spec))

    def _theme_as_item(self, theme: Theme) -> Item:
        """Converts a theme to an inbox item. It reuses the id of the pending item that shares most of its messages."""
        ids = {one.id for one in theme.messages}
        shared = [sum(piece.get("message") in ids for piece in one.evidence) for one in self._gone]
        item = Item("request", "", f"request {theme.messages[0].id} {theme.messages[-1].id} {theme.typical.id}")
        if any(shared):
            item = self._gone.pop(shared.index(max(shared)))
        item.text, item.at = theme.typical.as_evidence["text"], theme.messages[-1].at
        item.evidence = [one.as_evidence for one in _pick_evidence(theme.messages)]
        item.conversations = count_conversations(theme.messages)
        before, then = (
            _describe_common_steps([getattr(one, side) for one in theme.messages]) for side in ("before", "then")
        )
        item.context = f"before it, the agent {before}\nafter it, the agent {then}"
        self._grouped.update((piece["conversation"], piece["text"]) for piece in item.evidence)
        return item


def _similar_messages(space: VectorSpace, evidence: list[Evidence], by_id: dict[int, Message]) -> list[Message]:
    said = [piece for piece in evidence if piece.get("conversation") and "error" not in piece]
    cited = [
        by_id.get(piece.get("message", 0)) or Message(0, piece["conversation"], piece["at"], piece["text"])
        for piece in said
    ]
    return [*(one for one in cited if one.id), *space.similar_to(cited)] if cited else []


def _pick_evidence(messages: list[Message]) -> list[Message]:
    """Picks the messages to cite as evidence, preferring recent ones from different conversations."""
    seen: Counter[str] = Counter()
    turns = {}
    for one in reversed(messages):
        turns[one] = seen[one.conversation]
        seen[one.conversation] += 1
    kept = set(sorted(turns, key=turns.__getitem__)[:MAX_EVIDENCE])
    return [one for one in messages if one in kept]


def _describe_common_steps(turns: list[list[str]]) -> str:
    counts = Counter(step for turn in turns for step in turn)
    return steps.describe_steps([step for step, _ in counts.most_common(_STEPS_SHOWN)]) or "changed and ran nothing"
