"""Which commands of a line a pattern matches."""

from __future__ import annotations

from functools import lru_cache

from hardwon.model.pattern import Pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.effects.call import ResolvedCall

pattern = lru_cache(maxsize=8192)(Pattern)


def running(patterns: list[str], call: ResolvedCall, through_runners: bool = False) -> list[int]:
    """The places, among the commands of the line, of those that match any of the patterns."""
    for text in patterns:
        if (text, through_runners) not in call.places:
            call.places[text, through_runners] = _places(pattern(text), call, through_runners)
    if len(patterns) == 1:
        return call.places[patterns[0], through_runners]
    return sorted({place for text in patterns for place in call.places[text, through_runners]})


def is_tree_swapped(call: ResolvedCall, after: int, before: int) -> bool:
    """Whether git puts other files in the working tree between two commands, as `git stash pop` does."""
    from hardwon.shell import git_commands

    for verb, given in map(git_commands.parse, call.commands[after + 1 : before]):
        is_switch = verb in ("checkout", "switch") and not given.has("-b", "-c", "-B", "-C", "--create")
        is_pop = verb == "stash" and given.operands[:1] in (["pop"], ["apply"])
        if is_switch or is_pop or verb in ("apply", "pull", "merge", "rebase", "cherry-pick", "restore"):
            return verb != "restore" or not given.has("-S", "--staged")
    return False


def _places(one: Pattern, call: ResolvedCall, through_runners: bool) -> list[int]:
    text = call.prefilter_text
    if not call.line or not all(any(word in text for word in group) for group in _words(one.text)):
        return []
    from hardwon.shell.command_matching import matches

    def fits(n: int) -> bool:
        if matches(one, call.commands[n], through_runners):
            return True
        if call.commands[n].program != "git" or not (":" in one.text or "--" in one.text.split()):
            return False
        from hardwon.effects.spellings import full_forms

        return any(matches(one, spelled, through_runners) for spelled in full_forms(call, n))

    return [n for n in range(len(call.commands)) if fits(n)]


@lru_cache(maxsize=8192)
def _words(text: str) -> list[list[str]]:
    return pattern(text).prefilter_words()
