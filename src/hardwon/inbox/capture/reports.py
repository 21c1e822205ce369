"""Records the events and feedback that a person or an agent reports, one at a time or as JSON Lines."""

import json
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count, islice
from typing import IO, Any

from hardwon.base import clock, dates, files
from hardwon.base.errors import CorruptData
from hardwon.base.event import RECORDED, Event
from hardwon.base.hook_event import HookEvent
from hardwon.guard.secrets import redact, redact_json
from hardwon.inbox.capture import messages
from hardwon.inbox.detect import MessageClassification
from hardwon.inbox.detect.score import FeedbackScore, load_builtin_and_custom_phrases, score_feedback
from hardwon.store import events, features
from hardwon.store.database import Store

MAX_LINE_BYTES = 256 * 1024
MAX_TEXT = 8000  # characters of a problem or a solution
MAX_TAGS = 50
MAX_SKIPPED = 1000  # lines named; the rest are only counted
_REMEMBERED = 100_000  # lines
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_TIMES = ("ts", "timestamp", "at", "time", "date")
_OWN = ("type", "category", "tags", "problem", "solution", "sentiment", "source", "feature", "agent", *_TIMES)


@dataclass
class RecordingSummary:
    recorded: int = 0
    duplicates: int = 0
    skipped: list[dict[str, Any]] = field(default_factory=list)
    skipped_count: int = 0
    set_aside: str | None = None


def event_from_report(report: Mapping[str, Any]) -> Event:
    """Builds an event from a reported JSON object. Raises ValueError.

    Keys may be in any letter case. Unknown keys are kept in `data`.
    """
    given = {str(key).strip().lower(): value for key, value in report.items() if value not in (None, "", [])}
    kind = re.sub(r"[\s-]+", "_", _normalise_keyword(_text_field(given, "type")))
    if kind not in RECORDED:
        raise ValueError(f"the type is {repr(kind) if kind else 'missing'}, but must be one of {', '.join(RECORDED)}")
    event = Event(kind, problem=_text_field(given, "problem"), solution=_text_field(given, "solution"))
    if not event.problem and not event.solution:
        raise ValueError("it has neither a problem nor a solution")
    if when := next((given[name] for name in _TIMES if name in given), None):
        event.at = clock.iso_timestamp(dates.parse(when))
    event.category, event.sentiment = (
        _normalise_keyword(_text_field(given, "category")),
        _normalise_keyword(_text_field(given, "sentiment")),
    )
    event.source, event.feature = _text_field(given, "source") or "record", _text_field(given, "feature")
    event.agent = _text_field(given, "agent")
    tags = given.get("tags", [])
    tags = [
        _normalise_keyword(str(tag or "")) for tag in (tags if isinstance(tags, list) else re.split("[,;]", str(tags)))
    ]
    event.tags = list(dict.fromkeys(filter(None, tags)))[:MAX_TAGS]
    event.data = {key: value for key, value in given.items() if key not in _OWN}
    if kind == "feedback" and not event.sentiment:
        with suppress(ValueError):  # a score that is no number is still kept, in `data`
            score = float(str(given.get("signal_score")).replace("−", "-").replace(",", "."))
            event.sentiment = "positive" if score > 0 else "negative" if score < 0 else ""
    if when:  # with its own time it is the same event, however often it is sent
        event.key = json.dumps([event.at, kind, redact(event.problem), redact(event.solution), event.category])
    return event


def record_event(store: Store, event: Event, branch: str) -> int | None:
    event.feature = event.feature or features.feature_at(store, event.at, branch)
    return events.add(store, event)


def record_events_from_jsonl(store: Store, stream: IO[bytes], name: str) -> RecordingSummary:
    """Records one event for each line of a JSON Lines stream.

    An invalid line is reported and saved in the private folder, and reading continues.
    """
    done, lines, branch = RecordingSummary(), json_lines(stream), store.workspace.branch
    met: Counter[int] = Counter()
    while batch := list(islice(lines, 2000)):  # read first: a slow pipe must not hold the lock
        with store.transaction():
            for number, raw, report in batch:
                try:
                    if isinstance(report, ValueError):
                        raise report
                    new = (
                        record_event(store, _make_duplicate_key_unique(event_from_report(report), met), branch)
                        is not None
                    )
                except (ValueError, RecursionError) as error:
                    _save_skipped_line(store, done, {"file": name, "line": number, "reason": redact(str(error))}, raw)
                else:
                    done.recorded, done.duplicates = done.recorded + new, done.duplicates + (not new)
    store.checkpoint()
    if done.skipped and not (done.recorded or done.duplicates):
        first = done.skipped[0]
        raise CorruptData("bad_lines", f"{name}:{first['line']}: {first['reason']}; no line could be read")
    return done


