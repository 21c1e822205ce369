"""Stores what is new in many transcripts. A long history is read by a few processes, while this one writes."""

import multiprocessing
import os
import threading
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from hardwon.capture import messages, transcripts
from hardwon.capture.transcripts import Chunk
from hardwon.db import intake, marks
from hardwon.db.database import Store
from hardwon.model.redaction import redact_all

MAX_SKIPPED = 200  # lines named; the rest are only counted
_WORTH_PROCESSES = 30_000_000  # unread bytes
_PROCESSES = 3
_AHEAD = 12  # stretches being read
_BATCH = 1000  # entries


def catch_up(
    store: Store, sources: list[tuple[Path, str]], counts: dict[str, int], skipped: list[dict[str, object]]
) -> Iterator[int]:
    """Adds to `counts` and `skipped`, and yields the bytes done. `sources` holds each file with its client.

    A stretch's entries and its bookmark are committed together, so a kill loses and doubles nothing.
    """
    sizes = {path: path.stat().st_size for path, _ in sources}
    waiting = deque((path, client, marks.get(store, _mark(path), {})) for path, client in sources)
    done = {path: min(state.get("bookmark", {}).get("offset", 0), sizes[path]) for path, _, state in waiting}
    store.expect_bulk()
    for batch in _batches(store, waiting, sum(sizes.values()) - sum(done.values())):
        kinds = []
        with store.transaction():
            for stretch in batch:
                kinds += [_kind(entry) for entry in stretch.entries if intake.take(store, entry)]
                marks.put(store, _mark(stretch.path), stretch.state)
        for stretch in batch:
            kinds += ["skipped"] * len(stretch.skipped)
            named = stretch.skipped[: max(0, MAX_SKIPPED - len(skipped))]
            skipped += [{"file": str(stretch.path), "line": one.line, "reason": one.reason} for one in named]
            done[stretch.path] = sizes[stretch.path] if stretch.is_last else stretch.position
        for kind in kinds:
            counts[kind] = counts.get(kind, 0) + 1
        yield sum(done.values())


def _batches(store: Store, waiting: deque[tuple[Path, str, dict[str, Any]]], unread: int) -> Iterator[list[Chunk]]:
    """Several stretches to a commit, since each commit rewrites pages all over the indexes."""
    setting = (store.workspace.worktrees(), messages.own_phrases(store.workspace))
    running: deque[Future[Chunk]] = deque()
    batch: list[Chunk] = []
    with _readers(unread) as readers:
        while waiting or running:
            while waiting and len(running) < _AHEAD:
                running.append(readers.submit(transcripts.read, *waiting.popleft(), *setting))
            stretch = running.popleft().result()
            state, stretch.state = stretch.state, redact_all(stretch.state)  # it holds calls that await a result
            if not stretch.is_last:
                running.append(readers.submit(transcripts.read, stretch.path, stretch.client, state, *setting))
            batch.append(stretch)
            if sum(len(one.entries) + len(one.skipped) + 1 for one in batch) >= _BATCH or not (waiting or running):
                yield batch
                batch = []


def _mark(path: Path) -> str:
    return f"transcript {os.path.realpath(path)}"


def _kind(entry: dict[str, dict[str, str]]) -> str:
    return entry["event"]["type"] if "event" in entry else "call" if "call" in entry else "fix"


def _readers(unread: int) -> Executor:
    count = min(_PROCESSES, os.cpu_count() or 1)
    if unread < _WORTH_PROCESSES or count < 2:
        return ThreadPoolExecutor(1)
    return ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _end_with_parent)


def _end_with_parent() -> None:
    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
