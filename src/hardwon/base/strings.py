"""Cleans, shortens and counts users' text for storing and printing."""

import zlib

_CONTROLS = dict.fromkeys(
    [*range(0x09), *range(0x0B, 0x20), *range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A)], "\ufffd"
) | {0x0D: ""}


def storable(text: str) -> str:
    """Makes text safe for SQLite and RE2 by removing lone surrogates and NULs, which JSON allows."""
    return text.encode(errors="replace").decode().replace("\0", "")


def printable(text: str) -> str:
    """Removes terminal control codes."""
    return storable(text).translate(_CONTROLS)


def estimate_tokens(text: str) -> int:
    """Estimates a text's tokens without a tokenizer: four bytes of UTF-8 to a token."""
    return (len(text.encode(errors="replace")) + 3) // 4


def one_line(text: str, width: int = 100) -> str:
    line = " ".join(text[: width * 20].split())
    return line if len(line) <= width else line[: width - 1] + "…"


def last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2]


def checksum(*parts: object) -> str:
    """Returns a short checksum of some values. It is not cryptographic: the hook cannot afford hashlib."""
    data = "\0".join(map(str, parts)).encode(errors="replace")
    return (zlib.crc32(data) << 32 | zlib.crc32(data[::-1])).to_bytes(8).hex()


def shell_quote(text: str) -> str:
    if all(char.isalnum() or char in "/._-" for char in text):
        return text
    import shlex  # slow to load, and most names need no quotes

    return shlex.quote(text)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def first_conflict_marker_line(text: str) -> int:
    """Returns the line at which git's conflict markers begin, or 0."""
    at = ("\n" + text).find("\n<<<<<<< ")
    return text.count("\n", 0, at) + 1 if at >= 0 and "\n>>>>>>> " in text else 0


def code_span(text: str) -> str:
    """Wraps text in enough backticks to make it a Markdown code span."""
    fence = "`"
    while fence in text:
        fence += "`"
    return f"`{text}`" if fence == "`" else f"{fence} {text} {fence}"
