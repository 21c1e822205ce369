"""Finds other tools' files for `migrate`. A module for each tool reads them into `SourceData`; `storing` saves that."""

from pathlib import Path

from hardwon.inbox.documents import learnings
from hardwon.store import marks
from hardwon.store.database import Store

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


def unmigrated_source_paths(store: Store) -> list[str]:
    root = Path(store.workspace.root)
    present = {tool: place for tool, place in BY_TOOL.items() if any(root.glob(place))}
    if not any(path.name.lower() in learnings.OF_THE_SKILL for path in root.glob(f"{learnings.FOLDER}/*")):
        present.pop("learnings", None)  # plain notes are for `learn`
    return [place for tool, place in present.items() if not marks.get(store, _MARK.format(tool))]
