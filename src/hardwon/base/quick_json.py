"""Reads and writes JSON with the standard library's C module, which is quicker to import than `json`.

The `json` package around it imports `re` and compiles patterns, which costs almost half of Python's own start-up.
"""

from __future__ import annotations

import _json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_WHITE_SPACE = " \t\r\n"


class _ScannerOptions:
    strict, object_hook, object_pairs_hook, array_hook = True, None, None, None
    parse_int, parse_float, parse_constant = int, float, float


_module: Any = _json
_scan = _module.make_scanner(_ScannerOptions)


def loads(data: str | bytes) -> Any:
    """Parses JSON. Raises ValueError."""
    text = (data if isinstance(data, str) else data.decode()).strip(_WHITE_SPACE)
    try:
        value, end = _scan(text, 0)
    except (StopIteration, SystemError):  # the latter if the package, which has the usual error, is not loaded
        raise ValueError("this is not JSON") from None
    if end < len(text):
        raise ValueError("more text follows the JSON")
    return value


def dumps(value: object) -> str:
    """Serialises a value to the same text as `json.dumps` does."""
    encode = _module.make_encoder(
        {}, _raise_unserializable, _module.encode_basestring_ascii, None, ": ", ", ", False, False, True
    )
    return "".join(encode(value, 0))


def _raise_unserializable(value: object) -> None:
    raise TypeError(f"a {type(value).__name__} cannot be written as JSON")
