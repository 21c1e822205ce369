"""What a banned thing is said to be for. That may leave the ban as it is, narrow it, or put it out of reach."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from hardwon.inbox.grammar import vocabulary
from hardwon.inbox.grammar.literals import is_flag
from hardwon.inbox.grammar.token import Token, tagged

if TYPE_CHECKING:
    from hardwon.inbox.grammar.ban import Ban

_INSTALLING = ("instal", "add", "安装", "インストール")
_SPECIAL_SUITE = re.compile(r"(?<![a-z])(bench|e2e|integration|smoke|fuzz|cov|perf)", re.IGNORECASE)


def settle_purposes(ban: Ban) -> None:
    tools = tagged(ban.objects + ban.parts["with"], "command", "code", "name")
    purposes = _purposes(ban, tools)
    ban.unclear = [token for token in ban.unclear if token not in purposes]
    for part in (ban.objects, *ban.parts.values()):
        part[:] = [token for token in part if token not in purposes]
    # "Don't delete branches with `git push`" bans one use of it.
    uses = tagged(ban.ends, "edit", "delete", "create", "read")
    named = [one.values[0] for one in tagged(tools, "command") if " " in one.values[0]]
    if not all(_does_one_thing(command, uses) for command in named):
        ban.unclear += uses
    means = tagged(ban.parts["with"], "command")
    if (
        means
        and not tagged(ban.unclear, "check", "subject", "is")
        and all(_does_one_thing(one.values[0], ban.unclear) for one in means)
        and not any(one.literal or one.tag == "act" for one in ban.objects)
    ):
        ban.objects, ban.unclear = [], [token for token in ban.unclear if token.start > means[0].start]
        ban.verbs = {"run"}
    if not ban.objects and ban.verbs <= {"run", "use", "read"} and tagged(ban.parts["with"], "command"):
        ban.objects, ban.parts["with"] = ban.parts["with"], []  # "don't run the tests with jest"
    bare = [one for one in tagged(tools, "command") if " " not in one.values[0]]
    if bare and not ban.everything("act", "flag"):
        installs = any(stem in one.folded for one in purposes for stem in _INSTALLING)
        _narrow(ban, bare, installs or bool(tagged(ban.ends, "add")))


def is_for_one_suite(ban: Ban, offered: list[Token]) -> bool:
    """Whether a ban concerns only one kind of test.

    "Use `make bench` rather than pytest" is about benchmarks, and leaves pytest to the other tests.
    """
    runs_tests = any("suite" in vocabulary.PURPOSES.get(one.values[0], "") for one in tagged(ban.objects, "command"))
    ways = tagged(offered, "command")
    special = bool(ways) and all(_SPECIAL_SUITE.search(one.text) for one in ways)
    return runs_tests and special and not ban.everything("flag")


def _does_one_thing(command: str, unknown: list[Token]) -> bool:
    """Whether it is named so fully that the words before it add nothing. Plain `git checkout` does many things."""
    words = command.split()
    repeated = all(any(token.folded.startswith(word[:4]) for word in words[1:]) for token in unknown)
    is_task = words[0] in vocabulary.TASK_RUNNERS
    return len(words) > 2 or (len(words) == 2 and (repeated or is_task or is_flag(words[1])))


def _purposes(ban: Ban, tools: list[Token]) -> list[Token]:
    """The words that say no more than what the tools are for."""
    named = [word.lower().rstrip("()") for one in tools for word in one.values[0].split()[:2]]
    stems = tuple(stem for word in named for stem in vocabulary.PURPOSES.get(word, "").split())

    def is_purpose(token: Token) -> bool:
        text = token.folded
        if token.literal or not stems or "global" in text:
            return False
        return any(word.startswith(stems) for word in text.split()) if text.isascii() else any(s in text for s in stems)

    return list(filter(is_purpose, [*ban.unclear, *ban.everything("path", "act")]))


def _narrow(ban: Ban, bare: list[Token], installs: bool) -> None:
    """Narrows a ban on a program to what the sentence is about.

    "Don't install with npm" spares `npm test`, and "don't use cat to write files" cannot ban `cat`.
    """
    for tool in bare:
        program = tool.values[0]
        if installs and program in vocabulary.INSTALLS:
            narrowed = replace(
                tool, values=tuple(f"{program} {one}" for one in vocabulary.INSTALLS[program].split(", "))
            )
            for part in (ban.objects, ban.parts["with"]):
                part[:] = [narrowed if one == tool else one for one in part]
        else:
            jobs = ("use", "run", "pipe", *vocabulary.FILE_JOBS.get(program, "").split())
            ban.unclear += [verb for verb in ban.ends if verb.tag not in jobs]
