"""What `check --base` reports about a branch's rules."""

from dataclasses import dataclass, field


@dataclass
class Fault:
    rule: str
    path: str
    problems: list[str]

    @property
    def text(self) -> str:
        return f"This branch leaves rule:{self.rule} faulty: {'; '.join(self.problems)}"


@dataclass
class Loss:
    """`change` is "removed", "broken" or "weakened"."""

    rule: str
    title: str
    path: str
    change: str
    reasons: list[str]

    @property
    def text(self) -> str:
        verb = {"removed": "removes", "broken": "breaks", "weakened": "weakens"}[self.change]
        return f"This branch {verb} rule:{self.rule} ({self.title})" + f": {'; '.join(self.reasons)}" * bool(
            self.reasons
        )


@dataclass
class Changed:
    """`change` is "added" or "changed"."""

    rule: str
    title: str
    path: str
    change: str
    words: str
    examples: int

    @property
    def text(self) -> str:
        verb = "adds" if self.change == "added" else "changes"
        return f"This branch {verb} rule:{self.rule} ({self.title}): {self.words}"


@dataclass
class Stale:
    """`rule` is empty for a line of an instruction file."""

    rule: str
    path: str
    line: int
    text: str


@dataclass
class Report:
    changed: list[Changed] = field(default_factory=list)
    weakened: list[Loss] = field(default_factory=list)
    faulty: list[Fault] = field(default_factory=list)
    stale: list[Stale] = field(default_factory=list)
