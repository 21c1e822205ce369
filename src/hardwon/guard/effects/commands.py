"""Finds the commands of a line that a pattern matches, with git's implied remote and branch written out."""

from __future__ import annotations

import os

from hardwon.base.caching import lru_cache
from hardwon.guard.effects import branches
from hardwon.guard.shell import Command, arguments
from hardwon.guard.shell.patterns import Pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.guard.effects.call import ResolvedCall


pattern = lru_cache(maxsize=8192)(Pattern)
_USUAL_BRANCHES = ("main", "master")


def matching_commands(patterns: list[str], call: ResolvedCall, through_runners: bool = False) -> list[int]:
    """Returns the indexes of the line's commands that match any of the patterns."""
    for text in patterns:
        if (text, through_runners) not in call.places:
            call.places[text, through_runners] = _find_matches(pattern(text), call, through_runners)
    if len(patterns) == 1:
        return call.places[patterns[0], through_runners]
    return sorted({place for text in patterns for place in call.places[text, through_runners]})


def git_replaces_files_between(call: ResolvedCall, after: int, before: int) -> bool:
    """Returns whether git puts other files in the working tree between two commands, as `git stash pop` does."""
    for verb, given in map(arguments.parse_git, call.commands[after + 1 : before]):
        is_switch = verb in ("checkout", "switch") and not given.has_option("-b", "-c", "-B", "-C", "--create")
        is_pop = verb == "stash" and given.operands[:1] in (["pop"], ["apply"])
        if is_switch or is_pop or verb in ("apply", "pull", "merge", "rebase", "cherry-pick", "restore"):
            return verb != "restore" or not given.has_option("-S", "--staged")
    return False


def _find_matches(one: Pattern, call: ResolvedCall, through_runners: bool) -> list[int]:
    text = call.prefilter_text
    if not call.line or not all(any(word in text for word in group) for group in _pattern_prefilter_words(one.text)):
        return []
    from hardwon.guard.shell.patterns import matches

    def matches_command_at(n: int) -> bool:
        if matches(one, call.commands[n], through_runners):
            return True
        if call.commands[n].program != "git" or not (":" in one.text or "--" in one.text.split()):
            return False
        return any(matches(one, spelled, through_runners) for spelled in expand_implied_git_arguments(call, n))

    return [n for n in range(len(call.commands)) if matches_command_at(n)]


@lru_cache(maxsize=8192)
def _pattern_prefilter_words(text: str) -> list[list[str]]:
    return pattern(text).prefilter_words()


def expand_implied_git_arguments(call: ResolvedCall, place: int) -> list[Command]:
    """Rewrites a git command with its implied arguments: one push for each branch, or `--` before checked-out files."""
    words, (verb, given) = call.commands[place].words, arguments.parse_git(call.commands[place])
    if verb == "checkout" and "--" not in words and not given.has_option("-b", "-B", "--orphan"):
        files = [word for word in given.operands if _is_file(call, place, word)]
        at = words.index(files[0]) if files else 0
        return [Command([*words[:at], "--", *words[at:]])] if files else []
    if verb != "push" or given.has_option("--tags"):
        return []
    if given.has_option("--all", "--branches", "--mirror") or ":" in given.operands or "*" in "".join(given.operands):
        return [Command([*words, f"{name}:{name}"]) for name in _local_branches(call, place)]
    is_current = given.operands[1:] in ([], ["HEAD"], ["@"], ["+HEAD"])
    return [Command([*words, f"HEAD:{branches.branch_for_command(call, place)}"])] if is_current else []


def implied_push_refspecs(call: ResolvedCall) -> str:
    """Returns the branch names that the line's `git push` commands imply but do not spell out."""
    pushes = (n for n, command in enumerate(call.commands) if command.program == "git" and "push" in command.words)
    return "".join(f" {one.words[-1]}" for n in pushes for one in expand_implied_git_arguments(call, n))


def _is_file(call: ResolvedCall, place: int, word: str) -> bool:
    """Returns whether an argument of a git command names a file rather than a branch.

    If a branch and a folder share a name, git takes the branch, so a bare word counts only if it is a regular file.
    """
    path = os.path.join(call.folder_of_command(place) or call.cwd, word)
    if call.live and (os.path.isfile(path) or ("/" in word and os.path.isdir(path))):
        return True
    return not branches.is_branch_name(word) and (not call.live or "/" not in word or "*" in word)


def _local_branches(call: ResolvedCall, place: int) -> list[str]:
    from hardwon.base import git

    listing = call.live and git.output(
        call.folder_of_command(place) or call.cwd, "branch", "--format=%(refname:lstrip=2)"
    )
    return listing.split()[:1000] if listing else [*_USUAL_BRANCHES, branches.branch_for_command(call, place)]
