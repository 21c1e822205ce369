"""Turns a transcript into the entries that the hook would have made, one chunk at a time."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import re2  # noqa: F401  (once it is loaded, redaction takes its quick way)

from hardwon import clients
from hardwon.clients.transcript import Progress, Skipped
from hardwon.inbox.capture import calls, fixes, messages
from hardwon.model.hook_event import HookEvent

_CHUNK = 1000  # entries


@dataclass
class Chunk:
    """What one call of `read` found. `state` says where the next call resumes."""

    path: Path
    client: str
    state: dict[str, Any]
    entries: list[dict[str, Any]] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    position: int = 0
    is_last: bool = False


def read(path: Path, client: str, state: dict[str, Any], roots: list[str], phrases: dict[str, Any] | None) -> Chunk:
    chunk = Chunk(path, client, {"bookmark": {}, "last": "start", "root": "", "failure": None} | state)
    reader = clients.transcripts(client)
    events: list[HookEvent] = []

    def convert() -> None:  # a megabyte at a time, which is quicker than alternating with the reader
        chunk.entries += [entry for event in events for entry in _entries(event, chunk.state, roots, phrases)]
        events.clear()

    for item in reader.read(path, chunk.state["bookmark"], [Path(root) for root in roots]) if reader else ():
        if isinstance(item, HookEvent):
            events.append(item)
        elif isinstance(item, Progress):
            convert()
            if len(chunk.entries) + len(chunk.skipped) >= _CHUNK and item.bytes_done < path.stat().st_size:
                chunk.position = item.bytes_done
                return chunk
        else:
            chunk.skipped.append(item)
    convert()
    chunk.is_last = True
    return chunk


def _entries(
    event: HookEvent, state: dict[str, Any], roots: list[str], phrases: dict[str, Any] | None
) -> list[dict[str, Any]]:
    if event.result:
        state["last"] = event.result.status if event.result.status in ("failed", "rejected") else "acted"
        state["failure"], fix = fixes.follow(state["failure"], event, fixes.error_of(event))
        return calls.entries(event, _root(event, state, roots), event.result) + ([fix] if fix else [])
    if not event.text:
        return []
    signal = messages.signal_of(event.text, state["last"], phrases)
    state["last"] = "acted"
    return [] if signal.label == "none" else [messages.entry(event, messages.event_of(event, signal))]


def _root(event: HookEvent, state: dict[str, Any], roots: list[str]) -> str:
    """A transcript from another machine or clone is assumed to start at its project's root."""
    ours = [root for root in roots if (event.cwd + os.sep).startswith(root + os.sep)]
    state["root"] = max(ours, key=len, default="") or state["root"] or event.cwd
    return str(state["root"] or roots[0])
