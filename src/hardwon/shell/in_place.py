"""Edits by `sed -i` and `perl -i`, with the text that they put in and take out."""

from __future__ import annotations

from hardwon.shell.arguments import Arguments
from hardwon.shell.reading import Write

_CLOSERS = {"{": "}", "(": ")", "[": "]", "<": ">"}


def edits(program: str, found: Arguments) -> list[Write]:
    if not found.has("-i", "--in-place"):
        return []
    sed = program.endswith("sed")
    files = found.operands
    # On macOS, the backup suffix is a word of its own.
    if sed and len(files) > 1 and found.value("-i") == "" and files[0] in ("", ".bak", ".orig", ".tmp", ".old"):
        files = files[1:]
    scripts = found.values("-e", "--expression") if sed else found.values("-e", "-E")
    if not scripts and not (sed and found.has("-f", "--file")):
        scripts, files = files[:1] if sed else [], files[1:]
    added, removed = _changes("\n".join(scripts), sed)
    return [Write(path, "edit", "\n".join(added), "\n".join(removed)) for path in files]


def _changes(script: str, sed: bool) -> tuple[list[str], list[str]]:
    added, removed = [], []
    at = 0
    while at < len(script):
        letter, delimiter = script[at], script[at + 1 : at + 2]
        starts = sed or at == 0 or not (script[at - 1].isalnum() or script[at - 1] in "$@_")
        if letter == "/":
            _, at = _delimited(script, at + 1, "/")
        elif letter in "sy" and starts and delimiter.strip() and not delimiter.isalnum():
            closer = delimiter if sed else _CLOSERS.get(delimiter, delimiter)
            pattern, at = _delimited(script, at + 2, closer)
            replacement, at = _delimited(script, at + (closer != delimiter), closer)
            if letter == "s":
                removed.append(pattern)
                added.append(replacement)
            while script[at : at + 1].isalnum():
                at += 1
        elif sed and letter in "aicrw#":
            text, at = _delimited(script, at + 1, "\n")
            if letter in "aic":
                added.append(text.lstrip())
        else:
            at += 1
    return added, removed


def _delimited(script: str, at: int, closer: str) -> tuple[str, int]:
    """The text up to the closer without its escapes, and the place after the closer."""
    text = []
    while at < len(script) and script[at] != closer:
        character = script[at]
        if character == "\\":
            at += 1
            character = script[at : at + 1]
            if character.isalnum():
                character = {"n": "\n", "t": "\t"}.get(character, "\\" + character)
        text.append(character)
        at += 1
    return "".join(text), at + 1
