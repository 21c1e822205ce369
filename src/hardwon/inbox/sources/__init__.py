"""Defines the protocol for sources of items and drafts. `Inbox.read_source` reads each."""

from collections.abc import Iterable
from typing import Protocol

from hardwon.inbox.drafting.draft import Draft
from hardwon.store.items import Item


class Source(Protocol):
    def read(self) -> Iterable[Item | Draft]:
        """Yields items for the inbox, and drafts where the evidence is enough for one.

        If a draft is queued, its items are closed. Otherwise they stay pending.
        """

    def save_read_position(self) -> None:
        """Records how far the source has read, in the transaction that stores what it yielded."""
