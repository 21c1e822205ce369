"""What a person typed, as an event. A hook, a transcript and `feedback` make the same one."""

from __future__ import annotations

import os

from hardwon.base import clock
from hardwon.base.errors import BadInput
from hardwon.base.event import Event, message_key
from hardwon.base.hook_event import HookEvent
from hardwon.base.strings import checksum, storable
from hardwon.base.workspace import Workspace
from hardwon.inbox.capture.calls import clipped, copy_key
from hardwon.inbox.detect import Signal, detect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_MESSAGE = 2000  # characters kept
MAX_PHRASES_BYTES = 256 * 1024


def own_phrases(workspace: Workspace) -> dict[str, Any] | None:
    """The user's `feedback-signals.json`, if they have one. Raises BadInput."""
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
    from hardwon.inbox.detect.score import Phrases

    Phrases(phrases)  # a wrong shape is refused here, where the hook can go on without the file
    return phrases


def signal_of(text: str, after: str, phrases: dict[str, Any] | None) -> Signal:
    signal = detect(text, after)
    if phrases is None:
        return signal
    from hardwon.inbox.detect.score import relabel

    return relabel(signal, text, phrases)


def event_of(moment: HookEvent, signal: Signal) -> Event:
    praise = signal.label == "praise"
    event = Event("feedback" if praise else "correction", at=clock.stamp(moment.at), source="person")
    event.problem = clipped(moment.text.strip(), MAX_MESSAGE)
    event.sentiment = "positive" if praise else "negative"
    event.agent, event.conversation = moment.client, storable(moment.conversation)
    event.data = {"label": signal.label, "statement": clipped(signal.statement, 500), "repeated": signal.repeated}
    event.key = message_key(moment.conversation, event.problem)
    return event


def location(moment: HookEvent, transcript: str, is_read: bool) -> dict[str, Any]:
    """Returns the entry that says where a message is, with none of its text. A hook knows no place in the file."""
    found = {"conversation": storable(moment.conversation), "at": clock.stamp(moment.at), "client": moment.client}
    key = copy_key(moment, "") or f"{moment.conversation} {moment.id or moment.at or moment.place}"
    place = {"place": moment.place, "key": f"{key} {text_checksum(moment.text)}"} if is_read else {}
    return {"message": found | place | {"transcript": storable(transcript), "checksum": text_checksum(moment.text)}}


def text_checksum(text: str) -> int:
    return int(checksum(text[:MAX_MESSAGE].split())[:4], 16)


def entry(moment: HookEvent, event: Event) -> dict[str, Any]:
    copy = copy_key(moment, checksum(event.problem))
    return {"event": vars(event), "branch": storable(moment.branch), "copy": copy}
