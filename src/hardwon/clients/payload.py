"""Reading JSON whose fields may be missing or oddly typed, and the wording that all answers share."""

from __future__ import annotations

from hardwon.model import quick_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from hardwon.model.hook_event import Reply

    Json = dict[str, Any]

_HEAD, _TAIL = 1500, 2500
_LOOK_BACK_BYTES = (64 * 1024, 8 * 1024 * 1024)
_ASK_THE_PERSON = "This needs the user's approval. Do not retry or work around it: ask the user first."


def readable(payload: object) -> None:
    if not isinstance(payload, dict):
        raise ValueError("the payload is not a JSON object")


def text(fields: Json, *names: str) -> str:
    """The first of the named fields that holds text."""
    for name in names:
        value = fields.get(name)
        if value and isinstance(value, str):
            return value if value.isascii() else _storable(value)
    return ""


def _storable(value: str) -> str:
    """Replaces lone surrogates. JSON allows half a surrogate pair; UTF-8, and so SQLite and RE2, do not."""
    return value.encode("utf-8", "replace").decode()


def number(fields: Json, name: str) -> int | None:
    value = fields.get(name)
    return value if type(value) is int and abs(value) < 2**53 else None


def table(fields: Json, name: str) -> Json:
    value = fields.get(name)
    return value if isinstance(value, dict) else {}


def tables(fields: Json, name: str) -> list[Json]:
    value = fields.get(name)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def strings(fields: Json, name: str) -> list[str]:
    value = fields.get(name)
    return [_storable(item) for item in value if isinstance(item, str)] if isinstance(value, list) else []


def embedded(fields: Json, name: str) -> Json:
    """Returns an object, given as itself or as a string of JSON."""
    return table(fields, name) or parsed(text(fields, name))


def parsed(source: str) -> Json:
    try:
        value = quick_json.loads(source) if source.lstrip().startswith("{") else {}
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def latest_rows(transcript: str, *words: str) -> Iterator[Json]:
    """The rows near the end of a JSON Lines file that hold all of `words`, newest first. A row may come twice."""
    try:
        with open(transcript, "rb") as file:
            size = file.seek(0, 2)
            for tail in _LOOK_BACK_BYTES:
                file.seek(max(0, size - tail))
                for line in reversed(file.read().split(b"\n")):
                    if all(word.encode() in line for word in words):
                        yield parsed(line.decode(errors="replace"))
    except (OSError, ValueError):
        return


def content(fields: Json, name: str) -> str:
    """Returns text, given as a string or as a list of parts."""
    return text(fields, name) or "\n".join(filter(None, (text(part, "text") for part in tables(fields, name))))


def leading_number(words: str) -> int | None:
    digits = words[:12].partition("\n")[0].strip()
    return int(digits) if digits.removeprefix("-").isdecimal() else None


def clip(output: str) -> str:
    """The head and tail of an output, cut between lines or words, since half a secret would escape redaction."""
    if len(output) <= _HEAD + _TAIL:
        return output
    head, tail = output[:_HEAD], output[-_TAIL:]
    head = head.rpartition("\n")[0] or head.rpartition(" ")[0]
    tail = tail.partition("\n")[2] or tail.partition(" ")[2]
    return f"{head}\n[...]\n{tail}"


def by_exit_code(code: int | None) -> str:
    return "unknown" if code is None else "failed" if code else "ok"


def refusal(reply: Reply) -> str:
    """The reason to give where a client cannot ask. Clients ignore a refusal that has none."""
    reason = reply.reason or "[Hardwon] A rule of this project stops this."
    return f"{reason}\n\n{_ASK_THE_PERSON}" if reply.decision == "ask" else reason


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
