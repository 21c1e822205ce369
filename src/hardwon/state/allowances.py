"""Temporary permission to bypass a rule: for the call that it stopped, for the next call, or for a time."""

from __future__ import annotations

import os

from hardwon.disk import files
from hardwon.disk.workspace import Workspace
from hardwon.model import clock, quick_json
from hardwon.model.strings import checksum
from hardwon.state.memory import Memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any


def note_stop(workspace: Workspace, slug: str, acts: Sequence[str], call: str) -> None:
    stops = Memory(workspace, "proofs", "stops")
    stops.set(slug, [clock.now(), list(acts), call])
    stops.save()
    stops.compact()


def last_stop(workspace: Workspace, slug: str) -> tuple[list[str], str]:
    """Returns the acts that the rule last stopped, and the call in words. Both are empty after a day."""
    stop: list[Any] = Memory(workspace, "proofs", "stops").get(slug, [0.0, [], ""])
    return (stop[1], stop[2]) if abs(clock.now() - stop[0]) < clock.DAY else ([], "")


def grant(workspace: Workspace, slug: str, seconds: float | None, acts: Sequence[str] = ()) -> str:
    """Returns when it ends. One for a single call lapses after a day, so that a forgotten one is no standing hole."""
    until = clock.stamp(clock.now() + (seconds or clock.DAY))
    workspace.private_folder("allowances")
    allowance = {"until": until, "once": seconds is None, "acts": list(acts)}
    files.write_atomic(_path(workspace, slug), quick_json.dumps(allowance), follow=False)
    return until


def holds(workspace: Workspace, slug: str, acts: Sequence[str]) -> bool:
    try:
        found = (one for one in files.read_objects(_path(workspace, slug)) if one["until"] > clock.stamp())
        return any(set(one.get("acts") or acts).issuperset(acts) for one in found)
    except (OSError, KeyError, TypeError):
        return False  # what cannot be read must not take the guard down with it


def use(workspace: Workspace, slug: str) -> bool:
    """Spends an allowance. Of two calls that race for a single one, only one gets it."""
    for allowance in files.read_objects(_path(workspace, slug)):
        try:
            if allowance.get("acts"):
                note_stop(workspace, slug, [], "")
            return not allowance["once"] or files.remove(_path(workspace, slug))
        except OSError:
            return False
    return False


def _path(workspace: Workspace, slug: str) -> str:
    return os.path.join(workspace.private, "allowances", checksum(slug) + ".json")
