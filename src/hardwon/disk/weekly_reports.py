"""Weekly reports, kept in the private folder as reports/KIND-2026-W10.json."""

import json
import os
from typing import Any

from hardwon.disk import files
from hardwon.disk.workspace import Workspace
from hardwon.model import clock

KEPT = 104  # of each kind


def keep(workspace: Workspace, kind: str, report: dict[str, Any]) -> str:
    """Writes this week's report, in place of an earlier one of the same week. Returns its path."""
    workspace.private_folder("reports")
    path = _path(workspace, kind, clock.week(clock.today()))
    files.write_atomic(path, json.dumps(report, indent=1) + "\n", follow=False)
    for week in weeks(workspace, kind)[:-KEPT]:
        files.remove(_path(workspace, kind, week))
    return path


def weeks(workspace: Workspace, kind: str) -> list[str]:
    """Those that have a report, oldest first."""
    names = files.listing(os.path.join(workspace.private, "reports"), ".json")
    return [name.removeprefix(f"{kind}-").removesuffix(".json") for name in names if name.startswith(f"{kind}-")]


def _path(workspace: Workspace, kind: str, week: str) -> str:
    return os.path.join(workspace.private, "reports", f"{kind}-{week}.json")
