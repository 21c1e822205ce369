"""Turns a transcript into the entries that the hook would have made, one chunk at a time."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import re2  # noqa: F401  (once it is loaded, redaction takes its quick way)

from hardwon import clients
from hardwon.clients.transcript import Progress, Skipped
from hardwon.inbox.capture import calls, fixes, messages
from hardwon.model import clock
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
        chunk.entries += [entry for event in events for entry in _entries(event, chunk, roots, phrases)]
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
    chunk.state.pop("labelled through", None)
    chunk.is_last = True
    return chunk


def resumed(state: dict[str, Any]) -> dict[str, Any]:
    """Returns the state to go on from. A file that was read before messages were located is read once more."""
    if state.get("locates"):
        return state
    return {"locates": True, "labelled through": state.get("bookmark", {}).get("offset", 0)}


def _entries(event: HookEvent, chunk: Chunk, roots: list[str], phrases: dict[str, Any] | None) -> list[dict[str, Any]]:
    state = chunk.state
    if event.result:
        state["last"] = event.result.status if event.result.status in ("failed", "rejected") else "acted"
        state["failure"], fix = fixes.follow(state["failure"], event, fixes.error_of(event))
        found = calls.entries(event, _root(event, state, roots), event.result)
        if found:
            found[0]["call"]["at"] = _time(event, state)
        # What was forgotten since the first reading must not come back.
        return found[:1] if event.place < state.get("labelled through", 0) else found + ([fix] if fix else [])
    if not event.text:
        return []
    location = messages.location(event, os.path.abspath(chunk.path), is_read=True)
    location["message"]["at"] = at = _time(event, state)
    if event.kind == "scripted":  # it counts only if the hook saw it, as it does in an app
        location["message"]["if_seen"] = True
        return [location]
    after, state["last"] = state["last"], "acted"
    if event.place < state.get("labelled through", 0):
        return [location]
    if (signal := messages.signal_of(event.text, after, phrases)).label == "none":
        return [location]
    labelled = messages.event_of(event, signal)
    labelled.at = at
    return [location, messages.entry(event, labelled)]


def _time(event: HookEvent, state: dict[str, Any]) -> str:
    """Returns the event's time, moved by a millisecond where a message and a call would otherwise tie."""
    given, kind, last = state.get("time") or (0.0, "", 0.0)
    at = clock.now() if event.at is None else event.at
    if event.at is None or event.at == given:
        at = max(at, last + (0.001 if "prompt" in (kind, event.kind) else 0))
    state["time"] = [event.at, event.kind, at]
    return clock.stamp(at)


def _root(event: HookEvent, state: dict[str, Any], roots: list[str]) -> str:
    """Finds the project root of a transcript's event.

    A transcript from another machine or clone is assumed to start at its project's root.
    """
    ours = [root for root in roots if (event.cwd + os.sep).startswith(root + os.sep)]
    state["root"] = max(ours, key=len, default="") or state["root"] or event.cwd
    return str(state["root"] or roots[0])
