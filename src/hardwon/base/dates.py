"""Parses dates and times in the formats that people and agents write."""

import re
import warnings
from datetime import UTC, datetime

from dateutil import parser

_ZONES = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2}
_YEARS = range(1970, 3000)


def parse(value: object) -> float:
    """Parses a date as people write it into seconds since the epoch, by default in UTC. Raises ValueError."""
    text = str(value).strip()
    try:
        if re.fullmatch(r"\d{10}(\.\d+)?|\d{13}", text):
            when = datetime.fromtimestamp(float(text) / (1000 if text.isdigit() and len(text) == 13 else 1), UTC)
        else:
            when = _parse_written_date(text.upper())
        if when.year not in _YEARS:
            raise OverflowError
        return (when if when.tzinfo else when.replace(tzinfo=UTC)).timestamp()
    except parser.UnknownTimezoneWarning:
        raise ValueError(f"{text!r} has an unknown time zone; give an offset such as +02:00") from None
    except (parser.ParserError, ArithmeticError):
        raise ValueError(f"{text[:80]!r} is not a date; write it as YYYY-MM-DD") from None


def _parse_written_date(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        zones = {name: hours * 3600 for name, hours in _ZONES.items()}
    year_first = bool(re.match(r"\d{4}\D", text))
    # Two readings that differ in every default agree only if the text is whole and unambiguous.
    with warnings.catch_warnings(action="error", category=parser.UnknownTimezoneWarning):
        one = parser.parse(text[:80], default=datetime(2000, 1, 1), tzinfos=zones)
        other = parser.parse(text[:80], default=datetime(2004, 3, 3), tzinfos=zones, dayfirst=not year_first)
    if one != other:
        raise ValueError(f"{text!r} could mean more than one date; write it as YYYY-MM-DD")
    return one
