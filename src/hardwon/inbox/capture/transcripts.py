"""Imports the new part of each transcript into the database, as the hook would have recorded it.

For a long history, several processes read while one writes.
"""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import re2  # noqa: F401  (once it is loaded, redaction takes its quick way)

from hardwon import clients
from hardwon.base import clock
from hardwon.base.hook_event import HookEvent
from hardwon.clients.transcript import ReadProgress, SkippedLine
from hardwon.guard.secrets import redact_json
from hardwon.inbox.capture import fixes, messages, private_files
from hardwon.inbox.capture.calls import spool_entries_for_call
from hardwon.store import calls, intake, marks
from hardwon.store.database import Store
from hardwon.store.messages import bump_turn_grouping_version

MAX_SKIPPED = 200  # lines named; the rest are only counted
_WORTH_PROCESSES = 30_000_000  # unread bytes
_PROCESSES = 3
_AHEAD = 12  # chunks being read
_BATCH = 1000  # entries
_CHUNK = 1000  # entries


def import_new_transcript_entries(
    store: Store,
    sources: list[tuple[Path, str]],
    counts: dict[str, int],
    skipped: list[dict[str, object]],
    progress: Callable[[int, int], None] | None = None,
) -> int:
    """Imports what is new in the transcripts, updating `counts` and `skipped`. Returns the number of files read.

    Each chunk is committed together with its read position, so a crash neither loses nor duplicates records.
    """
    mark_of = _read_position_keys([path for path, _ in sources])
    marked = {mark_of[path]: (path, client) for path, client in sources}
    waiting: deque[tuple[Path, str, dict[str, Any]]] = deque()
    versions, done = {}, {}
    for mark, (path, client) in marked.items():
        state, stat = resume_state(marks.get(store, mark, {})), path.stat()
        version = [stat.st_size, stat.st_mtime_ns]
        # A database can change in its log alone.
        if state.pop("read whole", None) != version or path.suffix not in (".jsonl", ".zst"):
            waiting.append((path, client, state))
            versions[path], done[path] = version, min(state.get("bookmark", {}).get("offset", 0), stat.st_size)
    total = sum(size for size, _ in versions.values())
    store.prepare_for_bulk_writes()
    if progress:
        progress(sum(done.values()), total)
    for batch in _batch_chunks(store, waiting, total - sum(done.values())) if waiting else ():
        entries = [entry for chunk in batch for entry in chunk.entries]
        with store.transaction():
            kinds = _store_entries(store, entries)
            for chunk in batch:
                is_whole = chunk.is_last and all(one.line for one in chunk.skipped)  # line 0: it cannot be read
                marks.put(store, mark_of[chunk.path], chunk.state | {"read whole": is_whole and versions[chunk.path]})
        for chunk in batch:
            kinds += ["skipped"] * len(chunk.skipped)
            named = chunk.skipped[: max(0, MAX_SKIPPED - len(skipped))]
            skipped += [{"file": str(chunk.path), "line": one.line, "reason": one.reason} for one in named]
            done[chunk.path] = versions[chunk.path][0] if chunk.is_last else chunk.position
        for kind in kinds:
            counts[kind] = counts.get(kind, 0) + 1
        if progress:
            progress(sum(done.values()), total)
    return len(marked)


@dataclass
class TranscriptChunk:
    """The records read from one part of a transcript. `state` says where to resume reading."""

    path: Path
    client: str
    state: dict[str, Any]
    entries: list[dict[str, Any]] = field(default_factory=list)
    skipped: list[SkippedLine] = field(default_factory=list)
    position: int = 0
    is_last: bool = False


def _batch_chunks(
    store: Store, waiting: deque[tuple[Path, str, dict[str, Any]]], unread: int
) -> Iterator[list[TranscriptChunk]]:
    """Groups transcript chunks into batches, since one commit for each chunk would be slow."""
    setting = (store.workspace.worktrees(), messages.custom_phrases(store.workspace))
    running: deque[Future[TranscriptChunk]] = deque()
    batch: list[TranscriptChunk] = []
    with _reader_pool(unread) as readers:
        while waiting or running:
            while waiting and len(running) < _AHEAD:
                running.append(readers.submit(read_next_chunk, *waiting.popleft(), *setting))
            chunk = running.popleft().result()
            state, chunk.state = chunk.state, redact_json(chunk.state)  # it holds calls that await a result
            if not chunk.is_last:
                running.append(readers.submit(read_next_chunk, chunk.path, chunk.client, state, *setting))
            batch.append(chunk)
            if sum(len(one.entries) + len(one.skipped) + 1 for one in batch) >= _BATCH or not (waiting or running):
                yield batch
                batch = []


def _read_position_keys(paths: list[Path]) -> dict[Path, str]:
    """Maps each transcript's path to the database key under which its read position is saved.

    Real paths are resolved once for each folder, since there are many files.
    """
    real_folder = cache(os.path.realpath)
    real = (
        os.path.realpath(path) if path.is_symlink() else os.path.join(real_folder(path.parent), path.name)
        for path in paths
    )
    return {path: f"transcript {name}" for path, name in zip(paths, real, strict=True)}


