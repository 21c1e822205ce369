"""Implements `paths`: globs for the file that is written, read or committed."""

from __future__ import annotations

from hardwon.base import globs
from hardwon.guard.matchers import values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.guard.effects.changed_file import ChangedFile
    from hardwon.guard.effects.target import Target
    from hardwon.guard.matchers.contract import Prefilters

parse_value = values.parse_globs


def prefilters(paths: list[str]) -> Prefilters:
    words = [globs.prefilter_word(glob) for glob in paths if not glob.startswith("!")]
    # A line can reach `a/b` by `cd a && cat b`, so only a part between slashes is sure to be in it.
    return {"path": [[[word]] for word in words], "read": [[[max(word.split("/"), key=len)]] for word in words]}


def matches_target(paths: list[str], target: Target) -> bool:
    if target.file:
        return globs_cover_file(paths, target.file)
    return any(_covers_name(paths, name) for name in target.names)


def globs_cover_file(paths: list[str], file: ChangedFile) -> bool:
    """Returns whether globs cover a changed file. With no `paths`, every file of the workspace counts."""
    if not paths:
        return any(not name.startswith("~/") for name in file.names)
    for name in file.names:
        if _covers_name(paths, name):
            return True
    if not file.may_be_folder or not file.names:
        return False
    # The folder that a glob names, or one above it.
    folder = file.names[0] + "/"
    return _covers_name(paths, folder) or any(glob.removeprefix("./").lstrip("/").startswith(folder) for glob in paths)


def describe(paths: list[str]) -> str:
    exempt = [glob[1:] for glob in paths if glob[0] == "!"]
    return f"in {values.join_with_or(glob for glob in paths if glob[0] != '!')}" + (
        f" but not {values.join_with_or(exempt)}" if exempt else ""
    )


def _covers_name(paths: list[str], name: str) -> bool:
    """Returns whether globs cover a name.

    A file in the home folder, outside the workspace, is covered only by a glob that starts with `~/`.
    """
    return globs.matches([one for one in paths if one.startswith(("~/", "!"))] if name[:2] == "~/" else paths, name)
