"""Redacts secrets before text is stored. Each detector is imported only if a cheap check says that it may be needed."""

from __future__ import annotations

from hardwon.base.caching import lru_cache
from hardwon.base.strings import storable
from hardwon.guard.secrets.cues import HIDDEN, SecretCues

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from hardwon.guard.secrets.values import Span


_SHORTEST = 6  # characters that a cue and its secret take
_REMEMBERED = 3000  # characters; names, paths and commands come again and again, long outputs do not
_MAX_REPEATED = 50


def redact(text: str, beside: str = "") -> str:
    """Replaces each secret in a text, which may be prose, source, output or a command line.

    Secrets found in the related text `beside` are replaced too, as when an error message repeats a command's password.
    """
    text = storable(text)
    for secret in secrets_in(beside) if text and beside and redact(beside) != beside else ():
        text = text.replace(secret, HIDDEN)
    return _remembered(text) if len(text) <= _REMEMBERED else _redact_until_stable(text)


def _redact_until_stable(text: str) -> str:
    for _ in range(5):  # hiding one value can uncover another; stop when nothing changes
        if len(text) < _SHORTEST or not (cues := SecretCues(text)):
            break
        before, text = text, replace_secrets(text, cues)
        if text == before:
            break
    return text


def replace_secrets(text: str, cues: SecretCues) -> str:
    from hardwon.guard.secrets import values

    spans = sorted(set(_secret_spans(text, cues)))
    pieces, done = [], 0
    for start, end in spans:
        if start >= done:
            pieces += [text[done:start], HIDDEN]
        done = max(done, end)
    hidden = "".join([*pieces, text[done:]])
    # A secret is often repeated where nothing marks it, as in the error that it caused.
    for value in [text[start:end] for start, end in spans[:_MAX_REPEATED]]:
        if values.is_safe_to_redact_everywhere(value):
            hidden = hidden.replace(value, HIDDEN)
    return hidden


def _secret_spans(text: str, cues: SecretCues) -> Iterator[Span]:
    if cues.stems:
        from hardwon.guard.secrets import named

        yield from named.find_secrets_by_name(text, cues)
    if cues.token or cues.url or cues.passwords or "private key" in cues.folded:
        from hardwon.guard.secrets import values

        yield from values.find_by_format(text, cues)
    if cues.program or cues.input:
        from hardwon.guard.secrets import commands

        yield from commands.find_secrets_in_commands(text, cues)


_remembered = lru_cache(maxsize=8192)(_redact_until_stable)


def secrets_in(text: str) -> list[str]:
    """Returns a text's secrets that are distinctive enough to search other text for, the longest first."""
    if len(text) < _SHORTEST or not (cues := SecretCues(text := storable(text))):
        return []
    return secrets_to_redact_everywhere(text, cues)


def redact_json(value: Any) -> Any:
    """Redacts every text in JSON-like data."""
    if isinstance(value, str):
        return redact(value)
    if isinstance(value, dict):
        return {redact(str(name)): _redact_value_by_key(str(name), one) for name, one in value.items()}
    return [redact_json(one) for one in value] if isinstance(value, list | tuple) else value


def _redact_value_by_key(name: str, value: Any) -> Any:
    """Redacts one value of a JSON object, using its key as a hint, as in {"password": "..."}."""
    if value and isinstance(value, str) and SecretCues(name).stems and is_secret(name, value):
        return HIDDEN
    return redact_json(value)


def secrets_to_redact_everywhere(text: str, cues: SecretCues) -> list[str]:
    from hardwon.guard.secrets import values

    found = {text[start:end] for start, end in _secret_spans(text, cues)}
    return sorted(filter(values.is_safe_to_redact_everywhere, found), key=lambda one: (-len(one), one))


def is_secret(name: str, value: str) -> bool:
    """Returns whether a value in structured data is a secret, given its name."""
    from hardwon.guard.secrets import named, values

    return values.is_secret_for_name(value, named.secret_likelihood(name))
