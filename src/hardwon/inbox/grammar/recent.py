"""What the agent did just before the person spoke."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from functools import lru_cache

from hardwon.inbox.grammar import vocabulary
from hardwon.inbox.grammar.literals import is_flag
from hardwon.model.tool_call import ToolCall
from hardwon.shell import Command, read

LOOK_BACK = 10


class Recent:
    def __init__(self, actions: Sequence[ToolCall]) -> None:
        self.actions = actions[:LOOK_BACK]
        self._commands = [_main_commands(action.command) for action in self.actions]

    @property
    def programs(self) -> frozenset[str]:
        return frozenset(command.program.lower() for commands in self._commands for command in commands)

    @property
    def lines(self) -> list[str]:
        return [action.command for action in self.actions if action.command]

    def last(self, verbs: set[str]) -> tuple[str, str] | None:
        """The tag and text of what "that" means with these verbs, if the last call did just one such thing."""
        if not self.actions:
            return None
        action, commands = self.actions[0], self._commands[0]
        if verbs & {"edit", "write", "create"}:
            paths = {_relative(change.path, action.cwd) for change in action.changes}
            return ("path", paths.pop()) if len(paths) == 1 and "" not in paths else None
        if verbs and verbs <= {"run", "use"} and len(commands) == 1 and (meaning := _general_form(commands[0].words)):
            return "command", meaning
        return None

    def rivals_of(self, chosen: str) -> list[str]:
        """Returns what was just run that `chosen` would take the place of."""
        program = chosen.split()[0]
        for commands in self._commands[:3]:
            for command in commands:
                if any({program, command.program.replace("pip3", "pip")} <= {*group} for group in vocabulary.RIVALS):
                    if command.program != program:
                        return [command.program]
                elif chosen.endswith(f" {command.program}") and chosen.startswith(vocabulary.RUNNERS):
                    return [command.program]
        return []

    def run_as(self, kinds: frozenset[str]) -> str:
        """The latest command that has one of these words as its program or task."""
        forms = (_general_form(command.words) for commands in self._commands for command in commands)
        return next((meaning for meaning in forms if kinds & {*meaning.split()}), "")


@lru_cache(maxsize=256)
def _main_commands(line: str) -> list[Command]:
    commands = [one for one in read(line).commands if one.words and not one.by_runner] if line else []
    return [one for one in commands if one.program not in vocabulary.INCIDENTAL]


def _general_form(words: list[str]) -> str:
    """Returns a command less what belongs to this one run of it. Empty if that would be all of an everyday tool."""
    runner = next((one.split() for one in vocabulary.RUNNERS if " ".join(words).startswith(f"{one} ")), [])
    program, *arguments = words[len(runner) :]
    kept = [program]
    for word in arguments:
        names_task = kept[-1] == "run" or (len(kept) == 1 and program not in vocabulary.FILE_PROGRAMS)
        if is_flag(word) or not (word in vocabulary.SUBCOMMANDS.get(program, set()) - {"origin"} or names_task):
            break
        if not word.replace(":", "").replace("-", "").isalpha() and not program.startswith(("python", "node", "bash")):
            break
        kept.append(word)
    kept += [word for word in arguments if word in vocabulary.RISKY_FLAGS]
    return "" if len(kept) == 1 and (program in vocabulary.EVERYDAY or program == "rm") else " ".join(kept)


def _relative(path: str, folder: str) -> str:
    if not posixpath.isabs(path):
        return path
    inside = folder and path.startswith(f"{folder.rstrip('/')}/")
    return posixpath.relpath(path, folder) if inside else posixpath.basename(path)
