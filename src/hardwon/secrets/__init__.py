"""Finds the secrets in a text. Each finder gives spans, and is loaded only for a text that has its cue."""

from __future__ import annotations

from hardwon.model.secret_cues import HIDDEN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from hardwon.model.secret_cues import Cues
    from hardwon.secrets.values import Span

_MAX_REPEATED = 50


def hide(text: str, cues: Cues) -> str:
    from hardwon.secrets import values

    spans = sorted(set(_spans(text, cues)))
    pieces, done = [], 0
    for start, end in spans:
        if start >= done:
            pieces += [text[done:start], HIDDEN]
        done = max(done, end)
    hidden = "".join([*pieces, text[done:]])
    # A secret is often repeated where nothing marks it, as in the error that it caused.
    for value in [text[start:end] for start, end in spans[:_MAX_REPEATED]]:
        if values.is_distinctive(value):
            hidden = hidden.replace(value, HIDDEN)
    return hidden


def find(text: str, cues: Cues) -> list[str]:
    from hardwon.secrets import values

    found = {text[start:end] for start, end in _spans(text, cues)}
    return sorted(filter(values.is_distinctive, found), key=lambda one: (-len(one), one))


def is_secret(name: str, value: str) -> bool:
    """Whether a value in structured data is a secret, given its name."""
    from hardwon.secrets import names, values

    return values.fits(value, names.judge(name))


def _spans(text: str, cues: Cues) -> Iterator[Span]:
    if cues.stems:
        from hardwon.secrets import named

        yield from named.find(text, cues)
    if cues.token or cues.url or cues.passwords or "private key" in cues.folded:
        from hardwon.secrets import formats

        yield from formats.find(text, cues)
    if cues.program or cues.input:
        from hardwon.secrets import commands

        yield from commands.find(text, cues)
