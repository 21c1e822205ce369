"""Where each other tool keeps its files in a project, and which of them have been brought over."""

from pathlib import Path

from hardwon.db import marks
from hardwon.db.database import Store
from hardwon.inbox.documents import learnings

BY_TOOL = {
    "aioson": ".aioson",
    "learning-loop": "memory/learning",
    "cursor": ".cursor/rules",
    "claude": ".claude/rules",
    "learnings": learnings.FOLDER,
    "hookify": ".claude/hookify.*.md",
}
_MARK = "migrated {}"


def mark_migrated(store: Store, tool: str) -> None:
    marks.put(store, _MARK.format(tool), True)


def unmigrated(store: Store) -> list[str]:
    root = Path(store.workspace.root)
    present = {tool: place for tool, place in BY_TOOL.items() if any(root.glob(place))}
    if not any(path.name.lower() in learnings.OF_THE_SKILL for path in root.glob(f"{learnings.FOLDER}/*")):
        present.pop("learnings", None)  # plain notes are for `learn`
    return [place for tool, place in present.items() if not marks.get(store, _MARK.format(tool))]
