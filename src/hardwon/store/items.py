"""Stores and queries the inbox's items: evidence that may deserve a rule, but has no draft yet."""

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import TypedDict

from hardwon.base import clock
from hardwon.base.errors import BadInput
from hardwon.base.strings import storable
from hardwon.guard.secrets import redact
from hardwon.store import calls
from hardwon.store.calls import RecordedCall
from hardwon.store.database import Store

_MOVE = "UPDATE items SET file = :file, line = :line, heading = :heading WHERE key = :key"
# An item goes when the proposal made of its words is rejected, or comes up for review with a matcher.
_PENDING = """FROM items WHERE status = 'pending'
    AND NOT EXISTS (SELECT 1 FROM proposals WHERE id = items.proposal AND (status = 'rejected'
        OR status != 'latent' AND json_extract(rule, '$[3].enforce') IN ('deny', 'ask', 'warn')))"""
_UPDATE = """UPDATE items SET text = :text, evidence = :evidence, conversations = :conversations, context = :context,
    at = :at WHERE id = :id"""
_RANKED = """ORDER BY kind != 'complaint', conversations DESC, kind != 'request', file != '',
    iif(kind IN ('request', 'failure', 'review'), json_array_length(evidence), 0) DESC,
    iif(file = '', at, '') DESC, id"""
_LOOK_BACK = 200  # calls; later ones can share the item's time
REPEATED = ("request", "failure")  # the kinds that come from several conversations
MAX_WAITING = 50  # of each of those kinds
MAX_EVIDENCE = 50
MAX_TEXT = 2000  # characters


class Evidence(TypedDict, total=False):
    """One piece of evidence for an item or a proposal. `text` is always there, and the rest depends on its origin."""

    text: str
    at: str
    source: str  # a file and line, a lesson's id or the like
    conversation: str
    event: int  # the id of a correction
    message: int  # the id of a message that the person typed
    call: int  # the id of a failed call
    error: str  # the key by which failures are grouped
    # Of a review comment:
    url: str
    comment: int
    path: str
    lines: str
    removed: bool
    suggestion: str | None


@dataclass
class Item:
    """Something in the inbox that may become a rule.

    `kind` is one of:

    instruction  a line of an instruction file, with its `heading`. A nested file's rules are limited to `folder`
    correction   what the person said; a draft that watches calls must match one of `calls`, if there are any
    complaint    the person says that `rule` was wrong to stop a call; `calls` holds it, and it must pass
    note         one of Claude Code's feedback notes, or a note in `.learnings/` or a daily log
    request      what the person asked for or reported in several conversations
    review       what reviewers asked for in several pull requests, which `conversations` counts
    failure      one error that the agent met in several conversations

    `key` identifies it when it is found again. `status` is "pending", "settled", "dismissed" or, for a correction that
    is part of a request, "grouped". `sent` is set once a model has answered for it, and `told` once the person has
    heard of it. `proposal` is the advice that the grammar made of it.

    `evidence` holds the latest times that it was said or met, as a proposal's does, and `conversations` counts all in
    which it was. `context` says what the agent did around a request or a failure.
    """

    kind: str
    text: str
    key: str
    file: str = ""
    line: int = 0
    heading: str = ""
    folder: str = ""
    conversation: str = ""
    event: int = 0
    calls: list[int] = field(default_factory=list)
    rule: str = ""
    proposal: int = 0
    at: str = ""
    status: str = "pending"
    sent: bool = False
    evidence: list[Evidence] = field(default_factory=list)
    conversations: int = 0
    context: str = ""
    told: bool = False
    id: int = 0

    @property
    def source(self) -> str:
        if self.file:
            return f"{self.file}:{self.line}" if self.line else self.file
        return f"event:{self.event}" if self.event else "conversations" if self.evidence else "teach"

    @property
    def quote(self) -> str:
        """Returns an instruction's line, without the code block that it introduces."""
        return line_without_code_block(self.text)

    @property
    def frequency_in_words(self) -> str:
        """Describes in how many conversations or pull requests the item came up. Empty if only once."""
        noun = "pull requests" if self.kind == "review" else "conversations"
        return f"in {self.conversations:,} {noun}" if self.conversations > 1 else ""

    @property
    def as_evidence(self) -> list[Evidence]:
        """Returns the item's evidence in the form that a proposal stores."""
        return self.evidence or [{"text": self.text, "source": self.source}]


