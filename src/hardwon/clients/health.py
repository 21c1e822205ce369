"""Tells whether a client is in use, where it keeps its files, and whether Hardwon's entries in it would run."""

import os
import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from hardwon import clients
from hardwon.base.files import text_or_empty
from hardwon.clients import LEAVING_ON

_SETTING = re.compile(r"""HARDWON_OFF["']?\s*[:=]\s*["']?([\w.-]*)""")


class FixableProblem(str):
    """A problem's message, with the command that fixes it."""

    fix: str
    is_moved: bool  # the entry names an installation that is gone

    def __new__(cls, problem: str, fix: str, is_moved: bool = False) -> "FixableProblem":
        message = super().__new__(cls, f"{problem}. Run `{fix}`.")
        message.fix, message.is_moved = fix, is_moved
        return message


@dataclass(frozen=True)
class PreToolHookEntry:
    """The hook that a client runs before each tool call.

    `command` is its shell line, or empty if Hardwon did not write it.
    """

    file: Path
    program: str
    command: str
    init_command: str  # the command that writes the entry again


@dataclass
class InstallationHealth:
    """Reports whether Hardwon's hooks are installed in a client, and what is wrong with them.

    `outdated` names hooks that work, but not as well as those that `init` would write.
    """

    installed: bool
    problems: list[str] = field(default_factory=list)
    outdated: list[str] = field(default_factory=list)
    guards: list[PreToolHookEntry] = field(default_factory=list)

    @property
    def is_program_missing(self) -> bool:
        """Returns whether the registered hooks point to a Hardwon installation that no longer exists."""
        return any(isinstance(problem, FixableProblem) and problem.is_moved for problem in self.problems)

    def merged_with(self, other: "InstallationHealth") -> "InstallationHealth":
        problems = list(dict.fromkeys(self.problems + other.problems))
        return InstallationHealth(
            self.installed or other.installed, problems, self.outdated + other.outdated, self.guards + other.guards
        )


def has_signs_of_use(program: str, *paths: Path) -> bool:
    return any(path.exists() for path in paths) or shutil.which(program) is not None


def folder_from_env_or_home(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default).expanduser()


def client_config_folder(client: str) -> Path:
    return Path(clients.user_settings_location(client)[0])


def is_within_any(folder: str, roots: list[Path]) -> bool:
    if not os.path.isabs(folder) or "\0" in folder:
        return False
    real = Path(os.path.realpath(folder))
    return any(real.is_relative_to(os.path.realpath(root)) for root in roots)


def reasons_hardwon_is_off(root: str, in_environment: bool = False) -> list[str]:
    """Returns a message for each settings file that turns Hardwon off by setting HARDWON_OFF."""
    paths = sorted(os.path.join(root, name) for name in clients.hook_files())
    found = [
        path
        for path in paths
        if any(value.lower() not in LEAVING_ON for value in _SETTING.findall(text_or_empty(path)))
    ]
    if in_environment and not found and os.environ.get("HARDWON_OFF", "").strip().lower() not in LEAVING_ON:
        found = ["this shell's environment"]
    return [f"{place} sets HARDWON_OFF, so no rule is shown or enforced" for place in found]
