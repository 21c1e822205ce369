"""Reduces tool calls to coarse step names, such as "run pytest", that can be compared across conversations."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from hardwon.guard.shell import Command, parse_line
from hardwon.inbox.capture.fixes import LOOKING

RUN, EDIT, TOOL = "run ", "edit ", "use "  # how a step's name starts
COMMIT, PULL_REQUEST = "run git commit", "run gh pr create"
_VERBS = {EDIT: "edited", RUN: "ran", TOOL: "used"}
_MAX_STEPS, _MAX_RUNS = 10, 4  # commands are slow to parse, and the first few say what a turn is for
_PROGRAM = re.compile(r"\w[\w.+-]{0,39}")
_SUBCOMMAND = re.compile(r"[a-z][a-z0-9:_-]{0,29}")
# Quoted text and what only trims the output is in no step's name. Without them most lines are alike, and parsed once.
_NO_NAME = re.compile(r"""'[^']*(?:'|$)|"[^"]*(?:"|$)|(?<=\s)(?:-\d+|2>\S+)(?!\S)|\|\s*(?:head|tail)\b""")
_TEST_FILE = re.compile(r"(?i)(^test_).*(\.\w+)$|([._-](?:test|spec)\.\w+)$")


def turn_steps(acts: Iterable[tuple[str, str, str]]) -> list[str]:
    """Returns the first few distinct steps of a turn, plus any later commit or pull request.

    Each act is a call's command, its changed paths (one a line) and its tool. Reading and searching are not steps.
    """
    found: dict[str, None] = {}
    for command, paths, tool in acts:
        if len(found) < _MAX_STEPS and not (command and sum(step.startswith(RUN) for step in found) >= _MAX_RUNS):
            found |= dict.fromkeys(_call_steps(command, paths, tool)[:_MAX_STEPS])
        else:
            found |= {step: None for step in (COMMIT, PULL_REQUEST) if step.removeprefix(RUN) in command}
    return list(found)


def is_git_step(step: str) -> bool:
    return step.startswith(RUN) and not {"git", "gh"}.isdisjoint(step.split()[1:3])


def command_name(command: Command) -> str:
    """Returns the program with its subcommands, such as `bun run lint`."""
    words = [command.program]
    for word in command.words[1:3]:
        if not _SUBCOMMAND.fullmatch(word) or (command.program == "git" and len(words) > 1):
            break
        words.append(word)
    return " ".join(words)


@lru_cache(maxsize=20_000)
def generalise_step(step: str) -> tuple[str, ...]:
    """Generalises an edit step to globs for similar files, the narrowest first. Other steps are returned unchanged."""
    if not step.startswith(EDIT):
        return (step,)
    folder, name = posixpath.split(step.removeprefix(EDIT))
    globs = [name]
    if test := _TEST_FILE.search(name):
        globs.append(f"{test[1]}*{test[2]}" if test[1] else f"*{test[3]}")
    if folder:
        globs.append(f"/{folder.partition('/')[0]}/**")
    return tuple(EDIT + glob for glob in globs)


def describe_steps(steps: Sequence[str]) -> str:
    named = {
        verb: [one.removeprefix(start) for one in steps if one.startswith(start)] for start, verb in _VERBS.items()
    }
    return "; ".join(f"{verb} {', '.join(names)}" for verb, names in named.items() if names)


def _call_steps(command: str, paths: str, tool: str) -> Sequence[str]:
    if command:
        return _steps_in_command_line(_NO_NAME.sub(" ", command.partition("<<")[0]))
    if paths:
        return [EDIT + path for path in paths.split("\n") if not path.startswith(("/", "~"))]
    return [TOOL + tool] if tool.startswith("mcp:") else []


@lru_cache(maxsize=20_000)
def _steps_in_command_line(line: str) -> tuple[str, ...]:
    commands = [one for one in parse_line(line).commands if not one.by_runner and _PROGRAM.fullmatch(one.program)]
    return tuple(
        RUN + command_name(one) for one in commands if one.program not in LOOKING or one.program in ("rm", "mv")
    )
