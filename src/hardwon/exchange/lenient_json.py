"""Reads the loosely written JSON of other tools and their agents."""

import json
import os
import re
from collections.abc import Mapping
from typing import IO, Any

from hardwon.base import clock, dates
from hardwon.base.errors import BadInput, CorruptData
from hardwon.base.strings import printable

MAX_BYTES = 16 * 1024 * 1024
MAX_DEPTH = 32
_MAX_COUNT = 10**9
_WORDED = {"testing": 0.5, "proven": 0.9, "high": 0.8, "medium": 0.6, "low": 0.4}


class JsonFile:
    """Parses another tool's JSON file into `value`.

    Raises CorruptData if it is not JSON, and BadInput if it is too large.
    """

    def __init__(self, stream: IO[bytes], name: str) -> None:
        data = stream.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise BadInput.in_file("too_large", name, 0, f"larger than {MAX_BYTES >> 20} MB")
        if not data.strip():
            raise CorruptData.in_file("bad_json", name, 1, "not JSON: the file is empty")
        try:
            self._text = data.decode(json.detect_encoding(data))
            self.value: Any = json.loads(self._text, parse_constant=str)
            too_deep = _is_too_deep(self.value)
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise CorruptData.in_file("bad_json", name, line, "not UTF-8; save the file as UTF-8") from None
        except ValueError as error:
            problem = f"not JSON: {getattr(error, 'msg', error)}"
            raise CorruptData.in_file("bad_json", name, getattr(error, "lineno", 1), problem) from None
        except RecursionError:
            too_deep = True
        if too_deep:
            raise BadInput.in_file("too_large", name, 0, f"nests deeper than {MAX_DEPTH}")

    @classmethod
    def read(cls, path: str | os.PathLike[str], name: str) -> "JsonFile":
        with open(path, "rb") as stream:
            return cls(stream, name)

    def entries(self, key: str) -> list[Any] | None:
        """Returns the entries of a bare array, or of the array under `key`."""
        entries = self.value if isinstance(self.value, list) else with_snake_keys(self.value, False).get(key)
        return entries if isinstance(entries, list) else None

    def entries_with_line_numbers(self, key: str) -> list[tuple[int, Any]]:
        """Returns the array's entries as (line number, entry) pairs."""
        entries = self.entries(key) or []
        found = re.search(r"\[" if entries is self.value else rf'(?i)"\s*{key}\s*"\s*:\s*\[', self._text)
        return list(zip(self._entry_line_numbers(found.end() if found else 0, len(entries)), entries, strict=True))

    def _entry_line_numbers(self, at: int, count: int) -> list[int]:
        lines: list[int] = []
        line, counted, decoder, gap = 1, 0, json.JSONDecoder(), re.compile(r"[^\s,]")
        while len(lines) < count and (start := gap.search(self._text, at)):
            line, counted = line + self._text.count("\n", counted, start.start()), start.start()
            try:
                at = decoder.raw_decode(self._text, counted)[1]
            except ValueError:  # another array has the same name
                break
            lines.append(line)
        return lines + [line] * (count - len(lines))


def with_snake_keys(record: Any, drop_empty: bool = True) -> dict[str, Any]:
    """Converts an object's keys to snake_case. Returns an empty dict for a value that is not an object."""
    pairs = record.items() if isinstance(record, Mapping) else ()
    return {snake_case(key): value for key, value in pairs if not (drop_empty and value in (None, "", [], {}))}


def snake_case(name: object) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[ -]", "_", str(name).strip()).lower()


def text_field(record: Mapping[str, Any], *names: str) -> str:
    """Returns the first of the named values that the record has, without terminal control codes."""
    value = next((record[name] for name in names if record.get(name) is not None), "")
    return printable(strip_colours("\n".join(map(str, value)) if isinstance(value, list) else str(value))).strip()


def strip_colours(copied: str) -> str:
    """Removes terminal colour codes, which agents paste along with errors."""
    return re.sub(r"\x1b\[[\d;]*m", "", copied)


def string_list(value: Any) -> list[str]:
    """Reads a list, or comma-separated text such as `a, b`, as strings. Commas inside `{a,b}` do not split."""
    parts = value if isinstance(value, list) else re.findall(r"(?:\{[^{}]*\}|[^,])+", str(value or ""))
    return [word for part in parts if part is not None and (word := str(part).strip().strip("\"'"))]


def parse_bool(value: Any) -> bool:
    return str(value).strip().lower() in ("true", "yes", "on", "1")


def count_field(record: Mapping[str, Any], name: str) -> int:
    """Reads a count from a record. Raises ValueError."""
    value = record.get(name) or 0
    try:
        return len(value) if isinstance(value, list) else min(max(int(float(value)), 0), _MAX_COUNT)
    except (ValueError, TypeError, OverflowError):
        raise ValueError(f"{name}: {str(value)[:40]!r} is not a count") from None


def timestamp_field(record: Mapping[str, Any], *names: str) -> str:
    """Parses the first of the named date fields that the record has, or returns empty. Raises ValueError."""
    name = next((name for name in names if text_field(record, name).strip("-–—")), "")
    try:
        return clock.iso_timestamp(dates.parse(record[name])) if name else ""
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None


def confidence_field(record: Mapping[str, Any]) -> float | None:
    """Reads a score, a word, a mark out of 5 or a percentage as a number from 0 to 1. Raises ValueError."""
    given = text_field(record, "confidence_score", "confidence").lower().replace(",", ".")
    if not given or given in _WORDED:
        return _WORDED.get(given)
    if found := re.fullmatch(r"(\d*\.?\d+(?:e-\d+)?)\s*(%|/\s*5)?", given[:40]):
        number = float(found[1])
        scale = 100 if found[2] == "%" or number > 10 else 5 if found[2] or number > 1 else 1
        if number <= scale:
            return number / scale
    raise ValueError(f"confidence: {given[:40]!r} is not a number from 0 to 1, a mark out of 5 or a percentage")


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH):
        inner = (one.values() if isinstance(one, dict) else one for one in level if isinstance(one, dict | list))
        level = [one for values in inner for one in values if one and isinstance(one, dict | list)]
    return bool(level)
