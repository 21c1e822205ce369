"""Defines the protocol for sources of items and drafts. Each module here is one, read by `Inbox.read_source`."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Protocol

from hardwon.base.errors import BadInput
from hardwon.inbox.drafting.draft import Draft
from hardwon.store import items, marks
from hardwon.store.database import Store
from hardwon.store.items import Item


class Source(Protocol):
    def read(self) -> Iterable[Item | Draft]:
        """Yields items for the inbox, and drafts where the evidence is enough for one.

        If a draft is queued, its items are closed. Otherwise they stay pending.
        """

    def save_read_position(self) -> None:
        """Records how far the source has read, in the transaction that stores what it yielded."""


class FileSource:
    """A source over `paths`. `names` lists the files that were read, and `skipped` those that could not be."""

    def __init__(self, store: Store, paths: Sequence[Path]) -> None:
        self.store, self.paths = store, paths
        self.names: list[str] = []
        self.skipped: list[tuple[Path, BadInput]] = []
        self.held: dict[tuple[str, str], list[Item]] = {}  # by file and folder, of each file that was read anew
        self.marks: dict[str, object] = {}

    def read_file(self, path: Path) -> list[Item | Draft]:
        """Returns the new items and drafts in a file, and lists all its items in `held`.

        Raises BadInput and OSError.
        """
        raise NotImplementedError

    def read(self) -> Iterator[Item | Draft]:
        for path in self.paths:
            try:
                yield from self.read_file(path)
            except BadInput as error:
                self.skipped.append((path, error))
            except OSError as error:
                self.skipped.append((path, BadInput.in_file("unreadable", path, 0, str(error.strerror))))

    def save_read_position(self) -> None:
        root = self.store.workspace.root
        gone = [
            place
            for place in items.files_with_pending_items(self.store)
            if not file_stat_signature(Path(root, place[0]))
        ]
        for place in [*self.held, *gone]:
            items.delete_items_gone_from_file(self.store, *place, [item.key for item in self.held.get(place, [])])
        for mark, value in self.marks.items():
            marks.put(self.store, mark, value)


def file_stat_signature(path: str | Path) -> list[int] | None:
    try:
        stat = os.stat(path)
    except (OSError, ValueError):
        return None
    return [stat.st_size, stat.st_mtime_ns, stat.st_ino]
