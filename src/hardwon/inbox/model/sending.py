"""`learn --model`: pending items and the digest go to a model in batches, and its proven drafts are queued."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from filelock import FileLock, Timeout

from hardwon.db import comments, items, messages
from hardwon.db.database import Store
from hardwon.inbox import digest
from hardwon.inbox.model.calling import Model
from hardwon.inbox.model.drafter import Drafter
from hardwon.inbox.model.prompt import Batch, Prompts
from hardwon.inbox.queue import Inbox
from hardwon.model.errors import BadInput, Locked
from hardwon.model.strings import plural


@dataclass
class Sent:
    """Each of `drafted` has its `items`, its `proposal` (None if a rule says it already), a `title` and a `note`."""

    items: int = 0
    messages: int = 0
    calls: int = 0
    drafted: list[dict[str, Any]] = field(default_factory=list)


@contextmanager
def unsent(store: Store) -> Iterator[list[Batch]]:
    """Yields the items and messages that no model has answered for. Another process cannot send them meanwhile."""
    try:
        with FileLock(os.path.join(store.workspace.private_folder("locks"), "model.lock"), timeout=0):
            waiting = [item for item in items.list_pending(store) if not item.sent]
            yield Prompts(store).batches(waiting, [one for one in digest.uncited(store) if not one.sent])
    except Timeout:
        raise Locked("locked", "another `hardwon learn --model` is running in this project") from None


def send(store: Store, model: Model, batches: list[Batch], progress: Callable[[str], None]) -> Sent:
    """Sends batches to a model, and queues its drafts.

    What each call gave is stored before the next is made. Raises BadInput if one fails.
    """
    drafter, sent = Drafter(store, model), Sent()
    try:
        for place, batch in enumerate(batches, 1):
            progress(f"Batch {place} of {len(batches)}: {in_words([batch])} ...")

            def mark_sent(batch: Batch = batch) -> None:
                items.mark_sent(store, batch.items)
                messages.mark_sent(store, _numbers(batch, "message"))
                comments.mark_sent(store, _numbers(batch, "comment"))

            for proven in drafter.draft(batch, progress):
                for one in Inbox(store).submit([one.draft for one in proven], latest=0, beside=mark_sent):
                    draft = one.proof.draft
                    facts = {"items": [item.id for item in draft.items], "proposal": one.proposal and one.proposal.id}
                    sent.drafted.append(facts | {"title": draft.rule.title, "note": draft.note, "status": one.status})
            sent.items, sent.messages = sent.items + len(batch.items), sent.messages + len(batch.messages)
    except BadInput as error:
        kept = f" (kept {plural(len(sent.drafted), 'draft')}; run it again for the rest)" * bool(sent.drafted)
        raise BadInput(error.reason, error.message + kept) from None
    sent.calls = drafter.calls
    return sent


def in_words(batches: list[Batch]) -> str:
    kinds = Counter(one["id"].partition(":")[0] for batch in batches for one in batch.messages)
    parts = [plural(sum(len(batch.items) for batch in batches), "item")]
    parts += [f"{plural(kinds['message'], 'message')} that you typed"] if kinds["message"] else []
    return ", ".join(parts + ([plural(kinds["comment"], "review comment")] if kinds["comment"] else []))


def _numbers(batch: Batch, kind: str) -> list[int]:
    """Returns the ids of the messages, or of the comments, that a batch shows."""
    found = [int(one["id"].partition(":")[2]) for one in batch.messages if one["id"].startswith(kind)]
    return found + [piece[kind] for item in batch.items for piece in item.evidence if kind in piece]
