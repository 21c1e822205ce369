"""Where each other tool keeps its files in a project, and which of them have been brought over."""

from pathlib import Path

from hardwon.db import marks
from hardwon.db.database import Store

BY_TOOL = {
    "aioson": ".aioson",
    "learning-loop": "memory/learning",
    "cursor": ".cursor/rules",
    "claude": ".claude/rules",
    "learnings": ".learnings",
    "hookify": ".claude/hookify.*.md",
}
_MARK = "migrated {}"


def mark_migrated(store: Store, tool: str) -> None:
    marks.put(store, _MARK.format(tool), True)


def unmigrated(store: Store) -> list[str]:
    root = Path(store.workspace.root)
    present = {tool: place for tool, place in BY_TOOL.items() if any(root.glob(place))}
    return [place for tool, place in present.items() if not marks.get(store, _MARK.format(tool))]
