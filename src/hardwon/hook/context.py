"""One call of the hook: what it knows of the conversation, what it will reply, and what it will record."""

from __future__ import annotations

import time

from hardwon import clients
from hardwon.capture import calls
from hardwon.disk.workspace import Workspace
from hardwon.model.event import Event
from hardwon.model.hook_event import HookEvent, Reply
from hardwon.model.rule import Rule
from hardwon.model.strings import printable, storable, tokens
from hardwon.model.tool_call import Result
from hardwon.rules.rulebook import Rulebook
from hardwon.state import memory, spool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_FILE_CLOCK_LAG = 12_000_000  # nanoseconds by which a file's time can trail the real one
_INDEXING_SECONDS = 4.0  # a hook that the client kills for taking too long would guard nothing, and never finish


class HookContext:
    def __init__(self, workspace: Workspace, moment: HookEvent) -> None:
        self.workspace = workspace
        self.moment = moment
        self.client = clients.hooks(moment.client)
        self.book = Rulebook(workspace, _INDEXING_SECONDS)
        self.memory = memory.conversation(workspace, moment.conversation)
        self.reply = Reply()
        self.entries: list[dict[str, Any]] = []
        self.changes: dict[str, Any] = {"id": moment.conversation, "client": moment.client}
        self.agents = tuple(filter(None, (moment.client, self.book.config.agent_handle)))
        moment.branch = moment.branch or workspace.branch
        if self.client.carries_context(moment):
            self.tell(self.recall(self.own("undelivered")) or "")
            self.changes[self.own("undelivered")] = None

    def attempt(self, step: Callable[[HookContext], None]) -> None:
        """A fault in one step costs that step only: a verdict stands even if recording it fails."""
        try:
            step(self)
        except Exception as error:
            from hardwon.state import faults

            faults.log(self.workspace, f"hook {self.moment.client} {self.moment.kind}", error)

    def own(self, key: str) -> str:
        """A key for what only this agent has read: a subagent has a context of its own."""
        return f"{key} {self.moment.subagent}"

    def recall(self, key: str) -> Any:
        return self.changes[key] if key in self.changes else self.memory.get(key)

    def mark_time(self, key: str) -> None:
        """On the file system's clock, which HARDWON_NOW does not move."""
        self.changes[key] = time.time_ns() - _FILE_CLOCK_LAG

    @property
    def context_number(self) -> int:
        """Rises each time the agent's context is dropped."""
        number: int = self.recall(self.own("context")) or 1
        return number

    @property
    def room(self) -> int:
        """Bytes that the reply can still take."""
        return self.client.CONTEXT_BYTES - len((self.reply.context + self.reply.reason).encode(errors="replace")) - 2

    def tell(self, text: str) -> None:
        """Adds text for the model, if it fits whole."""
        if text and len(text.encode(errors="replace")) <= self.room:
            self.reply.context = f"{self.reply.context}\n\n{text}".strip()

    def was_shown(self, slug: str) -> bool:
        shown = self.recall(self.own(f"shown {slug}"))
        return shown is not None and shown == self.context_number

    def note_shown(self, rule: Rule, via: str, again: bool = False) -> None:
        if again or not self.was_shown(rule.slug):
            self.changes[self.own(f"shown {rule.slug}")] = self.context_number
            self.record("rule_loaded", rule, tokens=tokens(rule.text), data={"via": via})

    def show(self, scores: dict[str, float], via: str) -> None:
        """Shows the best of these rules that the agent has not yet seen, within the budget."""
        if not (scores := {slug: score for slug, score in scores.items() if not self.was_shown(slug)}):
            return
        from hardwon.recall.choosing import choose

        choice = choose(self.book, scores, self.book.config.budget, self.agents, max(self.room, 1))
        self.tell(choice.text)
        for rule in choice.rules:
            self.note_shown(rule, via)
        self.changes |= dict.fromkeys((self.own(f"left out {slug}") for slug in choice.left_out), self.context_number)

    def record(self, kind: str, rule: Rule, **details: Any) -> None:
        event = Event(kind, target=f"rule:{rule.slug}", category=rule.category, source="hook", **details)
        event.agent, event.conversation = self.moment.client, storable(self.moment.conversation)
        self.entries.append({"event": vars(event), "branch": storable(self.moment.branch)})

    def record_call(self, result: Result | None, created: list[str] | None = None) -> None:
        """Before a call, with no result unless it is denied, and again after it."""
        action = self.moment.action
        key = f"runs {calls.identity(action)}" if action and not action.id else ""
        self.entries += calls.entries(self.moment, self.workspace.root, result, created, self.recall(key) or 0)
        if key and result:
            self.changes[key] = (self.recall(key) or 0) + 1

    def flush(self) -> None:
        if self.entries:
            entries, self.entries = self.entries, []
            spool.leave(self.workspace.private_folder("spool"), entries)

    def finish(self) -> Reply:
        reply = self.reply
        if reply.context and not self.client.carries_context(self.moment):
            waiting = self.recall(self.own("undelivered")) or ""
            kept = f"{waiting}\n\n{reply.context}".strip()
            fits = len(kept.encode(errors="replace")) < self.client.CONTEXT_BYTES // 2
            self.changes[self.own("undelivered")], reply.context = kept if fits else reply.context, ""
        self.memory.put(self.changes)
        self.attempt(HookContext.flush)
        return Reply(reply.decision, *map(printable, (reply.reason, reply.context, reply.notice)))
