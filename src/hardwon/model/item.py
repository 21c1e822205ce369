"""A pending item: text that states a rule which nobody has drafted yet."""

from dataclasses import dataclass, field
from typing import Any

from hardwon.model.redaction import redact

REPEATED = ("request", "failure")  # the kinds that come from several conversations
MAX_WAITING = 50  # of each of those kinds
MAX_EVIDENCE = 50
MAX_TEXT = 2000  # characters


@dataclass
class Item:
    """`kind` is one of:

    instruction  a line of an instruction file, with its `heading`. A nested file's rules are limited to `folder`
    correction   what the person said; a draft that watches calls must match one of `calls`, if there are any
    complaint    the person says that `rule` was wrong to stop a call; `calls` holds it, and it must pass
    note         one of Claude Code's feedback notes, or a note in `.learnings/` or a daily log
    request      what the person asked for or reported in several conversations
    review       what reviewers asked for in several pull requests, which `conversations` counts
    failure      one error that the agent met in several conversations

    `key` identifies it when it is found again. `status` is "pending", "settled", "dismissed" or, for a correction that
    is part of a request, "grouped". `sent` is set once a model has answered for it, and `told` once the person has
    heard of it. `proposal` is the advice that the grammar made of it.

    `evidence` holds the latest times that it was said or met, as a proposal's does, and `conversations` counts all in
    which it was. `context` says what the agent did around a request or a failure.
    """

    kind: str
    text: str
    key: str
    file: str = ""
    line: int = 0
    heading: str = ""
    folder: str = ""
    conversation: str = ""
    event: int = 0
    calls: list[int] = field(default_factory=list)
    rule: str = ""
    proposal: int = 0
    at: str = ""
    status: str = "pending"
    sent: bool = False
    evidence: list[dict[str, Any]] = field(default_factory=list)
    conversations: int = 0
    context: str = ""
    told: bool = False
    id: int = 0

    @property
    def source(self) -> str:
        if self.file:
            return f"{self.file}:{self.line}" if self.line else self.file
        return f"event:{self.event}" if self.event else "conversations" if self.evidence else "teach"

    @property
    def quote(self) -> str:
        """Returns an instruction's line, without the code block that it introduces."""
        return quote_of(self.text)

    @property
    def spread(self) -> str:
        """Returns how widely it came up, or empty if only once."""
        noun = "pull requests" if self.kind == "review" else "conversations"
        return f"in {self.conversations:,} {noun}" if self.conversations > 1 else ""

    @property
    def quotes(self) -> list[dict[str, Any]]:
        """Returns the item as a proposal's evidence."""
        return self.evidence or [{"text": self.text, "source": self.source}]


def clipped(text: str) -> str:
    text = redact(text)  # first, so that the cut leaves no half of a secret
    return text if len(text) <= MAX_TEXT else text[: MAX_TEXT - 1] + "…"


def joined(old: list[dict[str, Any]], new: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Returns the evidence of both, without repeats. Where that is too much, the first piece and the latest stay."""
    pieces = list({_identity(piece): piece for piece in (*old, *new)}.values())
    return [*pieces[:1], *pieces[1:][1 - MAX_EVIDENCE :]]


def quote_of(text: str) -> str:
    return " ".join(text.partition("\n```")[0].split())


def count_conversations(evidence: list[dict[str, Any]]) -> int:
    return len({piece["conversation"] for piece in evidence if piece.get("conversation")})


def count_pull_requests(evidence: list[dict[str, Any]]) -> int:
    return len({piece["url"].partition("#")[0] for piece in evidence if piece.get("url")})


def _identity(piece: dict[str, Any]) -> tuple[object, ...]:
    return piece.get("text"), piece.get("conversation"), piece.get("source"), piece.get("at")
