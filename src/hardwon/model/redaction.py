"""Takes secrets out of text before it is stored. A sentence about a password is no secret; its value is."""

from __future__ import annotations

from functools import lru_cache

from hardwon.model.secret_cues import HIDDEN, Cues
from hardwon.model.strings import storable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SHORTEST = 6  # characters that a cue and its secret take
_REMEMBERED = 3000  # characters; names, paths and commands come again and again, long outputs do not


def redact(text: str, beside: str = "") -> str:
    """The text with each secret replaced. It may be prose, source, output or a command line.

    The secrets of the text `beside` it are hidden too, as when an error repeats a command's password.
    """
    text = storable(text)
    for secret in secrets_in(beside) if text and beside and redact(beside) != beside else ():
        text = text.replace(secret, HIDDEN)
    return _remembered(text) if len(text) <= _REMEMBERED else _hidden(text)


def _hidden(text: str) -> str:
    for _ in range(5):  # hiding one value can uncover another; stop when nothing changes
        if len(text) < _SHORTEST or not (cues := Cues(text)):
            break
        from hardwon.secrets import hide

        before, text = text, hide(text, cues)
        if text == before:
            break
    return text


_remembered = lru_cache(maxsize=8192)(_hidden)


def secrets_in(text: str) -> list[str]:
    """Those that are distinctive enough to be looked for in other text, the longest first."""
    if len(text) < _SHORTEST or not (cues := Cues(text := storable(text))):
        return []
    from hardwon.secrets import find

    return find(text, cues)


def redact_all(value: Any) -> Any:
    """Redacts every text in JSON-like data."""
    if isinstance(value, str):
        return redact(value)
    if isinstance(value, dict):
        return {redact(str(name)): _named(str(name), one) for name, one in value.items()}
    return [redact_all(one) for one in value] if isinstance(value, list | tuple) else value


def _named(name: str, value: Any) -> Any:
    """Redacts a value, also by its name, as in {"password": "..."}."""
    if value and isinstance(value, str) and Cues(name).stems:
        from hardwon.secrets import is_secret

        if is_secret(name, value):
            return HIDDEN
    return redact_all(value)
