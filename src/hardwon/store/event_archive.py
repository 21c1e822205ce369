"""Moves old events to archive/events-YYYY-MM.jsonl in the private folder, and reads them back.

Lines are appended under the write lock, and the transaction that deletes their rows notes the file's new size. A file
of another size was left by a killed run, edited, or outlived a restored database, and is reconciled before it grows.
"""

import json
import os
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from hardwon.base import files
from hardwon.store import events, marks
from hardwon.store.database import Store

BATCH = 5000
_PAUSE = 0.03  # seconds between batches, in which other writers get their turn
_MARK = "archive sizes"
_MAX_VACUUM_BYTES = 100_000_000  # rewriting more would hold the lock for seconds
# Closing a feature looks for the lessons that were met in it.
_STILL_NEEDED = """type IN ('lesson_seen', 'lesson_applied')
    AND lower(feature) IN (SELECT lower(slug) FROM features WHERE closed_at = '')"""


def count_older(store: Store, before: str) -> Counter[str]:
    """Counts the events older than `before`, grouped by the archive file that they would be moved to."""
    sql = f"SELECT substr(at, 1, 7), count(*) FROM events WHERE at < ? AND NOT ({_STILL_NEEDED}) GROUP BY 1"
    return Counter({_archive_name(month): count for month, count in store.db.execute(sql, (before,))})


def archive_old_events(store: Store, before: str, through: int, held: Sequence[str]) -> Counter[str]:
    """Moves the events older than `before` to the archive files, and returns the count for each file.

    Events of the `held` types are not moved if their id is above `through`.
    """
    sql = f"""SELECT * FROM events WHERE id > ? AND +at < ?
        AND (id <= ? OR +type NOT IN (SELECT value FROM json_each(?))) AND NOT ({_STILL_NEEDED}) ORDER BY id LIMIT ?"""
    moved: Counter[str] = Counter()
    cursor = 0
    while True:
        with store.transaction():
            sizes = _repair_archive_files(store)
            rows = store.db.execute(sql, (cursor, before, through, json.dumps(held), BATCH)).fetchall()
            lines = defaultdict(list)
            for row in rows:
                lines[_archive_name(row["at"])].append(json.dumps(events.from_row(row).as_json()) + "\n")
            for name, texts in lines.items():
                sizes[name] = _append_and_sync(
                    os.path.join(store.workspace.private_folder("archive"), name), "".join(texts)
                )
                moved[name] += len(texts)
            store.db.executemany("DELETE FROM events WHERE id = ?", [(row["id"],) for row in rows])
            marks.put(store, _MARK, sizes)
        if len(rows) < BATCH:
            return moved
        cursor = rows[-1]["id"]
        time.sleep(_PAUSE)


def read(store: Store, month: str) -> Iterator[dict[str, Any]]:
    if os.path.exists(path := os.path.join(folder(store), _archive_name(month))):
        with open(path, "rb") as file:
            yield from filter(None, map(_parse_line, file))


def read_all_newest_first(store: Store) -> Iterator[dict[str, Any]]:
    for name in sorted(files.list_folder(folder(store), ".jsonl"), reverse=True):
        yield from reversed(list(read(store, name.removeprefix("events-").removesuffix(".jsonl"))))


def vacuum_if_mostly_empty(store: Store) -> None:
    """Returns free space to the disk, once most of the database file is empty."""
    pages, free, size = (
        store.db.execute(f"PRAGMA {n}").fetchone()[0] for n in ("page_count", "freelist_count", "page_size")
    )
    if 2 * free > pages and (pages - free) * size < _MAX_VACUUM_BYTES:
        store.db.execute("VACUUM")
    store.checkpoint()


def folder(store: Store) -> str:
    return os.path.join(store.workspace.private, "archive")


def _archive_name(at: str) -> str:
    return f"events-{at[:7]}.jsonl"


def _append_and_sync(path: str, text: str) -> int:
    files.append(path, text)
    with open(path, "ab") as file:
        os.fsync(file.fileno())  # the rows are about to go
        return file.tell()


def _repair_archive_files(store: Store) -> dict[str, int]:
    """Cleans up archive files after a crash, dropping partial lines and duplicate events. Returns each file's size."""
    noted = marks.get(store, _MARK, {})
    paths = {name: os.path.join(folder(store), name) for name in files.list_folder(folder(store), ".jsonl")}
    for name, path in paths.items():
        if os.path.getsize(path) != noted.get(name):
            _repair_file(store, path)
    return {name: os.path.getsize(path) for name, path in paths.items()}


def _repair_file(store: Store, path: str) -> None:
    line = b"\n"
    with open(path, "r+b") as file:
        for line in file:
            if event := _parse_line(line):
                same = [str(event.get(name)) for name in ("id", "at", "type", "target", "problem", "solution")]
                store.db.execute(
                    "DELETE FROM events WHERE (id, at, type, target, problem, solution) = (?, ?, ?, ?, ?, ?)", same
                )
        if not line.endswith(b"\n") and _parse_line(line):
            file.write(b"\n")
        elif not line.endswith(b"\n"):
            file.truncate(file.tell() - len(line))
        file.flush()
        os.fsync(file.fileno())


def _parse_line(line: bytes) -> dict[str, Any] | None:
    try:
        event = json.loads(line)
    except ValueError:
        return None
    return event if isinstance(event, dict) else None
