"""Where items come from. Each file here is one source, and `queue.Inbox.take` is the only way in."""

from collections.abc import Iterable
from typing import Protocol

from hardwon.inbox.drafting.draft import Draft
from hardwon.model.item import Item


class Source(Protocol):
    def read(self) -> Iterable[Item | Draft]:
        """Yields the items that are to wait, and a draft wherever the evidence is one already.

        A draft's own items are settled if it is queued, and wait if it is not.
        """

    def finish(self) -> None:
        """Notes how far it has read, in the transaction that stores what it yielded."""
