"""Writes out what a git command leaves unsaid, so that a pattern for the full form matches it."""

from __future__ import annotations

import os

from hardwon.effects import branches
from hardwon.shell import Command, git_commands

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.effects.call import ResolvedCall

_USUAL_BRANCHES = ("main", "master")


def full_forms(call: ResolvedCall, place: int) -> list[Command]:
    """Returns a push once for each branch that it sends, or a checkout of files with its `--`."""
    words, (verb, given) = call.commands[place].words, git_commands.parse(call.commands[place])
    if verb == "checkout" and "--" not in words and not given.has("-b", "-B", "--orphan"):
        files = [word for word in given.operands if _is_file(call, place, word)]
        at = words.index(files[0]) if files else 0
        return [Command([*words[:at], "--", *words[at:]])] if files else []
    if verb != "push" or given.has("--tags"):
        return []
    if given.has("--all", "--branches", "--mirror") or ":" in given.operands or "*" in "".join(given.operands):
        return [Command([*words, f"{name}:{name}"]) for name in _local_branches(call, place)]
    is_current = given.operands[1:] in ([], ["HEAD"], ["@"], ["+HEAD"])
    return [Command([*words, f"HEAD:{branches.at(call, place)}"])] if is_current else []


def pushed_text(call: ResolvedCall) -> str:
    """Returns the words that `full_forms` adds to the line's pushes."""
    pushes = (n for n, command in enumerate(call.commands) if command.program == "git" and "push" in command.words)
    return "".join(f" {one.words[-1]}" for n in pushes for one in full_forms(call, n))


def _is_file(call: ResolvedCall, place: int, word: str) -> bool:
    """Whether a word of a git command names a file.

    A branch wins over a folder of its name, so a bare word counts only if it is a plain file.
    """
    path = os.path.join(call.folder(place) or call.cwd, word)
    if call.live and (os.path.isfile(path) or ("/" in word and os.path.isdir(path))):
        return True
    return not branches.may_be_named(word) and (not call.live or "/" not in word or "*" in word)


def _local_branches(call: ResolvedCall, place: int) -> list[str]:
    from hardwon.disk import git

    listing = call.live and git.output(call.folder(place) or call.cwd, "branch", "--format=%(refname:lstrip=2)")
    return listing.split()[:1000] if listing else [*_USUAL_BRANCHES, branches.at(call, place)]
