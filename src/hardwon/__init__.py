"""Hardwon: tell your coding agent once."""

from __future__ import annotations

from hardwon.base import __version__

TYPE_CHECKING = False  # importing typing would slow every hook call
if TYPE_CHECKING:
    from os import PathLike

    from hardwon.api import Project

__all__ = ["__version__", "open"]


def open(path: str | PathLike[str] = ".") -> Project:
    """Returns the project whose workspace is at or above `path`."""
    from hardwon.api import Project

    return Project(path)
