"""Whether a client is in use, and whether Hardwon's entries in it would run."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path

GONE = "no longer exists"


@dataclass
class Health:
    installed: bool
    problems: list[str] = field(default_factory=list)

    @property
    def moved(self) -> bool:
        """Whether the entries name an installation that is gone."""
        return any(GONE in problem for problem in self.problems)


def signs_of_use(program: str, *paths: Path) -> bool:
    return any(path.exists() for path in paths) or shutil.which(program) is not None
