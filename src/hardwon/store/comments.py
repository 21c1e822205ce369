"""Stores review comments."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, fields

from hardwon.store.database import Store
from hardwon.store.items import Evidence
from hardwon.store.messages import GONE

MAX_COMMENTS = 25_000  # the latest are looked at
_LISTED = "IN (SELECT value FROM json_each(?))"


@dataclass(eq=False)
class Comment:
    """A review comment on a pull request.

    `lines` are those commented on, and `suggestion` is what the reviewer would put in their place.
    """

    url: str
    number: int
    reply_to: int
    at: str
    path: str
    text: str
    lines: str
    removed: bool
    suggestion: str | None
    sent: bool = False
    id: int = 0

    @property
    def pull_request_url(self) -> str:
        return self.url.partition("#")[0]

    @property
    def as_evidence(self) -> Evidence:
        """Returns the comment as a piece of evidence."""
        return {
            "text": self.text or "(a suggestion)",
            "at": self.at,
            "url": self.url,
            "comment": self.id,
            "path": self.path,
            "lines": self.lines,
            "removed": bool(self.removed),
            "suggestion": self.suggestion,
        }


_COLUMNS = [one.name for one in fields(Comment) if one.name != "id"]
_PUT = f"""INSERT INTO comments ({", ".join(_COLUMNS)}) VALUES ({", ".join(":" + name for name in _COLUMNS)})
    ON CONFLICT (url) DO UPDATE SET text = :text, suggestion = :suggestion WHERE text != '{GONE}'"""


def put(store: Store, found: Iterable[Comment]) -> int:
    """Stores comments, or their new text if they were edited. Returns how many are new."""
    with store.transaction():
        before = count(store)
        store.db.executemany(_PUT, map(vars, found))
        return count(store) - before


def count(store: Store) -> int:
    number: int = store.db.execute("SELECT count(*) FROM comments").fetchone()[0]
    return number


def latest(store: Store) -> list[Comment]:
    """Returns the comments that start a thread, newest first."""
    sql = "SELECT * FROM comments WHERE NOT reply_to AND text != ? ORDER BY at DESC, id DESC LIMIT ?"
    return [Comment(**row) for row in store.db.execute(sql, (GONE, MAX_COMMENTS))]


def get_many(store: Store, ids: list[int]) -> list[Comment]:
    sql = f"SELECT * FROM comments WHERE text != ? AND id {_LISTED} ORDER BY at"
    return [Comment(**row) for row in store.db.execute(sql, (GONE, json.dumps(ids)))]


def replies(store: Store, comment: Comment) -> list[str]:
    sql = "SELECT text FROM comments WHERE reply_to AND reply_to = ? AND text NOT IN ('', ?) ORDER BY at"
    return [text for (text,) in store.db.execute(sql, (comment.number, GONE))]


def mark_sent_to_model(store: Store, ids: list[int]) -> None:
    store.db.execute(f"UPDATE comments SET sent = 1 WHERE id {_LISTED}", (json.dumps(ids),))
