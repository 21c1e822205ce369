"""Turns a transcript into the entries that the hook would have made, one stretch at a time."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import re2  # noqa: F401  (once it is loaded, redaction takes its quick way)

from hardwon import clients
from hardwon.capture import calls, fixes, messages
from hardwon.clients.transcript import Progress, Skipped
from hardwon.model.hook_event import HookEvent

_STRETCH = 1000  # entries


@dataclass
class Chunk:
    """What one call of `read` found, and in `state`, where the next goes on. It touches no database."""

    path: Path
    client: str
    state: dict[str, Any]
    entries: list[dict[str, Any]] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    position: int = 0
    is_last: bool = False


def read(path: Path, client: str, state: dict[str, Any], roots: list[str], phrases: dict[str, Any] | None) -> Chunk:
    stretch = Chunk(path, client, {"bookmark": {}, "last": "start", "root": "", "failure": None} | state)
    reader = clients.transcripts(client)
    for item in reader.read(path, stretch.state["bookmark"], [Path(root) for root in roots]) if reader else ():
        if isinstance(item, HookEvent):
            stretch.entries += _entries(item, stretch.state, roots, phrases)
        elif not isinstance(item, Progress):
            stretch.skipped.append(item)
        elif len(stretch.entries) + len(stretch.skipped) >= _STRETCH and item.bytes_done < path.stat().st_size:
            stretch.position = item.bytes_done
            return stretch
    stretch.is_last = True
    return stretch


def _entries(
    moment: HookEvent, state: dict[str, Any], roots: list[str], phrases: dict[str, Any] | None
) -> list[dict[str, Any]]:
    if moment.result:
        state["last"] = moment.result.status if moment.result.status in ("failed", "rejected") else "acted"
        state["failure"], fix = fixes.follow(state["failure"], moment, fixes.error_of(moment))
        return calls.entries(moment, _root(moment, state, roots), moment.result) + ([fix] if fix else [])
    if not moment.text:
        return []
    signal = messages.signal_of(moment.text, state["last"], phrases)
    state["last"] = "acted"
    return [] if signal.label == "none" else [messages.entry(moment, messages.event_of(moment, signal))]


def _root(moment: HookEvent, state: dict[str, Any], roots: list[str]) -> str:
    """A transcript from another machine or clone is taken to have begun at its project's root."""
    ours = [root for root in roots if (moment.cwd + os.sep).startswith(root + os.sep)]
    state["root"] = max(ours, key=len, default="") or state["root"] or moment.cwd
    return str(state["root"] or roots[0])
