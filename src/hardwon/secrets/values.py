"""Judges a value by its shape."""

from __future__ import annotations

import re

from hardwon.model.secret_cues import HIDDEN, SIGNS

Span = tuple[int, int]

# How strongly a name or a place says that its value is a secret.
NO, MAYBE, SECRET, PASSWORD = range(4)

_PARTS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\d_]+")
_HEX = frozenset("0123456789abcdefABCDEF")
_PLAIN = frozenset(
    {"true", "false", "none", "null", "nil", "undefined", "yes", "no", "on", "off", "read", "write", "inherit", "auto"}
    | {"str", "string", "bytes", "int", "number", "bool", "boolean", "text", "any", "include", "omit", "same-origin"}
    | {"required", "optional", "empty", "blank", "wrong", "correct", "incorrect", "invalid", "valid", "missing"}
    | {"bearer", "basic", "hidden", "unset", "default", "unknown", "mandatory", "necessary", "plaintext", "secure"}
)


def parts(text: str) -> list[str]:
    """The words and numbers of an identifier, in any of the usual spellings."""
    return _PARTS.findall(text)


def fits(value: str, level: int) -> bool:
    """Whether a literal is a secret, where its name or its place says so that strongly."""
    if level == NO or is_stand_in(value):
        return False
    if level == MAYBE:
        return is_generated(value) or is_password_like(value)
    if level == SECRET and (len(value) < 4 or (value.isdigit() and len(value) < 6)):
        return False
    is_place = value.startswith(("/", "./", "../", "~/", "http://", "https://"))
    is_place = is_place and not is_random(value) and not is_password_like(value[1:])
    return not is_place and value.lower() not in _PLAIN


def is_stand_in(value: str) -> bool:
    """Whether the value is a variable, a template's slot or a placeholder."""
    if value.startswith((HIDDEN[:-1], "${", "$(", "{{", "#{", "`")) or value[:1] + value[-1:] in ("<>", "{}", "%%"):
        return True
    if value.startswith("$"):
        name = value[1:].partition("/")[0].partition(":")[0]
        return name.isdigit() or (name.replace(".", "_").isidentifier() and not is_mixed(name.lstrip("$"), 2))
    return not value.strip("*.…xX_-\\ ") or value in ("%s", "%v") or bool(re.fullmatch("#[0-9a-f]{6}", value))


def is_mixed(value: str, digits: int = 1) -> bool:
    """Letters with digits, as in `hunter2`."""
    return sum(map(str.isdigit, value)) >= digits and any(map(str.isalpha, value))


def is_distinctive(secret: str) -> bool:
    """Whether it can be looked for elsewhere. A password such as `postgres` would be found where it is none."""
    return len(secret) >= 8 and (is_mixed(secret) or is_random(secret, 12))


def is_password_like(value: str) -> bool:
    """Letters, digits and a sign or a capital, in one word that is no path, version, address or code."""
    if not 8 <= len(value) <= 64 or not is_mixed(value) or any(mark in value for mark in " /\\.:=()[]{}<>,|"):
        return False
    has_sign = not SIGNS.isdisjoint(value[1:]) and not value.partition("#")[2].isdigit()
    return has_sign or (value[0].isupper() and not value.isupper() and value[-2:].isdigit())


def is_key_like(value: str) -> bool:
    """Letters and digits, long enough for a key. Too weak a sign alone, but enough for what a name is given."""
    return len(value) >= 10 and value.isalnum() and is_mixed(value, 2)


def is_strong_password(value: str) -> bool:
    """Whether a word looks like a password by itself: both cases, digits and a sign, as in `Tr0ub4dor&3`."""
    is_numbered = re.fullmatch(r"[A-Za-z_-]+[@#*+^~]v?\d{1,3}", value)  # Node@18, Width*2
    return is_password_like(value) and not (value.isupper() or is_numbered or SIGNS.isdisjoint(value))


def is_generated(value: str) -> bool:
    """Whether the value is random text, a long hexadecimal number or a UUID, or has one in it."""
    if is_random(value, 12):
        return True
    pieces = re.split(r"[\W_]", value.replace("-", "") if value.count("-") == 4 else value)
    return any(len(piece) >= 16 and is_mixed(piece) and is_hex(piece) for piece in pieces)


def is_hex(value: str) -> bool:
    return _HEX.issuperset(value.removeprefix("0x"))


def is_random(value: str, shortest: int = 20) -> bool:
    """Whether case and digits change too often for words. Identifiers have parts of about five letters, this of two."""
    found = parts(value)
    length = sum(map(len, found))
    if length < shortest or " " in value or is_hex("".join(found)):
        return False
    # Separators also end a part, but say nothing of chance.
    pieces = [piece for piece in re.split(r"[\W_]+", value) if len(piece) >= 8 and not is_hex(piece)]
    length, count = sum(map(len, pieces)), sum(len(parts(piece)) for piece in pieces)
    wordy = sum(len(part) for piece in pieces for part in parts(piece) if _is_word(part))
    return (
        length >= shortest and count >= 4 and (wordy < 0.4 * length or (length < 2.7 * count and wordy < 0.6 * length))
    )


def _is_word(part: str) -> bool:
    """Whether it could be said aloud, or is a number such as a date."""
    if part.isdigit():
        return len(part) >= 6
    vowels = sum(map(part.lower().count, "aeiouy"))
    return not part.isascii() or (
        len(part) >= 3 and vowels >= 0.2 * len(part) and (len(part) > 3 or not part.isupper())
    )
