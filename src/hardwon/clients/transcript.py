"""Streams a JSON Lines transcript, compressed or not, from where the last read stopped."""

import hashlib
import io
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
import zstandard

from hardwon.base import clock
from hardwon.base.hook_event import HookEvent
from hardwon.base.tool_call import FileChange, ToolCall
from hardwon.clients.payload import parse_object

Json = dict[str, Any]

MAX_LINE_BYTES = 16 * 1024 * 1024
PROGRESS_BYTES = 1024 * 1024
_SAMPLE_BYTES = 1024
_OPENING_LINES = 200
_MAX_WAITING = 200
_BOM = b"\xef\xbb\xbf"
_ROW = msgspec.json.Decoder(dict)


@dataclass(frozen=True)
class SkippedLine:
    line: int
    reason: str


@dataclass(frozen=True)
class ReadProgress:
    bytes_done: int


def read_jsonl_events(
    path: Path,
    bookmark: Json,
    events_of: Callable[[Json, Json], Iterable[HookEvent]],
    decode: Callable[[bytes], Any] = _ROW.decode,
) -> Iterator[HookEvent | SkippedLine | ReadProgress]:
    """Reads a JSON Lines transcript from its bookmark on.

    `events_of(row, memory)` reads one row, and keeps in `memory`, a part of the bookmark, what later rows need.
    """
    try:
        with path.open("rb", buffering=0) as raw:
            if "offset" not in bookmark or bookmark.get("sample") != _hash_of_bytes_read(raw, bookmark["offset"]):
                bookmark.clear()
                bookmark.update(offset=0, line=0, memory={})
            offset, number, memory = bookmark["offset"], bookmark["line"], bookmark["memory"]
            reported, file = offset, _open_at_offset(raw, offset, PROGRESS_BYTES)
            for line, size, finished in _read_size_limited_lines(file):
                row = _decode_row(line, decode)
                if isinstance(row, str) and not finished:
                    if row:
                        yield SkippedLine(number + 1, "unfinished last line")
                    break
                if isinstance(row, dict):
                    yield from _set_event_offsets(events_of(row, memory), offset)
                elif row:
                    yield SkippedLine(number + 1, row)
                # A whole row without its newline is taken; the newline is then read as the end of that same line.
                offset, number = offset + size, number + finished
                if offset - reported >= PROGRESS_BYTES:
                    bookmark.update(offset=offset, line=number, sample=_hash_of_bytes_read(raw, offset))
                    reported = offset
                    yield ReadProgress(min(offset, raw.tell()))
            bookmark.update(offset=offset, line=number, sample=_hash_of_bytes_read(raw, offset))
            yield ReadProgress(min(offset, raw.tell()))
    except OSError as error:
        yield SkippedLine(0, f"cannot be read: {error.strerror}")
    except zstandard.ZstdError as error:
        yield SkippedLine(0, f"cannot be read: {error}")


def read_jsonl_events_at(
    path: Path,
    places: set[int],
    events_of: Callable[[Json, Json], Iterable[HookEvent]],
    decode: Callable[[bytes], Any] = _ROW.decode,
) -> Iterator[HookEvent]:
    """Yields the events of the transcript rows at the given byte offsets, reading each row in isolation."""
    with suppress(OSError, zstandard.ZstdError), path.open("rb", buffering=0) as raw:
        file, position = _open_at_offset(raw, 0, io.DEFAULT_BUFFER_SIZE), 0
        for offset in sorted(places):
            if file.seekable():
                position = file.seek(offset)
            while position < offset and (skipped := file.read(min(offset - position, PROGRESS_BYTES))):
                position += len(skipped)
            position += len(line := file.readline(MAX_LINE_BYTES))
            if isinstance(row := _decode_row(line, decode), dict):
                yield from _set_event_offsets(events_of(row, {}), offset)


def first_rows(path: Path) -> Iterator[Json]:
    """Yields a transcript's first few rows, which are enough to tell its client and project."""
    try:
        with path.open("rb", buffering=0) as raw:
            for line, _, _ in islice(
                _read_size_limited_lines(_open_at_offset(raw, 0, io.DEFAULT_BUFFER_SIZE)), _OPENING_LINES
            ):
                if isinstance(row := _decode_row(line, _ROW.decode), dict):
                    yield row
    except (OSError, zstandard.ZstdError):
        return


def parse_time(stamp: str) -> float | None:
    try:
        return clock.to_epoch_seconds(stamp)
    except (ValueError, OverflowError):
        return None


def parse_json_string(source: str) -> Json:
    """Parses a JSON object that a transcript row stores as a string."""
    try:
        return _ROW.decode(source)
    except (ValueError, RecursionError):
        return parse_object(source)


def remember_pending_call(memory: Json, id: str, action: ToolCall) -> None:
    """Remembers a tool call until a later row gives its result.

    The oldest calls are dropped, since an interrupted call never gets a result.
    """
    waiting = memory.setdefault("waiting", {})
    # The bookmark is stored, and a tool's input is not for keeping.
    waiting[id] = {**vars(action), "input": {}, "changes": [vars(change) for change in action.changes]}
    if len(waiting) > _MAX_WAITING:
        del waiting[next(iter(waiting))]


def pop_pending_call(memory: Json, id: str) -> ToolCall | None:
    fields = memory.get("waiting", {}).pop(id, None)
    return ToolCall(**{**fields, "changes": [FileChange(**change) for change in fields["changes"]]}) if fields else None


def _set_event_offsets(events: Iterable[HookEvent], place: int) -> Iterator[HookEvent]:
    for event in events:
        event.place = place
        yield event


def _read_size_limited_lines(file: BinaryIO) -> Iterator[tuple[bytes | None, int, bool]]:
    """Yields each line (None if over the limit), its size, and whether it has its newline."""
    while line := file.readline(MAX_LINE_BYTES + 1):
        size = len(line)
        if size > MAX_LINE_BYTES:
            while not line.endswith(b"\n") and (line := file.readline(PROGRESS_BYTES)):
                size += len(line)
        yield line if size <= MAX_LINE_BYTES else None, size, line.endswith(b"\n")


def _decode_row(line: bytes | None, decode: Callable[[bytes], Any]) -> Json | str:
    """Decodes a line into a row, or returns the reason why it cannot. An empty line gives nothing."""
    if line is None:
        return f"longer than {MAX_LINE_BYTES >> 20} MB"
    try:
        row = decode(line)
    except (ValueError, RecursionError):
        line = line.removeprefix(_BOM)
        if not line.strip():
            return ""
        try:  # msgspec refuses half a surrogate pair, which clients write when they shorten an output
            row = json.loads(line.decode(errors="replace"))
        except (ValueError, RecursionError):
            return "not valid JSON"
    return row if isinstance(row, dict) else "not a JSON object"


def _open_at_offset(raw: io.FileIO, offset: int, buffer: int) -> BinaryIO:
    """Opens the file's content from `offset` on. In a compressed file, offsets count decompressed bytes."""
    source: Any = raw
    if str(raw.name).endswith(".zst"):
        source = zstandard.ZstdDecompressor().stream_reader(raw, read_across_frames=True, closefd=False)
    source.seek(offset)
    return io.BufferedReader(source, buffer)


def _hash_of_bytes_read(raw: io.FileIO, offset: int) -> str:
    """Returns a hash of the start and end of the bytes read so far, to detect that the file was cut or replaced."""
    size = min(offset, _SAMPLE_BYTES)
    position, ends = raw.tell(), b""
    for start in (0, offset - size):
        raw.seek(start)
        ends += raw.read(size)
    raw.seek(position)
    return hashlib.sha256(ends).hexdigest()[:16]
