"""`feedback`: a message that no hook saw, labelled, scored and recorded."""

from dataclasses import dataclass
from typing import IO, Any

from hardwon.db.database import Store
from hardwon.inbox.capture import messages, reports
from hardwon.inbox.capture.detect import Signal
from hardwon.inbox.capture.detect.score import Score, score, with_ours
from hardwon.model.hook_event import HookEvent
from hardwon.model.redaction import redact_all


@dataclass
class ScoredMessage:
    text: str
    signal: Signal
    score: Score

    def as_json(self) -> dict[str, Any]:
        found: dict[str, Any] = redact_all({"statement": self.signal.statement, **vars(self.score)})
        return {"label": self.signal.label, **found}


def score_all(texts: list[str], custom: dict[str, Any] | None) -> list[ScoredMessage]:
    phrases = with_ours(custom)
    signals = [messages.signal_of(text, "", custom) for text in texts]
    return [
        ScoredMessage(text, signal, score(text, signal, phrases)) for text, signal in zip(texts, signals, strict=True)
    ]


def read_messages(stream: IO[bytes]) -> tuple[list[str], list[dict[str, Any]]]:
    """The texts, and the lines left out."""
    texts, skipped = [], []
    for number, _, row in reports.json_lines(stream):
        text = next((row[key] for key in row if key.strip().lower() == "text"), None) if isinstance(row, dict) else None
        if isinstance(text, str):
            texts.append(text)
        else:
            reason = "it has no `text`" if isinstance(row, dict) else str(row)
            skipped.append({"file": getattr(stream, "name", "stdin"), "line": number, "reason": reason})
    return texts, skipped


def record(store: Store, scored: list[ScoredMessage]) -> None:
    with store.transaction():
        for one in scored:
            if not one.score.should_capture:
                continue
            event = messages.event_of(HookEvent("prompt", "", "", text=one.text), one.signal)
            event.key, event.data["signal_score"] = "", one.score.signal_score  # with no conversation, each one counts
            if one.signal.label == "none":
                event.type = "feedback"
                event.sentiment = "positive" if one.score.signal_score > 0 else "negative"
            reports.record(store, event, store.workspace.branch)
