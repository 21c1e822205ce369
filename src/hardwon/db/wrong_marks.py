"""Marking a firing as wrong, and taking the mark back with all that it counted for."""

from hardwon.db import events
from hardwon.db.database import Store
from hardwon.model.event import Event

_ENDS_A_SAVE = "('override', 'warning', 'violation', 'wrong')"


def add(store: Store, firing: Event) -> bool:
    """Marks a firing as wrong. Returns False if it was marked already."""
    mark = Event("wrong", target=firing.target, conversation=firing.conversation, problem=firing.problem)
    mark.source, mark.key, mark.data = "person", f"wrong {firing.id}", {"event": firing.id}
    return events.add(store, mark) is not None


def list_all(store: Store, target: str) -> list[Event]:
    """The latest first. Each has its firing's id as `data["event"]`."""
    return events.latest(store, ["wrong"], target, -1)


def remove(store: Store, mark: Event) -> None:
    values = vars(mark) | {"key": events.digest(f"wrong {mark.data['event']}")}
    same = "target != '' AND target = :target AND conversation = :conversation"
    for sql in (
        "DELETE FROM events WHERE id = :id",
        "DELETE FROM seen WHERE key = :key",
        "INSERT INTO tally VALUES (:at, :type, :category, :sentiment, :target, -:count, 0)",
        f"""INSERT OR IGNORE INTO saves SELECT target, conversation, at FROM events WHERE {same} AND type = 'stopped'
            AND id > (SELECT coalesce(max(id), 0) FROM events WHERE {same} AND type IN {_ENDS_A_SAVE})
            ORDER BY id LIMIT 1""",
    ):
        store.db.execute(sql, values)
