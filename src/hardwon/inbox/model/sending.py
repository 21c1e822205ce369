"""`learn --model`: pending items go to a model in batches, and its proven drafts are queued."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from filelock import FileLock, Timeout

from hardwon.db import items
from hardwon.db.database import Store
from hardwon.inbox import proposing
from hardwon.inbox.model.calling import Model
from hardwon.inbox.model.drafter import Drafter
from hardwon.model.errors import BadInput, Locked
from hardwon.model.item import Item
from hardwon.model.strings import plural


@dataclass
class Sent:
    """Each of `drafted` has its `items`, its `proposal` (None if a rule says it already), a `title` and a `note`."""

    items: int = 0
    calls: int = 0
    drafted: list[dict[str, Any]] = field(default_factory=list)


@contextmanager
def unsent(store: Store) -> Iterator[list[Item]]:
    """The pending items that no model has answered for. Another process cannot send them meanwhile."""
    try:
        with FileLock(os.path.join(store.workspace.private_folder("locks"), "model.lock"), timeout=0):
            yield [item for item in items.list_pending(store) if not item.sent]
    except Timeout:
        raise Locked("locked", "another `hardwon learn --model` is running in this project") from None


def send(store: Store, model: Model, batches: list[list[Item]], progress: Callable[[str], None]) -> Sent:
    """What each call gave is stored before the next is made. Raises BadInput if one fails."""
    drafter, sent = Drafter(store, model), Sent()
    try:
        for place, batch in enumerate(batches, 1):
            progress(f"Batch {place} of {len(batches)}: {plural(len(batch), 'item')} ...")
            for proven in drafter.draft(batch, progress):
                with store.transaction():
                    items.mark_sent(store, batch)
                    for one in proven:
                        proposal = proposing.queue(store, one.proof, "model", one.note)
                        facts = {"items": [item.id for item in one.draft.items], "proposal": proposal and proposal.id}
                        sent.drafted.append(facts | {"title": one.proof.draft.rule.title, "note": one.note})
            sent.items += len(batch)
    except BadInput as error:
        kept = f" (kept {plural(len(sent.drafted), 'draft')}; run it again for the rest)" * bool(sent.drafted)
        raise BadInput(error.reason, error.message + kept) from None
    sent.calls = drafter.calls
    return sent
