"""Time. Stored times are UTC text that sorts in order, such as 2026-03-01T09:30:00.000Z."""

import os
import time
from datetime import UTC, datetime

from hardwon.model.errors import BadInput

DAY = 86400.0


def now() -> float:
    fixed = os.environ.get("HARDWON_NOW", "").strip()
    try:
        return seconds(fixed.upper()) if fixed else time.time()
    except ValueError:
        raise BadInput("bad_clock", f"HARDWON_NOW is {fixed!r}, which is not an ISO 8601 time") from None


def stamp(at: float | None = None) -> str:
    moment = datetime.fromtimestamp(now() if at is None else at, UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def today() -> str:
    return stamp()[:10]


def seconds(text: str) -> float:
    """An ISO 8601 date or time as seconds since the epoch. Without a zone it is UTC."""
    moment = datetime.fromisoformat(text)
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def week(day: str) -> str:
    """The ISO week of a date or a stored time, such as 2026-W53."""
    year, number, _ = datetime.fromisoformat(day[:10]).isocalendar()
    return f"{year}-W{number:02}"