_COLUMNS = [one.name for one in fields(Item) if one.name != "id"]
_INSERT = f"INSERT INTO items ({', '.join(_COLUMNS)}) VALUES ({', '.join(':' + name for name in _COLUMNS)})"


def add(store: Store, item: Item) -> bool:
    """Stores an item. If its key is known, only its place in its file is updated, and False is returned."""
    item.at = item.at or clock.iso_timestamp()
    row = _to_row(item)
    with store.transaction():
        if store.db.execute(_MOVE, row).rowcount:
            return False
        item.id = store.db.execute(_INSERT, row).lastrowid or 0
    return True


def update(store: Store, item: Item) -> None:
    """Stores an item's new evidence."""
    store.db.execute(_UPDATE, _to_row(item))


def by_key(store: Store, key: str) -> Item | None:
    row = store.db.execute("SELECT * FROM items WHERE key = ?", (key,)).fetchone()
    return _from_row(row) if row else None


def of_kind(store: Store, kind: str) -> list[Item]:
    """Returns the items of one kind, whatever their status."""
    return [_from_row(row) for row in store.db.execute("SELECT * FROM items WHERE kind = ? ORDER BY id", (kind,))]


def delete(store: Store, gone: Iterable[Item]) -> None:
    store.db.executemany("DELETE FROM items WHERE id = ?", [(item.id,) for item in gone])


def get(store: Store, number: int) -> Item | None:
    row = store.db.execute("SELECT * FROM items WHERE id = ?", (min(number, 2**62),)).fetchone()
    return _from_row(row) if row else None


def require_pending_item(store: Store, name: str | int) -> Item:
    """Returns the item that a person or an agent named. Raises BadInput unless it is pending."""
    item = require_item(store, name)
    if item.status not in ("pending", "grouped"):
        raise BadInput("already_decided", f"item {item.id} was already {item.status}")
    return item


def list_pending(store: Store) -> list[Item]:
    """Lists the pending items: complaints first, then by number of conversations, then file lines in reading order."""
    return [_from_row(row) for row in store.db.execute(f"SELECT * {_PENDING} {_RANKED}")]


def unannounced_repeats(store: Store) -> list[Item]:
    """Returns the repeated requests and failures that the person has not been told about, the commonest first."""
    sql = f"SELECT * FROM items WHERE NOT told AND kind IN {REPEATED} AND status != 'dismissed' {_RANKED}"
    return [_from_row(row) for row in store.db.execute(sql)]


def mark_announced(store: Store) -> None:
    store.db.execute(f"UPDATE items SET told = 1 WHERE NOT told AND kind IN {REPEATED}")


def count_pending(store: Store, only_unsent: bool = False) -> int:
    number: int = store.db.execute(f"SELECT count(*) {_PENDING}" + (" AND NOT sent" if only_unsent else "")).fetchone()[
        0
    ]
    return number


def cited_calls(store: Store, item: Item) -> list[RecordedCall]:
    """Returns the calls that an item cites, newest first, without those that have expired."""
    recorded = calls.calls_before(store, item.conversation, item.at, _LOOK_BACK, only_acts=False) if item.calls else []
    return [one for one in recorded if one.id in item.calls]


def mark_drafted(store: Store, item: Item) -> None:
    """Marks an item as drafted into a proposal."""
    set_status(store, item, "settled")


def close_item_for_instruction(store: Store, quote: str) -> None:
    """Closes the pending item for an instruction line, now that a rule quotes that line."""
    sql = "UPDATE items SET status = 'settled' WHERE kind = 'instruction' AND status = 'pending' AND text = ?"
    store.db.execute(sql, (quote,))


