"""Reads the messages that a person typed from the clients' transcripts, on demand."""

import json
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from hardwon import clients
from hardwon.inbox.capture.calls import redact_and_clip
from hardwon.inbox.capture.messages import MAX_MESSAGE, text_checksum
from hardwon.inbox.repeats import steps
from hardwon.store import calls, items, marks, messages, proposals
from hardwon.store.database import Store
from hardwon.store.items import Evidence
from hardwon.store.messages import MessageLocation

MAX_MESSAGES = 25_000  # the latest are looked at
_MARK = "steps through"


@dataclass(eq=False)
class Message:
    """A message that the person typed.

    `text` is not yet redacted. `before` holds the agent's steps in the previous turn, and `then` its steps in response.
    """

    id: int
    conversation: str
    at: str
    text: str
    sent: bool = False
    is_first: bool = False
    before: list[str] = field(default_factory=list)
    then: list[str] = field(default_factory=list)

    @property
    def as_evidence(self) -> Evidence:
        """Returns the message as a piece of evidence, redacted."""
        text = redact_and_clip(self.text, MAX_MESSAGE)
        return {"text": text, "at": self.at, "conversation": self.conversation, "message": self.id}


def read_messages(store: Store, ids: list[int] | None = None) -> list[Message]:
    """Reads the latest messages, or those with the given ids, from the transcripts, oldest first.

    A message is left out if the person had it forgotten, or if its transcript is gone or changed and it is not stored
    as evidence.
    """
    located = messages.latest(store, MAX_MESSAGES) if ids is None else messages.get_many(store, ids)
    texts = dict(_read_texts(located))
    if len(texts) < len(located):
        texts = _stored_quotes(store) | texts
    is_forgotten, turns = messages.make_forgotten_filter(store), _steps_by_message(store, located, is_all=ids is None)
    found = [
        Message(one.id, one.conversation, one.at, texts[one.id], bool(one.sent), *json.loads(turns[one.id]))
        for one in located
        if one.id in texts
    ]
    return [one for one in found if not is_forgotten(one.as_evidence)] if is_forgotten else found


def _read_texts(located: list[MessageLocation]) -> Iterator[tuple[int, str]]:
    by_file: defaultdict[tuple[str, str], dict[tuple[int, int], int]] = defaultdict(dict)
    for one in located:
        by_file[one.client, one.transcript][one.place, one.checksum] = one.id
    readers = {client: clients.transcripts_module(client) for client in {client for client, _ in by_file}}
    for (client, path), wanted in by_file.items():
        reader = readers[client]
        for event in reader.read_events_at(Path(path), {place for place, _ in wanted}) if reader else ():
            if event.text and (number := wanted.get((event.place, text_checksum(event.text)))):
                yield number, event.text[: 2 * MAX_MESSAGE]


def _stored_quotes(store: Store) -> dict[int, str]:
    evidence = [one.evidence for one in items.of_kind(store, "request")] + [
        one.evidence for one in proposals.list_all(store)
    ]
    return {piece["message"]: piece["text"] for pieces in evidence for piece in pieces if "message" in piece}


def _steps_by_message(store: Store, located: list[MessageLocation], is_all: bool) -> dict[int, str]:
    """Returns the agent's steps after each message, as JSON. They are cached until the conversation grows."""
    last = calls.last_id(store)
    due = {name for name, _ in calls.conversations_since_call(store, marks.get(store, _MARK, 0) + 1)}
    due = {one.conversation for one in located if one.steps is None or one.conversation in due}
    found = {number: turn for name in due for number, turn in _calls_by_turn(store, name)}
    if store.writable and is_all and found:
        with store.transaction():
            messages.store_agent_steps(store, found)
            marks.put(store, _MARK, last)
    return {one.id: found.get(one.id) or one.steps or "" for one in located}


def _calls_by_turn(store: Store, conversation: str) -> Iterator[tuple[int, str]]:
    starts = messages.turn_starts(store, conversation)
    acts: list[list[tuple[str, str, str]]] = [[] for _ in range(len(starts) + 1)]
    for at, number, command, paths, tool in calls.call_summaries(store, conversation):
        acts[bisect_left(starts, (at, number))].append((command, paths, tool))
    done = list(map(steps.turn_steps, acts))
    for place, (_, _, number) in enumerate(starts):
        yield number, json.dumps([not place and not acts[0], done[place], done[place + 1]])
