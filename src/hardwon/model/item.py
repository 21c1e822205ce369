"""A pending item: text that states a rule which nobody has drafted yet."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Item:
    """`kind` is one of:

    instruction  a line of an instruction file, with its `heading`. A nested file's rules are limited to `folder`
    correction   what the person said; a draft that watches calls must match one of `calls`, if there are any
    complaint    the person says that `rule` was wrong to stop a call; `calls` holds it, and it must pass
    note         one of Claude Code's feedback notes

    `key` identifies it when it is found again. `status` is "pending", "settled" or "dismissed". `sent` is set once
    a model has answered for it. `proposal` is what the grammar made of it: advice, or a draft that is still latent.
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
    id: int = 0

    @property
    def source(self) -> str:
        if self.file:
            return f"{self.file}:{self.line}" if self.line else self.file
        return f"event:{self.event}" if self.event else "teach"

    @property
    def evidence(self) -> dict[str, Any]:
        """The item as a piece of a proposal's evidence."""
        if self.file:
            return {"text": self.text, "source": self.source}
        return {"text": self.text, "at": self.at, "conversation": self.conversation, "event": self.event}
