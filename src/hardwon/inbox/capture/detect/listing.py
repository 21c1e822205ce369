"""Splits a message that lists several rules into its items."""

from __future__ import annotations

import re

from hardwon.inbox.capture.detect import detect
from hardwon.inbox.capture.detect.cue_sentences import read
from hardwon.inbox.capture.detect.statement import goes_on, points_back
from hardwon.inbox.capture.detect.trimming import cut, directs
from hardwon.text.prose import prose

MAX_ITEMS = 50
_BULLET = re.compile(r"(?:[-*+•–]\s+|\(?\d{1,2}[.)]\s+|\d{1,2}、|\(?[a-z]\)\s+)(?:\[[ xX]\]\s+)?")
_NUMBER = re.compile(r"(?<!\S)\(?(\d{1,2})[.)]\s+")
# A lead-in with one of these changes what its items mean: "Never:", "When you release:", "In `web/`:".
_BINDING = frozenset(("never", "dont", "dontwant", "quit", "not", "no", "without", "whenever", "if", "<code>"))
_PLACING = ("in ", "for ", "on ", "before ", "after ", "inside ", "under ", "during ", "ask ")


def listed_rules(message: str) -> list[str]:
    """Returns each rule of a message that has two or more, worded to stand alone. Empty for any other message.

    The items of a list all count, so ask only about a message that is known to be a rule or a correction. Without a
    list, a line or sentence counts if the detector takes it for a rule.
    """
    lines = [part for line in prose(message).splitlines() for part in _numbered_parts(line)]
    items = _list_items(lines) if sum(bool(_BULLET.match(line)) for line in lines) > 1 else _statements(message)
    items = list(dict.fromkeys(items))
    return items[:MAX_ITEMS] if len(items) > 1 else []


def _numbered_parts(line: str) -> list[str]:
    """Splits a list that stands on one line: "Rules: 1) ... 2) ..."."""
    marks = list(_NUMBER.finditer(line))
    if len(marks) < 2 or [int(mark[1]) for mark in marks] != list(range(1, len(marks) + 1)):
        return [line]
    starts = [0, *(mark.start() for mark in marks), len(line)]
    return [part for at in range(len(marks) + 1) if (part := line[starts[at] : starts[at + 1]].strip(" ,;"))]


def _list_items(lines: list[str]) -> list[str]:
    items: list[str] = []
    lead_in, in_item = "", False
    for line in lines:
        bullet = _BULLET.match(line)
        text = line[bullet.end() :] if bullet else line.lstrip("# ")
        if text.rstrip("*").endswith((":", "：")) or line.startswith("#"):
            lead_in, in_item = _binding_part(text.replace("**", "")), False
        elif bullet:
            items.append(f"{lead_in} {text}".strip())
            in_item = True
        elif in_item and line[:1].islower() and not items[-1].endswith((".", "!")) and len(items[-1]) > 50:
            items[-1] += f" {line}"  # a wrapped line
        else:
            items += _statements(line)
            in_item = False
    return items


def _binding_part(lead_in: str) -> str:
    """The lead-in's last sentence, unless it only announces the list."""
    last = read(lead_in)[-1:]
    if not last:
        return ""
    text = last[0].text[last[0].cues[0][1] :].rstrip(":： ")
    places = "here" not in last[0].kinds and any(f" {one}" in f" {text.lower()}" for one in _PLACING)
    return f"{text}:" if places or last[0].kinds & _BINDING else ""


def _statements(text: str) -> list[str]:
    """Splits a text into separate rules. A reason, an exception or an alternative stays with the rule before it."""
    found: list[str] = []
    message = read(text)
    for at, sentence in enumerate(message):
        end = message[at + 1].cues[0][1] if at + 1 < len(message) else None
        written = sentence.text[sentence.cues[0][1] : end].strip()
        signal, cues = detect(written), cut(sentence)
        before = cut(message[at - 1]) if found else []
        offers = any(kind in ("use", "prefer", "instead") for kind, _, _ in before + cues)
        is_alternative = before and offers and goes_on(message[at - 1 : at + 1], before, cues, True)
        attached = is_alternative or (before and points_back(sentence, cues))
        orders = len(cues) > 1 and directs(cues[:1]) and sentence.stop != "?"
        if (orders or (signal.label == "rule" and signal.statement)) and not attached:
            found.append(signal.statement or written.rstrip("."))
        elif found and sentence.stop != "?" and not sentence.kinds & {"thanks", "praise"}:
            found[-1] = f"{found[-1].rstrip('.')}. {written}"
    return found
