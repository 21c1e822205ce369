"""Temporary permission to bypass a rule: for the next call, or for a time."""

from __future__ import annotations

import os

from hardwon.disk import files
from hardwon.disk.workspace import Workspace
from hardwon.model import clock, quick_json
from hardwon.model.strings import checksum


def grant(workspace: Workspace, slug: str, seconds: float | None) -> str:
    """Returns when it ends. Leave for one call lapses after a day, so that a forgotten one is no standing hole."""
    until = clock.stamp(clock.now() + (seconds or clock.DAY))
    workspace.private_folder("allowances")
    files.write_atomic(
        _path(workspace, slug), quick_json.dumps({"until": until, "once": seconds is None}), follow=False
    )
    return until


def holds(workspace: Workspace, slug: str) -> bool:
    try:
        return any(leave["until"] > clock.stamp() for leave in files.read_objects(_path(workspace, slug)))
    except (OSError, KeyError, TypeError):
        return False  # what cannot be read must not take the guard down with it


def use(workspace: Workspace, slug: str) -> bool:
    """Of two calls that race for leave for one, only one gets it."""
    for leave in files.read_objects(_path(workspace, slug)):
        try:
            return not leave["once"] or files.remove(_path(workspace, slug))
        except OSError:
            return False
    return False


def _path(workspace: Workspace, slug: str) -> str:
    return os.path.join(workspace.private, "allowances", checksum(slug) + ".json")
