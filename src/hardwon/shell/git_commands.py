"""The verb and arguments of a git command."""

from __future__ import annotations

from hardwon.shell.arguments import Arguments
from hardwon.shell.options import valued_options
from hardwon.shell.reading import Command


def parse(command: Command) -> tuple[str, Arguments]:
    """The verb is empty for any other program, and for git in a container or on another host."""
    words = Arguments(command.words[1:], valued_options("git") or "", leading=True).operands
    if command.program != "git" or not words or command.is_elsewhere:
        return "", Arguments([])
    return words[0], Arguments(words[1:], valued_options("git", words[0]) or "")
