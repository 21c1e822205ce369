"""Converts a person's message to an event. Hooks, transcripts and the `feedback` command all use this."""

from __future__ import annotations

import os

from hardwon.base import clock
from hardwon.base.errors import BadInput
from hardwon.base.event import Event, message_dedup_key
from hardwon.base.hook_event import HookEvent
from hardwon.base.strings import checksum, storable
from hardwon.base.workspace import Workspace
from hardwon.inbox.capture.calls import key_shared_by_forks, redact_and_clip
from hardwon.inbox.detect import MessageClassification, classify_feedback

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_MESSAGE = 2000  # characters kept
MAX_PHRASES_BYTES = 256 * 1024


def custom_phrases(workspace: Workspace) -> dict[str, Any] | None:
    """Returns the user's `feedback-signals.json`, if they have one. Raises BadInput."""
    path = os.path.join(workspace.folder, "feedback-signals.json")
    if not os.path.isfile(path):
        return None
    import json

    try:
        if os.path.getsize(path) > MAX_PHRASES_BYTES:
            raise ValueError(f"larger than {MAX_PHRASES_BYTES // 1024} KB")
        with open(path, encoding="utf-8-sig") as file:
            phrases: dict[str, Any] = json.load(file)
    except (ValueError, RecursionError) as error:
        place = f"{workspace.relative(path)}:{getattr(error, 'lineno', 1)}"
        raise BadInput("bad_config", f"{place}: {getattr(error, 'msg', error)}") from None
    from hardwon.inbox.detect.score import FeedbackPhrases

    FeedbackPhrases(phrases)  # a wrong shape is refused here, where the hook can go on without the file
    return phrases


def classify_message(text: str, after: str, phrases: dict[str, Any] | None) -> MessageClassification:
    signal = classify_feedback(text, after)
    if phrases is None:
        return signal
    from hardwon.inbox.detect.score import label_by_custom_phrases

    return label_by_custom_phrases(signal, text, phrases)


def feedback_event_from_message(hook_event: HookEvent, signal: MessageClassification) -> Event:
    praise = signal.label == "praise"
    event = Event("feedback" if praise else "correction", at=clock.iso_timestamp(hook_event.at), source="person")
    event.problem = redact_and_clip(hook_event.text.strip(), MAX_MESSAGE)
    event.sentiment = "positive" if praise else "negative"
    event.agent, event.conversation = hook_event.client, storable(hook_event.conversation)
    event.data = {
        "label": signal.label,
        "statement": redact_and_clip(signal.statement, 500),
        "repeated": signal.repeated,
    }
    event.key = message_dedup_key(hook_event.conversation, event.problem)
    return event


def message_location_entry(event: HookEvent, transcript: str, is_read: bool) -> dict[str, Any]:
    """Builds the record of where a message can be read again: its conversation and position, but not its text."""
    found = {"conversation": storable(event.conversation), "at": clock.iso_timestamp(event.at), "client": event.client}
    key = key_shared_by_forks(event, "") or f"{event.conversation} {event.id or event.at or event.place}"
    place = {"place": event.place, "key": f"{key} {text_checksum(event.text)}"} if is_read else {}
    return {"message": found | place | {"transcript": storable(transcript), "checksum": text_checksum(event.text)}}


def text_checksum(text: str) -> int:
    return int(checksum(text[:MAX_MESSAGE].split())[:4], 16)


def spool_entry_for_event(hook_event: HookEvent, event: Event) -> dict[str, Any]:
    copy = key_shared_by_forks(hook_event, checksum(event.problem))
    return {"event": vars(event), "branch": storable(hook_event.branch), "copy": copy}
