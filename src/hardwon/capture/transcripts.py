"""Stores what a transcript shows, just as the hook would have, and remembers how far it got."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hardwon import clients
from hardwon.capture import calls, fixes, messages
from hardwon.clients.transcript import Progress, Skipped
from hardwon.model.moment import Moment
from hardwon.model.redaction import redact_all
from hardwon.store import intake, marks
from hardwon.store.database import Store

MAX_SKIPPED = 200  # lines named; the rest are only counted
_BATCH = 2000  # entries to a transaction


class Reader:
    """Adds to `counts` and `skipped` as it goes."""

    def __init__(self, store: Store, counts: dict[str, int], skipped: list[dict[str, object]]) -> None:
        self.store = store
        self.counts = counts
        self.skipped = skipped
        self.roots = store.workspace.worktrees()
        self.phrases = messages.own_phrases(store.workspace)

    def read(self, path: Path, client: str) -> Iterator[int]:
        """Yields the bytes done. Entries and the bookmark are committed together, so a kill loses nothing."""
        reader = clients.transcripts(client)
        name = f"transcript {os.path.realpath(path)}"
        state = marks.get(self.store, name, {"bookmark": {}, "last": "start", "root": ""})
        entries: list[dict[str, Any]] = []
        for item in reader.read(path, state["bookmark"], [Path(root) for root in self.roots]) if reader else ():
            if isinstance(item, Skipped):
                self._count("skipped")
                if len(self.skipped) < MAX_SKIPPED:
                    self.skipped.append({"file": str(path), "line": item.line, "reason": item.reason})
            elif not isinstance(item, Progress):
                entries += self._entries(item, state)
            else:
                if len(entries) >= _BATCH:
                    self._commit(entries, name, state)
                yield item.bytes_done
        self._commit(entries, name, state)

    def _entries(self, moment: Moment, state: dict[str, Any]) -> list[dict[str, Any]]:
        if moment.result:
            state["last"] = moment.result.status if moment.result.status in ("failed", "rejected") else "acted"
            state["failure"], fix = fixes.follow(state.get("failure"), moment, fixes.error_of(moment))
            return calls.entries(moment, self._root(moment, state), moment.result) + ([fix] if fix else [])
        if not moment.text:
            return []
        signal = messages.signal_of(moment.text, state["last"], self.phrases)
        state["last"] = "acted"
        return [] if signal.label == "none" else [messages.entry(moment, messages.event_of(moment, signal))]

    def _root(self, moment: Moment, state: dict[str, Any]) -> str:
        """A transcript from another machine or clone is taken to have begun at its project's root."""
        cwd = os.path.join(moment.cwd, "")
        ours = max((root for root in self.roots if cwd.startswith(os.path.join(root, ""))), key=len, default="")
        state["root"] = ours or state["root"] or moment.cwd
        return str(state["root"] or self.roots[0])

    def _commit(self, entries: list[dict[str, Any]], name: str, state: dict[str, Any]) -> None:
        with self.store.transaction():
            for entry in entries:
                if intake.take(self.store, entry):
                    self._count(entry["event"]["type"] if "event" in entry else "call" if "call" in entry else "fix")
            marks.put(self.store, name, redact_all(state))  # it holds the calls that still await a result
        entries.clear()

    def _count(self, what: str) -> None:
        self.counts[what] = self.counts.get(what, 0) + 1
