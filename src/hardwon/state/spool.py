"""Where hooks leave what they saw. A hook never waits for the database: the next command stores its entries.

Each batch is a file of its own, so no writer can race the reader.
"""

from __future__ import annotations

import os
import time

from hardwon.disk import files
from hardwon.model import quick_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from hardwon.disk.workspace import Workspace

SUFFIX = ".jsonl"
_LONG = 100  # files


def is_long(workspace: Workspace) -> bool:
    return len(files.listing(os.path.join(workspace.private, "spool"), SUFFIX)) > _LONG


def leave(folder: str, entries: list[dict[str, Any]]) -> None:
    """The entries must be redacted already."""
    name = f"{time.time_ns():020}-{os.urandom(4).hex()}{SUFFIX}"
    files.write_atomic(
        os.path.join(folder, name), "".join(quick_json.dumps(one) + "\n" for one in entries), follow=False
    )
