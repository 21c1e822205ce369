"""Implements `folder`: globs for the folder that a command runs in."""

from __future__ import annotations

from hardwon.base import globs
from hardwon.guard.matchers import values
from hardwon.guard.verdict import Undecidable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from hardwon.guard.effects.target import Target

_ROOT = (".", "./", "/")


def parse_value(value: Any) -> list[str]:
    given = values.parse_unvalidated_globs(value)
    values.parse_globs([one for one in given if one.removeprefix("!") not in _ROOT])
    return given


def matches_target(folders: list[str], target: Target) -> bool:
    path = target.call.folder_of_command(target.place)
    if path is None:
        raise Undecidable
    if not (name := target.call.relative_path(path)):
        return False
    for glob in reversed(folders):
        if _glob_covers_folder(glob.removeprefix("!"), name):
            return glob[0] != "!"
    return all(glob[0] == "!" for glob in folders)


def describe(folders: list[str]) -> str:
    return f"run in {values.join_with_or(folders)}"


def _glob_covers_folder(glob: str, name: str) -> bool:
    if glob in _ROOT or name == ".":
        return name == "." and glob in (*_ROOT, "**")
    return globs.matches([glob], name + "/")
