"""Characters that a word processor, a web page or Windows puts into a pattern, which then matches nothing."""

import re

_QUOTED = (r"\A[‘“„][^‘’“”|]+[’”“]\Z", "has curly quotes, which are taken literally; use ' or \"")
_INVISIBLE = (r"[\u200b\u2060\ufeff]\w", "has an invisible character; type it again")
_NO_BREAK = (r"\w\xa0\w", "has a no-break space; type it again")
_FAULTS = {
    "patterns": (_QUOTED, _INVISIBLE, (r"\s[–—][a-z]", "has a long dash; write - or --")),
    "globs": (
        *(_QUOTED, _INVISIBLE, _NO_BREAK),
        (r"\A`.*`\Z", "has backticks, which are taken literally"),
        (r"\\(?:\w|\*[*.])", "has a backslash; write / between folders, also on Windows"),
    ),
    "regexes": (_QUOTED, _INVISIBLE, _NO_BREAK),
    "yaml": (_QUOTED, _INVISIBLE),
}


def fault(shape: str, value: object) -> str:
    """Returns what is wrong with one value of a field of this shape, or empty."""
    faults = _FAULTS.get(shape, ()) if isinstance(value, str) and (not value.isascii() or shape == "globs") else ()
    return next((f"{value!r} {said}" for sign, said in faults if re.search(sign, str(value))), "")