def delete_items_gone_from_file(store: Store, file: str, folder: str, keys: list[str]) -> None:
    """Deletes the pending items of a file that it no longer holds."""
    sql = """DELETE FROM items WHERE file != '' AND file = ? AND folder = ? AND status = 'pending'
        AND key NOT IN (SELECT value FROM json_each(?))"""
    store.db.execute(sql, (storable(file), storable(folder), json.dumps(keys)))


def files_with_pending_items(store: Store) -> list[tuple[str, str]]:
    """Returns each file that has pending items, with the folder that they are limited to."""
    sql = "SELECT DISTINCT file, folder FROM items WHERE file != '' AND status = 'pending'"
    return [(file, folder) for file, folder in store.db.execute(sql)]


def dismiss(store: Store, item: Item) -> None:
    set_status(store, item, "dismissed")


def decided_items(store: Store) -> list[Item]:
    """Returns the items that the person dismissed, kept as advice or made a proposal of."""
    sql = "SELECT * FROM items WHERE status = 'dismissed' OR status = 'settled' AND proposal ORDER BY id"
    return [_from_row(row) for row in store.db.execute(sql)]


def link_to_proposal(store: Store, item: Item, proposal: int) -> None:
    """Records which proposal was made from an item."""
    store.db.execute("UPDATE items SET proposal = ? WHERE id = ?", (proposal, item.id))


def mark_sent_to_model(store: Store, sent: Iterable[Item]) -> None:
    store.db.executemany("UPDATE items SET sent = 1 WHERE id = ?", [(item.id,) for item in sent])


def require_item(store: Store, name: str | int) -> Item:
    number = str(name).strip().lower().removeprefix("item:").removeprefix("#")
    item = get(store, int(number)) if number.isdecimal() and len(number) < 18 else None
    if item is None:
        raise BadInput("not_found", f"there is no item {name}; `hardwon learn --pending` lists them")
    return item


def set_status(store: Store, item: Item, status: str) -> None:
    item.status = status
    store.db.execute("UPDATE items SET status = ? WHERE id = ?", (status, item.id))


def _from_row(row: sqlite3.Row) -> Item:
    lists = {name: json.loads(row[name]) for name in ("calls", "evidence")}
    return Item(**{**row, **lists, "sent": bool(row["sent"]), "told": bool(row["told"])})


def _to_row(item: Item) -> dict[str, object]:
    row = vars(item) | {name: redact(getattr(item, name)) for name in ("text", "heading", "context")}
    row |= {name: storable(getattr(item, name)) for name in ("file", "folder")}
    evidence = [piece | {"text": redact(piece["text"])} for piece in item.evidence]
    return row | {"calls": json.dumps(item.calls), "evidence": json.dumps(evidence)}


def clip_text(text: str) -> str:
    text = redact(text)  # first, so that the cut leaves no half of a secret
    return text if len(text) <= MAX_TEXT else text[: MAX_TEXT - 1] + "…"


def merge_evidence(old: list[Evidence], new: list[Evidence]) -> list[Evidence]:
    """Merges two lists of evidence without duplicates. Over the limit, it keeps the first piece and the newest ones."""
    pieces = list({_evidence_key(piece): piece for piece in (*old, *new)}.values())
    return [*pieces[:1], *pieces[1:][1 - MAX_EVIDENCE :]]


def line_without_code_block(text: str) -> str:
    return " ".join(text.partition("\n```")[0].split())


def count_conversations(evidence: list[Evidence]) -> int:
    return len({piece["conversation"] for piece in evidence if piece.get("conversation")})


def count_pull_requests(evidence: list[Evidence]) -> int:
    return len({piece["url"].partition("#")[0] for piece in evidence if piece.get("url")})


def _evidence_key(piece: Evidence) -> tuple[object, ...]:
    return piece.get("text"), piece.get("conversation"), piece.get("source"), piece.get("at")
