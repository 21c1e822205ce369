"""What an earlier cache held, so that a conflict or a typo in a file does not switch off what was in force."""

import json
import sqlite3
import zlib
from contextlib import suppress
from typing import Any

from hardwon.model.errors import BadInput
from hardwon.model.rule import Rule
from hardwon.rules import fields, weakening

HOLDS = "; the last good version holds"
_UNREADABLE = (sqlite3.Error, ValueError, LookupError, TypeError, BadInput)  # the cache may be damaged or outdated
_TYPO = ("did you mean", "is read as text")


def rule(previous: sqlite3.Connection | None, path: str) -> Rule | None:
    with suppress(*_UNREADABLE):
        sql = "SELECT slug, rule, crc FROM files WHERE path = ? AND active"
        for slug, compiled, crc in previous.execute(sql, (path,)) if previous else ():
            title, body, given = json.loads(compiled)[:3]
            return Rule(slug, title, body, fields.checked(given)) if zlib.crc32(compiled) == crc else None
    return None


def text(previous: sqlite3.Connection | None, path: str) -> str:
    with suppress(*_UNREADABLE):
        for (found,) in previous.execute("SELECT text FROM files WHERE path = ?", (path,)) if previous else ():
            return str(found)
    return ""


def weakened(previous: sqlite3.Connection | None, current: sqlite3.Connection) -> dict[str, str]:
    """Returns the earlier text of each file whose rule is gone, may stop less, or says something else."""
    found, sql = {}, "SELECT path, crc FROM files WHERE active"
    now = dict(current.execute(sql))
    with suppress(*_UNREADABLE):
        for path in [path for path, crc in previous.execute(sql) if now.get(path) != crc] if previous else ():
            old, new = rule(previous, path), rule(current, path)
            if old and (not new or weakening.losses(old, new) or _wording(old) != _wording(new)):
                found[path] = text(previous, path)
    return {path: earlier for path, earlier in found.items() if earlier}


def _wording(rule: Rule) -> str:
    """Returns what the agent is told, less all that a formatter changes."""
    return "".join(filter(str.isalnum, f"{rule.title} {rule.body} {rule.load}"))


def settings(previous: sqlite3.Connection | None) -> dict[str, Any]:
    with suppress(*_UNREADABLE):
        for head, crc in previous.execute("SELECT head, crc FROM head") if previous else ():
            return dict(json.loads(head)["config"]) if zlib.crc32(head) == crc else {}
    return {}


def typos(warnings: list[str]) -> list[str]:
    return [warning for warning in warnings if any(mark in warning for mark in _TYPO)]


def is_spoilt(good: Rule, read: Rule) -> bool:
    """For a file with a typo: whether that is new, and the rule now stops less, as after `comand:` for `command:`."""
    had = {message for _, message in fields.warnings(good.fields)}
    is_new = not read.fields or any(one not in had for one in typos([one for _, one in fields.warnings(read.fields)]))
    return is_new and bool(weakening.losses(good, read))