def json_lines(stream: IO[bytes]) -> Iterator[tuple[int, bytes, dict[str, Any] | ValueError]]:
    """Yields (line number, raw bytes, parsed object) for each non-blank line.

    A bad line gives an error as its object.
    """
    for number in count(1):
        if not (raw := stream.readline(MAX_LINE_BYTES + 1)):
            return
        if len(raw) > MAX_LINE_BYTES:
            rest = raw
            while rest and not rest.endswith(b"\n"):
                rest = stream.readline(MAX_LINE_BYTES)
            yield number, raw[:200], ValueError(f"the line is longer than {MAX_LINE_BYTES // 1024} KB")
        elif raw.strip(b"\xef\xbb\xbf \t\r\n"):
            yield number, raw, _parse_object(raw)


def _make_duplicate_key_unique(event: Event, met: Counter[int]) -> Event:
    """Numbers identical lines, so that each counts once, and sending the same input again adds nothing."""
    if len(met) > _REMEMBERED:
        met.clear()
    if event.key:
        met[name := events.hash_key(event.key)] += 1
        if met[name] > 1:
            event.key += f" {met[name]}"
    return event


def _parse_object(raw: bytes) -> dict[str, Any] | ValueError:
    try:
        value = json.loads(raw.decode("utf-8-sig"), parse_constant=str)
    except UnicodeDecodeError:
        return ValueError("not UTF-8")
    except (ValueError, RecursionError) as error:
        return ValueError(
            f"not JSON: {str(getattr(error, 'msg', error)).removesuffix(' at')}{_hint_about_line_format(raw.strip())}"
        )
    return value if isinstance(value, dict) else ValueError(f"not a JSON object{_hint_about_line_format(raw.strip())}")


def _hint_about_line_format(line: bytes) -> str:
    if b"\r" in line:
        return " (its lines end in CR alone; save it with LF or CRLF)"
    return " (give one object a line, as `jq -c` writes them, and no array)" if line[:1] == b"[" or line == b"{" else ""


def _save_skipped_line(store: Store, done: RecordingSummary, skipped: dict[str, Any], raw: bytes) -> None:
    done.skipped_count += 1
    if len(done.skipped) < MAX_SKIPPED:
        done.skipped.append(skipped)
        done.set_aside = os.path.join(store.workspace.private_folder(), "set-aside.jsonl")
        files.append(done.set_aside, redact(raw.decode(errors="replace").strip()) + "\n")


def _normalise_keyword(text: str) -> str:
    """Normalises a tag or category to lower case with single spaces, so that events group correctly by it."""
    return " ".join(unicodedata.normalize("NFKC", text).lower().split()).lstrip("#").rstrip(".")[:100]


def _text_field(given: Mapping[str, Any], name: str) -> str:
    value = given.get(name, "")
    text = json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else str(value)
    text = _COLOUR.sub("", text).replace("\xa0", " ").strip()
    if len(text) > MAX_TEXT:
        raise ValueError(f"its {name} is longer than {MAX_TEXT} characters")
    return text


@dataclass
class ScoredMessage:
    text: str
    signal: MessageClassification
    score_feedback: FeedbackScore

    def as_json(self) -> dict[str, Any]:
        found: dict[str, Any] = redact_json({"statement": self.signal.statement, **vars(self.score_feedback)})
        return {"label": self.signal.label, **found}


def classify_and_score_messages(texts: list[str], custom: dict[str, Any] | None) -> list[ScoredMessage]:
    phrases = load_builtin_and_custom_phrases(custom)
    signals = [messages.classify_message(text, "", custom) for text in texts]
    return [
        ScoredMessage(text, signal, score_feedback(text, signal, phrases))
        for text, signal in zip(texts, signals, strict=True)
    ]


def read_messages(stream: IO[bytes]) -> tuple[list[str], list[dict[str, Any]]]:
    """Reads messages from a stream. Returns their texts, and the lines that were skipped."""
    texts, skipped = [], []
    for number, _, row in json_lines(stream):
        text = next((row[key] for key in row if key.strip().lower() == "text"), None) if isinstance(row, dict) else None
        if isinstance(text, str):
            texts.append(text)
        else:
            reason = "it has no `text`" if isinstance(row, dict) else str(row)
            skipped.append({"file": getattr(stream, "name", "stdin"), "line": number, "reason": reason})
    return texts, skipped


def record_feedback(store: Store, scored: list[ScoredMessage]) -> None:
    with store.transaction():
        for one in scored:
            if not one.score_feedback.should_capture:
                continue
            event = messages.feedback_event_from_message(HookEvent("prompt", "", "", text=one.text), one.signal)
            event.key, event.data["signal_score"] = (
                "",
                one.score_feedback.signal_score,
            )  # with no conversation, each one counts
            if one.signal.label == "none":
                event.type = "feedback"
                event.sentiment = "positive" if one.score_feedback.signal_score > 0 else "negative"
            record_event(store, event, store.workspace.branch)
