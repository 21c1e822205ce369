"""Permanently erases the text of an event or of evidence, from the database, indexes, backups and private files."""

import json
import os
import sqlite3
from collections.abc import Callable
from functools import partial
from pathlib import Path

from hardwon.base import files
from hardwon.base.conversation import Conversation
from hardwon.base.errors import BadInput
from hardwon.base.event import RECORDED, Event
from hardwon.store import backups, event_archive, events, messages, scrubbing
from hardwon.store.database import Store
from hardwon.store.items import Evidence, count_conversations, count_pull_requests
from hardwon.store.messages import GONE

_SHORTEST = 8  # characters; a shorter text would also be found where it is no copy
# Where an event's text can have been copied to, and what narrows each place to that event.
_COPIES = {
    "calls": (("command", "error", "changes", "causes"), "conversation = :conversation"),
    "call_details": (("details",), "call IN (SELECT id FROM calls WHERE conversation = :conversation)"),
    "fixes": (("failed", "fixed"), "conversation = :conversation"),
    "events": (("problem", "data"), f"conversation = :conversation AND type NOT IN {RECORDED}"),
    "lessons": (("title", "evidence"), "1"),
    "proposals": (("evidence", "note"), "1"),
    "items": (("text", "heading", "evidence", "context"), "1"),
    "notices": (("message",), "1"),
    "marks": (("value",), "1"),
}


def forget_event(store: Store, number: int, dry_run: bool = False) -> Event:
    """Erases an event's text everywhere. The event itself stays, so counts do not change. Safe to run again."""
    archived = (_find_in_archive(path, number) for path in _archive_files(store))
    event = events.get(store, number) or next(filter(None, archived), None)
    if event is None:
        raise BadInput("not_found", f"there is no event {number}; `hardwon list events --all` shows them")
    if not dry_run:
        erase_event_texts(store, [event])
    return event


def forget_evidence(store: Store, pieces: list[Evidence]) -> None:
    """Removes quoted messages and errors, with the events that hold them too."""
    found = {}
    for piece in (piece for piece in pieces if piece["text"] != GONE):
        kind, source = ("failure", "tool") if "error" in piece else ("correction", "person")
        sql = "SELECT * FROM events WHERE type IN (?, 'feedback') AND conversation = ? AND instr(problem, ?)"
        for row in store.db.execute(sql, (kind, piece["conversation"], piece["text"])):
            if kind == "failure" or row["problem"] == piece["text"]:
                found[row["id"]] = events.from_row(row)
        stand_in = Event(kind, problem=piece["text"], conversation=piece["conversation"], source=source)
        stand_in.data = {"call": piece.get("call", 0)}
        found[piece["conversation"], piece["text"]] = stand_in
    erase_event_texts(store, list(found.values()))


def forget_comments(store: Store, urls: list[str]) -> None:
    """Removes the text of review comments. Their addresses stay, so that they are not read again."""

    def scrub(db: sqlite3.Connection) -> None:
        sql = f"UPDATE comments SET text = '{GONE}', lines = '', suggestion = NULL WHERE url = ?"
        db.executemany(sql, [(url,) for url in urls])
        _drop_evidence(db, lambda piece: piece.get("url") not in urls)

    for path in backups.list_all(store.workspace):
        scrubbing.scrub_backup(path, scrub)
    with store.transaction():
        scrub(store.db)
    scrubbing.purge_deleted_text(store)


def erase_event_texts(store: Store, erased: list[Event]) -> None:
    def scrub(db: sqlite3.Connection) -> None:
        for event in erased:
            _scrub_database(db, event, _event_texts(event))

    # The database goes last: while it holds the text, a second run knows what to look for.
    for path in backups.list_all(store.workspace):
        scrubbing.scrub_backup(path, scrub)
    with store.transaction():
        for event in erased:
            _scrub_files(store, event, _event_texts(event))
        scrub(store.db)
        for archive in _archive_files(store):
            for event in (event for event in erased if event.id):
                _scrub_archive(archive, event.id)
    scrubbing.purge_deleted_text(store)


def _archive_files(store: Store) -> list[Path]:
    folder = event_archive.folder(store)
    return [Path(folder, name) for name in files.list_folder(folder, ".jsonl")]


def _event_texts(event: Event) -> list[str]:
    """Returns every text stored in an event, both plain and JSON-escaped, longest first, so that all can be erased."""
    example = event.data.get("example")
    pieces = [event.problem, event.solution, event.data.get("statement"), event.data.get("command")]
    pieces += _leaf_values(example)
    if event.type == "failure":
        pieces.append(event.problem.removeprefix(event.data.get("command", "")).strip())
    plain = [piece for piece in pieces if isinstance(piece, str) and len(piece) >= _SHORTEST and piece != GONE]
    return sorted({form for piece in plain for form in (piece, json.dumps(piece)[1:-1])}, key=len, reverse=True)


def _leaf_values(value: object) -> list[object]:
    nested = value.values() if isinstance(value, dict) else value if isinstance(value, list) else None
    return [value] if nested is None else [leaf for one in nested for leaf in _leaf_values(one)]


