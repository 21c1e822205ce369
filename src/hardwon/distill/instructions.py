"""The lines of an instruction file (AGENTS.md, CLAUDE.md) that a rule can enforce."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from hardwon.disk import files
from hardwon.distill.passages import Passage, passages
from hardwon.drafting.grammar import draft
from hardwon.model.errors import BadInput
from hardwon.model.rule import MATCHERS, Rule

MAX_BYTES = 500_000
MAX_FILES = 50
_IMPORT = re.compile(r"(?<!\S)@([^\s`]+)")
_CODE = re.compile(r"`[^`]*`")
_SENTENCE_END = re.compile(r"`[^`]*`|\([^()]*\)|\b(?:e\.g|i\.e|etc|vs)\.|(?P<end>[.!;](?=\s)|[。；])")


@dataclass(frozen=True)
class Line:
    file: Path
    line: int
    text: str
    rule: Rule


def enforceable_lines(path: Path, root: Path) -> list[Line]:
    """From the file and those that it imports with `@`, in reading order. A rule that is stated twice comes once."""
    found: dict[str, Line] = {}
    for file, passage in _passages(path, (root.resolve(), path.parent.resolve()), set()):
        for rule in _rules(passage):
            matchers = repr([rule.fields.get(name) for name in (*MATCHERS, "branches")])
            found.setdefault(matchers, Line(file, passage.line, passage.text, rule))
    return list(found.values())


def _passages(path: Path, allowed: tuple[Path, ...], seen: set[Path]) -> Iterator[tuple[Path, Passage]]:
    seen.add(path.resolve())
    for passage in passages(_text_of(path)):
        yield path, passage
        for name in _IMPORT.findall(_CODE.sub("", passage.text)):
            imported = _importable(path.parent / name.rstrip(".,;:)"), allowed)
            if imported and imported not in seen and len(seen) < MAX_FILES:
                try:
                    yield from _passages(imported, allowed, seen)
                except BadInput:
                    continue  # `@logo.png` or a huge `@data.json` is no reason to give up on the rest


def _importable(path: Path, allowed: tuple[Path, ...]) -> Path | None:
    try:
        real = path.resolve()
        prose = real.suffix.lower() in ("", ".md", ".mdc", ".mdx", ".markdown", ".txt") and not real.name.startswith(
            ".env"
        )
        return real if prose and any(map(real.is_relative_to, allowed)) and real.is_file() else None
    except (OSError, RuntimeError, ValueError):  # a name that is too long, a loop of links, a NUL
        return None


def _text_of(path: Path) -> str:
    try:
        return files.read_text(path, MAX_BYTES, "an instruction file")
    except OSError as error:
        raise BadInput("unreadable", f"{path}: {error.strerror}") from None


def _rules(passage: Passage) -> Iterator[Rule]:
    """One for each sentence that can be enforced. It is read with those after it, which may hold its exceptions."""
    if passage.conditional:
        return
    sentences = _sentences(passage.text)
    enforced = cache(_enforced)  # each sentence is also read as its neighbours' context
    for at, sentence in enumerate(sentences):
        first = passage.ordered(sentence) if at == 0 else sentence
        own = enforced(first)
        following = [one for one in sentences[at + 1 : at + 3] if not enforced(one)]
        rule: Rule | None
        if own and at and any(pattern.startswith("* ") for pattern in own.command):
            rule = enforced(f"{sentences[at - 1]} {sentence}") or own  # that may say whose flag it is
        elif own:
            rule = enforced(" ".join([first, *following]))
        else:
            # "`dist/` is generated. Do not edit it."
            pair = " ".join(sentences[at - 1 : at + 1]) if at and not enforced(sentences[at - 1]) else ""
            rule = enforced(pair)
        if rule:
            yield rule


def _enforced(text: str) -> Rule | None:
    rule = draft(text) if text.strip() else None
    return rule if rule and not rule.is_advice and rule.enforce != "remind" else None


def _sentences(text: str) -> list[str]:
    ends = [found.end() for found in _SENTENCE_END.finditer(text) if found["end"]]
    return [
        part for start, end in zip([0, *ends], [*ends, len(text)], strict=True) if (part := text[start:end].strip())
    ]
