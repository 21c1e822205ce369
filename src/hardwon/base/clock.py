"""Reads the clock and converts times. Stored times are UTC text that sorts in order: 2026-03-01T09:30:00.000Z."""

import os
import time

from hardwon.base.errors import BadInput

DAY = 86400.0


def now() -> float:
    fixed = os.environ.get("HARDWON_NOW", "").strip()
    try:
        return to_epoch_seconds(fixed.upper()) if fixed else time.time()
    except ValueError:
        raise BadInput("bad_clock", f"HARDWON_NOW is {fixed!r}, which is not an ISO 8601 time") from None


def iso_timestamp(at: float | None = None) -> str:
    whole, microseconds = divmod(round((now() if at is None else at) * 1_000_000), 1_000_000)
    parts = time.gmtime(whole)
    if not 1 <= parts.tm_year <= 9999:
        raise ValueError(f"year {parts.tm_year} is out of range")
    return f"{parts.tm_year:04}{time.strftime('-%m-%dT%H:%M:%S', parts)}.{microseconds // 1000:03}Z"


def today() -> str:
    return iso_timestamp()[:10]


def format_local(at: str) -> str:
    """Formats a stored UTC time in the local zone, as 2026-03-01 18:30. A time of exactly midnight prints as a date."""
    try:
        is_date = len(at) <= 10 or at.endswith("T00:00:00.000Z")
        return at[:10] if is_date else time.strftime("%Y-%m-%d %H:%M", time.localtime(to_epoch_seconds(at)))
    except (ValueError, OverflowError, OSError):  # another tool's history may hold anything
        return at


def local_day(at: str) -> str:
    return format_local(at)[:10]


def to_epoch_seconds(text: str) -> float:
    """Parses an ISO 8601 date or time into seconds since the epoch. Without a zone it is UTC."""
    from datetime import UTC, datetime  # most hook calls only write times

    when = datetime.fromisoformat(text)
    return (when if when.tzinfo else when.replace(tzinfo=UTC)).timestamp()


def iso_week(day: str) -> str:
    """Returns the ISO week of a date or a stored time, such as 2026-W53."""
    from datetime import datetime

    year, number, _ = datetime.fromisoformat(day[:10]).isocalendar()
    return f"{year}-W{number:02}"