def _scrub_database(db: sqlite3.Connection, event: Event, texts: list[str]) -> None:
    blank = "problem = ?, solution = '', tags = '[]', data = '{}'"
    db.execute(f"UPDATE events SET {blank} WHERE id = ?", (GONE, event.id))
    for tag in event.tags:
        key = (event.at[:10], tag, event.type)
        db.execute("UPDATE daily_tags SET count = count - ? WHERE (day, tag, type) = (?, ?, ?)", (event.count, *key))
        db.execute("DELETE FROM daily_tags WHERE count <= 0 AND (day, tag, type) = (?, ?, ?)", key)
    if event.type == "failure":
        db.execute("DELETE FROM fixes WHERE conversation = ?", (event.conversation,))
    # A proposal that was drafted from the event holds its words, reshaped.
    db.execute("DELETE FROM proposals WHERE json_extract(evidence, '$[0].event') = ? AND target = ''", (event.id,))
    db.execute("DELETE FROM items WHERE event = ? AND event", (event.id,))
    if event.source == "person" and event.problem not in ("", GONE):
        messages.record_forgotten_message(db, event.problem)
    db.execute(f"UPDATE calls SET error = '{GONE}', causes = '[]' WHERE id = ?", (event.data.get("call"),))
    db.execute("UPDATE messages SET steps = NULL WHERE conversation = ?", (event.conversation,))
    _drop_evidence(db, partial(_is_unrelated_evidence, event))
    for text in texts:
        # The event has only the start of a long command, and the call's details repeat pieces of it.
        same = "conversation = ? AND substr(command, 1, ?) = ?", (event.conversation, len(text), text)
        db.execute(f"DELETE FROM call_details WHERE call IN (SELECT id FROM calls WHERE {same[0]})", same[1])
        db.execute(
            f"UPDATE calls SET command = '{GONE}', error = '', causes = NULL, changes = '[]' WHERE {same[0]}", same[1]
        )
        for table, (columns, narrowed) in _COPIES.items():
            for column in columns:
                change = f"{column} = replace({column}, :text, :gone) WHERE {narrowed} AND instr({column}, :text)"
                db.execute(
                    f"UPDATE {table} SET {change}", {"text": text, "gone": GONE, "conversation": event.conversation}
                )


def _is_unrelated_evidence(event: Event, piece: Evidence) -> bool:
    if "error" in piece:
        return event.type != "failure" or piece["conversation"] != event.conversation
    return "message" not in piece or piece["text"] != event.problem


def _drop_evidence(db: sqlite3.Connection, is_kept: Callable[[Evidence], bool]) -> None:
    """Removes pieces of evidence from items and proposals, and deletes an item that has none left."""
    for table in ("proposals", "items"):
        for number, stored in db.execute(f"SELECT id, evidence FROM {table} WHERE evidence != '[]'").fetchall():
            kept = list(filter(is_kept, pieces := json.loads(stored)))
            if len(kept) == len(pieces):
                continue
            db.execute(f"UPDATE {table} SET evidence = ? WHERE id = ?", (json.dumps(kept), number))
            if table == "items" and kept:
                sql = "UPDATE items SET text = ?, conversations = ?, context = '' WHERE id = ?"
                db.execute(sql, (kept[-1]["text"], count_conversations(kept) or count_pull_requests(kept), number))
            elif table == "items":
                db.execute("DELETE FROM items WHERE id = ?", (number,))


def _scrub_files(store: Store, event: Event, texts: list[str]) -> None:
    for path in scrubbing.unreadable_database_copies(store.workspace):
        files.remove(path)
    for path in (one for one in scrubbing.private_text_files(store.workspace) if one.parent.name != "archive"):
        old = new = path.read_bytes().decode(errors="replace")
        for text in texts:
            new = new.replace(text, GONE)
        if new != old:
            files.write_atomic(path, new, follow=False)
    if event.type == "failure":  # the hook remembers a failed command word by word, and its error in lower case
        conversation = Conversation.load(store.workspace, event.conversation)
        for name in conversation.failed.names():
            conversation.failed[name] = [GONE]
        for key in [key for key in conversation.memory.values if key.startswith("failure ")]:
            conversation.memory.set(key, None)
        if os.path.exists(conversation.memory.path):
            conversation.memory.compact(after=0)


def _find_in_archive(path: Path, number: int) -> Event | None:
    with path.open("rb") as file:
        return next((Event(**json.loads(line)) for line in file if _line_has_event_id(line, number)), None)


def _scrub_archive(path: Path, number: int) -> None:
    """Blanks an event's text in an archive file. The file's size is kept, since compaction uses it to detect damage."""
    with path.open("rb+") as file:
        while line := file.readline():
            if _line_has_event_id(line, number):
                blank = json.loads(line) | {"problem": "", "solution": "", "tags": [], "data": {}}
                file.seek(-len(line), os.SEEK_CUR)
                file.write(
                    json.dumps(blank, ensure_ascii=False, separators=(",", ":")).encode().ljust(len(line) - 1) + b"\n"
                )


def _line_has_event_id(line: bytes, number: int) -> bool:
    return str(number).encode() in line[:40] and line.endswith(b"\n") and json.loads(line)["id"] == number
