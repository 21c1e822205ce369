"""Redacts what is stored already, in a database or in a JSON file."""

import json
import re
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

from hardwon.model.redaction import redact, secrets_in
from hardwon.model.rule import Rule
from hardwon.model.secret_cues import HIDDEN, holds_secrets
from hardwon.model.strings import checksum
from hardwon.rules.redacting import without_secrets

# Columns and keys that hold ids or times, which can look random.
_IDS = re.compile(
    r"(?:id|key|copy|conversation|target|slug|name|stamp|trace|client|url|day|.*\bat|.*_at|(?:held|turn) .*)"
)
_NO_TEXT = ("search", "sqlite_", "seen", "committed")  # tables, by the start of their names


class Redactor:
    """Collects secrets in a first pass, so that a second also hides them where nothing marks them."""

    def __init__(self) -> None:
        self.secrets: set[str] = set()
        self.slugs: dict[str, str] = {}  # old and new
        self._known: re.Pattern[str] | None = None
        self._hidden = lru_cache(maxsize=20_000)(self._hide)

    def settle(self) -> None:
        """Ends the first pass."""
        known = sorted({*self.slugs, *self.secrets}, key=len, reverse=True)
        ends = dict.fromkeys(self.slugs, r"(?![a-z0-9])")
        self._known = re.compile("|".join(re.escape(one) + ends.get(one, "") for one in known) or "(?!)", re.I)
        self._hidden.cache_clear()

    def text(self, text: str, is_id: bool = False) -> str:
        return self._hidden(text, is_id or (text.startswith("/") and " " not in text))

    def data(self, value: Any, name: str = "") -> Any:
        if isinstance(value, str):
            return self.text(value, bool(_IDS.fullmatch(name)))
        if isinstance(value, list):
            return [self.data(one, name) for one in value]
        if not isinstance(value, dict):
            return value
        if isinstance(value.get("path"), str) and holds_secrets(value["path"]):
            value = value | {side: "" for side in ("before", "after", "content") if value.get(side)}
        return {self.text(key, True): self.data(one, key) for key, one in value.items()}

    def rule(self, rule: Rule) -> Rule:
        safe = without_secrets(rule)
        self.text(f"{rule.title}\n{rule.body}")  # only to collect
        if safe.slug != rule.slug and rule.slug not in self.slugs:
            self.slugs[rule.slug] = safe.slug
        examples = {"examples": self.data(safe.examples)} if safe.examples else {}
        slug = self.slugs.get(rule.slug, rule.slug)
        return Rule(slug, self.text(safe.title), self.text(safe.body), safe.fields | examples)

    def json_or_text(self, text: str, name: str = "") -> str:
        """Redacts JSON or plain text. Text that needs no change keeps its spelling."""
        if text.startswith(("{", "[", '"')):
            with suppress(ValueError, RecursionError):
                old = json.loads(text)
                return text if (new := self._parsed(old, name)) == old else json.dumps(new)
        return self.text(text, bool(_IDS.fullmatch(name)))

    def _parsed(self, value: Any, name: str) -> Any:
        if name == "rule" and isinstance(value, list) and len(value) == 4:  # a proposal's
            rule = self.rule(Rule(*value))
            return [rule.slug, rule.title, rule.body, rule.fields]
        if name == "draft" and isinstance(value, dict):  # a lesson's
            return self.rule(Rule("", "", "", value)).fields
        if name == "amendment" and isinstance(value, dict):
            return {side: self._parsed(fields, "draft") for side, fields in value.items()}
        return self.data(value, name)

    def _hide(self, text: str, is_id: bool) -> str:
        if self._known:
            text = self._known.sub(lambda found: self.slugs.get(found[0], HIDDEN), text)
        hidden = text if is_id else redact(text)
        if hidden != text and not self._known:
            self.secrets.update(secrets_in(text))
        return hidden


Cell = tuple[str, str, dict[str, Any], str]  # table, column, the row's primary key, new text


def cells(db: sqlite3.Connection, redactor: Redactor) -> Iterator[Cell]:
    """Yields each stored text that redaction would change."""
    for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
        if table.startswith(_NO_TEXT):
            continue
        described = db.execute("SELECT name, pk FROM pragma_table_info(?)", (table,)).fetchall()
        names = [name for name, _ in described]
        keys = [name for name, is_key in described if is_key] or ["rowid"]
        for row in db.execute(f'SELECT {", ".join(keys)}, * FROM "{table}"'):
            values = tuple(row)
            if table == "marks" and values[0] == "database id":
                continue
            for name, old in zip(names, values[len(keys) :], strict=True):
                if isinstance(old, str) and len(old) > 5 and (new := redactor.json_or_text(old, name)) != old:
                    yield table, name, dict(zip(keys, values, strict=False)), new


def rewrite(db: sqlite3.Connection, redactor: Redactor) -> None:
    """Redacts every stored text.

    Call it in a transaction: history is append-only, and the trigger that keeps it so is lifted meanwhile.
    """
    [guard] = db.execute("SELECT sql FROM sqlite_master WHERE name = 'history_is_closed_once'").fetchone()
    rows: dict[tuple[str, tuple[tuple[str, Any], ...]], dict[str, str]] = {}
    for table, column, key, new in cells(db, redactor):
        rows.setdefault((table, tuple(key.items())), {})[column] = new
    db.execute("DROP TRIGGER history_is_closed_once")
    for (table, row_key), changed in rows.items():
        sql = f'UPDATE "{table}" SET {", ".join(f"{name} = ?" for name in changed)}'
        sql += f" WHERE {' AND '.join(f'{name} = ?' for name, _ in row_key)}"
        ids = [value for _, value in row_key]
        try:
            db.execute(sql, (*changed.values(), *ids))
        except sqlite3.IntegrityError:  # two rows differed only in their secrets
            unique = ("key", *(name for name, _ in row_key))
            marked = [f"{new} {checksum(ids)[:4]}" if name in unique else new for name, new in changed.items()]
            db.execute(sql, (*marked, *ids))
    db.execute(guard)
