"""Notices: messages to the person about what Hardwon did by itself."""

from hardwon.db.database import Store
from hardwon.model import clock
from hardwon.model.redaction import redact


def give(store: Store, level: str, topic: str, message: str) -> None:
    """Stores the notice. It is shown at once in a terminal, or else at the next start."""
    message = redact(message)
    if store.announce:
        store.announce(level, f"{topic}: {message}")
    row = (clock.stamp(), level, redact(topic), message, store.announce is not None)
    store.db.execute("INSERT INTO notices VALUES (NULL, ?, ?, ?, ?, ?)", row)


def take_unshown(store: Store) -> list[str]:
    sql = "SELECT message FROM notices WHERE NOT shown ORDER BY id"
    if not store.db.execute(sql).fetchone():
        return []
    with store.transaction():
        messages = [row[0] for row in store.db.execute(sql)]
        store.db.execute("UPDATE notices SET shown = 1 WHERE NOT shown")
    return list(dict.fromkeys(messages))


def latest(store: Store, limit: int = 50) -> list[dict[str, str]]:
    sql = "SELECT at, level, topic, message FROM notices ORDER BY id DESC LIMIT ?"
    return [dict(row) for row in store.db.execute(sql, (limit,))]
