"""The changes in a unified diff that the line hands to `patch` or `git apply`."""

from __future__ import annotations

import re

from hardwon.shell.arguments import Arguments
from hardwon.shell.reading import Command, Write, joined

_HEADER = re.compile(r"^--- ([^\t\n]+).*\n\+\+\+ ([^\t\n]+).*$", re.MULTILINE)
_ONLY_LOOKING = ("--dry-run", "--check", "--stat", "--numstat", "--summary", "--cached")


def changes(command: Command) -> list[Write]:
    found = Arguments(command.words[1:], "-p -d -i -o --strip --directory --input --output")
    if found.has(*_ONLY_LOOKING):
        return []
    strip = found.value("-p", "--strip")
    depth = int(strip[:3]) if strip.isdecimal() else 1 if command.program == "apply" else None
    named = found.operands[:1] if command.program == "patch" else []
    _, *files = _HEADER.split(command.stdin or "")
    writes = []
    for old, new, hunks in zip(files[::3], files[1::3], files[2::3], strict=True):
        signs = "+-"
        if found.has("-R", "--reverse"):
            old, new, signs = new, old, "-+"
        parts = (old if new == "/dev/null" else new).strip().split("/")
        path = named[0] if named else "/".join(parts[-1:] if depth is None else parts[depth:])
        added, removed = ("\n".join(line[1:] for line in hunks.split("\n") if line[:1] == sign) for sign in signs)
        kind = "delete" if new == "/dev/null" else "edit"
        writes.append(Write(joined(found.value("-d", "--directory"), path), kind, added * (kind == "edit"), removed))
    return writes
