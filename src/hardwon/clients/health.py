"""Whether a client is in use, and whether Hardwon's entries in it would run."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path

GONE = "no longer exists"


@dataclass(frozen=True)
class Guard:
    """What a client runs before a tool. `command` is for a shell, and empty if someone other than Hardwon wrote it."""

    file: Path
    program: str
    command: str
    mend: str  # the command that writes the entry again


@dataclass
class Health:
    """`outdated` names entries that work, but not as well as those that `init` would write."""

    installed: bool
    problems: list[str] = field(default_factory=list)
    outdated: list[str] = field(default_factory=list)
    guards: list[Guard] = field(default_factory=list)

    @property
    def moved(self) -> bool:
        """Whether the entries name an installation that is gone."""
        return any(GONE in problem for problem in self.problems)

    def joined(self, other: "Health") -> "Health":
        problems = list(dict.fromkeys(self.problems + other.problems))
        return Health(
            self.installed or other.installed, problems, self.outdated + other.outdated, self.guards + other.guards
        )


def signs_of_use(program: str, *paths: Path) -> bool:
    return any(path.exists() for path in paths) or shutil.which(program) is not None
