"""What a call that has run does for `requires`: which runs count, and which failures stand."""

from __future__ import annotations

import os
import posixpath
from itertools import takewhile

from hardwon.effects.commands import is_tree_swapped, running
from hardwon.matchers import paths
from hardwon.model.prefilter import READERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.effects.call import ResolvedCall
    from hardwon.shell import Command

_HARMLESS = {"git", "gh", "echo", "printf", "tee", "cd", "ls", "true", "exit"}
_PACKAGE_FOLDERS = ("packages", "apps", "services", "crates", "libs", "modules", "plugins")
_NO_PACKAGES = (".", "test", "tests", "__tests__", "spec", "e2e", "build", "src", "scripts")
_ONLY_SHOWING = {"--help", "--version", "--collect-only", "--dry-run"}
# Options whose value, or mere presence, leaves some of the work out.
_SELECTING = (
    *("-k", "-m", "-t", "-p", "-run", "--deselect", "--ignore", "--lf", "--last-failed", "--grep", "--filter"),
    *("--test", "--skip", "--exclude", "--only", "--package", "--lib", "--changed"),
)


def proving(pattern: str, counted: list[str], call: ResolvedCall) -> int | None:
    """The place of the last run of the pattern that a successful line proves, with no edit after it."""
    runs = [n for n in running([pattern], call, through_runners=True) if _really_runs(call.commands[n])]
    is_edited = runs and any(edit.place > runs[-1] and paths.covers(counted, edit) for edit in call.edits)
    return runs[-1] if runs and not is_edited and not is_tree_swapped(call, runs[-1], len(call.commands)) else None


def packages(call: ResolvedCall, place: int) -> list[str]:
    """Returns the packages that a run is limited to, by its folder or its operands. With none it takes in all."""
    folder = call.folder(place) or call.root
    named = (os.path.normpath(os.path.join(folder, word)) for word in call.commands[place].words[1:] if "/" in word)
    inner = [_package(call, path) for path in named if os.path.exists(path)]
    if inner and all(posixpath.basename(posixpath.dirname(one)) in _PACKAGE_FOLDERS for one in inner):
        return inner
    return list(filter(None, [_package(call, folder)]))


def _package(call: ResolvedCall, path: str) -> str:
    """Returns a path from the root, up to the folder of its tests or its build."""
    parts = list(takewhile(lambda part: part not in _NO_PACKAGES, call.name(path).split("/")))
    size = next((at + 2 for at, part in enumerate(parts) if part in _PACKAGE_FOLDERS), len(parts))
    return "/".join(parts[:size])


def failing(pattern: str, call: ResolvedCall) -> int | None:
    """The place of the run that a failed line blames. Only its last command is surely to blame."""
    last = len(call.commands) - 1
    runs = running([pattern], call, through_runners=True)
    return next((n for n in (*call.commands[last].route, last) if n in runs), None) if runs else None


def goes_on(place: int, required: list[str], call: ResolvedCall) -> bool:
    """Whether a program that might edit files runs after this one, as in `pytest && ./format.sh`."""
    checks = running(required, call, through_runners=True)
    later = (one for n, one in enumerate(call.commands) if n > place and n not in checks and not one.by_runner)
    return any(one.program not in READERS | _HARMLESS and place not in one.route for one in later)


def selection(command: Command) -> list[str]:
    """The arguments that say how much a run takes in. One with none takes in everything."""
    from hardwon.shell.arguments import Arguments
    from hardwon.shell.options import valued_options

    given = Arguments(command.words[1:], valued_options(command.program) or "")
    chosen = [f"{name}={value}" for name, value in given.options if name.startswith(_SELECTING)]
    operands = [word.removeprefix("./").rstrip("./") for word in given.operands]
    return sorted({*chosen, *filter(None, operands)})


def widest(run: list[str], earlier: list[str] | None) -> list[str]:
    return earlier if earlier is not None and is_narrower(run, earlier) else run


def is_narrower(run: list[str], than: list[str]) -> bool:
    return run != than and all(
        any(one == word or one.startswith((f"{word}/", f"{word}::")) for one in run) for word in than
    )


def _really_runs(command: Command) -> bool:
    return command.proven and not _ONLY_SHOWING & set(command.words)