def _store_entries(store: Store, entries: list[dict[str, Any]]) -> list[str]:
    """Stores the entries, and returns the kind of each new call, event and fix."""
    private_files.remove_private_file_text(entries, store.workspace.root)
    made = [entry for entry in entries if "call" in entry]
    kinds = ["call"] * calls.add(store, made)
    located = [intake.store_entry(store, entry) for entry in entries if "message" in entry]
    if any(located) and len(kinds) < len(made):
        bump_turn_grouping_version(store)
    rest = (entry for entry in entries if entry.keys() & {"event", "fix"})
    return kinds + [one["event"]["type"] if "event" in one else "fix" for one in rest if intake.store_entry(store, one)]


def _reader_pool(unread: int) -> Executor:
    count = min(_PROCESSES, os.cpu_count() or 1)
    if unread < _WORTH_PROCESSES or count < 2:
        return ThreadPoolExecutor(1)
    return ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _init_reader_process, gc.get_threshold())


def _init_reader_process(*thresholds: int) -> None:
    """Sets up a worker process that reads transcripts: it copies its parent's GC settings, and exits with it."""
    gc.set_threshold(*thresholds)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()


def read_next_chunk(
    path: Path, client: str, state: dict[str, Any], roots: list[str], phrases: dict[str, Any] | None
) -> TranscriptChunk:
    chunk = TranscriptChunk(path, client, {"bookmark": {}, "last": "start", "root": "", "failure": None} | state)
    reader = clients.transcripts_module(client)
    events: list[HookEvent] = []

    def convert_events() -> None:  # a megabyte at a time, which is quicker than alternating with the reader
        chunk.entries += [entry for event in events for entry in _spool_entries_for_event(event, chunk, roots, phrases)]
        events.clear()

    for item in reader.read_events(path, chunk.state["bookmark"], [Path(root) for root in roots]) if reader else ():
        if isinstance(item, HookEvent):
            events.append(item)
        elif isinstance(item, ReadProgress):
            convert_events()
            if len(chunk.entries) + len(chunk.skipped) >= _CHUNK and item.bytes_done < path.stat().st_size:
                chunk.position = item.bytes_done
                return chunk
        else:
            chunk.skipped.append(item)
    convert_events()
    chunk.state.pop("labelled through", None)
    chunk.is_last = True
    return chunk


def resume_state(state: dict[str, Any]) -> dict[str, Any]:
    """Returns the state from which to resume reading a transcript.

    A state that lacks the messages' positions, as 0.2.0 saved it, starts again from the beginning.
    """
    if state.get("locates"):
        return state
    return {"locates": True, "labelled through": state.get("bookmark", {}).get("offset", 0)}


def _spool_entries_for_event(
    event: HookEvent, chunk: TranscriptChunk, roots: list[str], phrases: dict[str, Any] | None
) -> list[dict[str, Any]]:
    state = chunk.state
    if event.result:
        state["last"] = event.result.status if event.result.status in ("failed", "rejected") else "acted"
        state["failure"], fix = fixes.update_unfixed_failure(state["failure"], event, fixes.error_signature(event))
        found = spool_entries_for_call(event, _project_root(event, state, roots), event.result)
        if found:
            found[0]["call"]["at"] = _strictly_ordered_time(event, state)
        # What was forgotten since the first reading must not come back.
        return found[:1] if event.place < state.get("labelled through", 0) else found + ([fix] if fix else [])
    if not event.text:
        return []
    location = messages.message_location_entry(event, os.path.abspath(chunk.path), is_read=True)
    location["message"]["at"] = at = _strictly_ordered_time(event, state)
    if event.kind == "scripted":  # it counts only if the hook saw it, as it does in an app
        location["message"]["if_seen"] = True
        return [location]
    after, state["last"] = state["last"], "acted"
    if event.place < state.get("labelled through", 0):
        return [location]
    if (signal := messages.classify_message(event.text, after, phrases)).label == "none":
        return [location]
    labelled = messages.feedback_event_from_message(event, signal)
    labelled.at = at
    return [location, messages.spool_entry_for_event(event, labelled)]


def _strictly_ordered_time(event: HookEvent, state: dict[str, Any]) -> str:
    """Returns the event's time, moved by a millisecond where a message and a call would otherwise tie."""
    given, kind, last = state.get("time") or (0.0, "", 0.0)
    at = clock.now() if event.at is None else event.at
    if event.at is None or event.at == given:
        at = max(at, last + (0.001 if "prompt" in (kind, event.kind) else 0))
    state["time"] = [event.at, event.kind, at]
    return clock.iso_timestamp(at)


def _project_root(event: HookEvent, state: dict[str, Any], roots: list[str]) -> str:
    """Finds the project root of a transcript's event.

    A transcript from another machine or clone is assumed to start at its project's root.
    """
    ours = [root for root in roots if (event.cwd + os.sep).startswith(root + os.sep)]
    state["root"] = max(ours, key=len, default="") or state["root"] or event.cwd
    return str(state["root"] or roots[0])
