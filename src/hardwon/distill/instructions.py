"""The lines of an instruction file (AGENTS.md, CLAUDE.md) that a rule can enforce."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

from hardwon.distill.drafting import draft
from hardwon.model.rule import Rule


@dataclass(frozen=True)
class Line:
    file: Path
    line: int
    text: str
    rule: Rule


def enforceable_lines(path: Path, root: Path) -> list[Line]:
    tokens = MarkdownIt().parse(path.read_text(encoding="utf-8-sig"))
    lines = [Line(path, t.map[0] + 1, t.content, draft(t.content)) for t in tokens if t.type == "inline" and t.map]
    return [line for line in lines if not line.rule.is_advice]
