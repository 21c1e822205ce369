"""Finds secrets by their form: private keys, passwords in URLs, tokens, and values that look random."""

from __future__ import annotations

import re

from hardwon.guard.secrets.cues import HIDDEN, SIGNS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from hardwon.guard.secrets.cues import SecretCues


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
# Any random token is found without these. They add the hexadecimal and the short ones.
_PREFIXES = (
    *("sk-", "sk_", "rk_", "whsec_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xox", "xapp-"),
    *("npm_", "pypi-", "hf_", "gsk_", "dop_v1_", "shpat_", "shpss_", "sbp_", "dapi", "key-", "sntry", "pul-", "PMAK-"),
    *("AKIA", "ASIA", "AIza", "ya29.", "SG.", "eyJ", "rubygems_", "pplx-"),
)
_PUBLIC = (
    "sha256",
    "sha384",
    "sha512",
    "h1:",
    "base64,",
    "ssh-rsa ",
    "ssh-ed25519 ",
)  # what follows these is no secret
_PRIVATE_KEY = r"(?s)-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,9}-----.*?(?:-----END [A-Z ]{1,40}-----|\Z)"
_USER = r"://([^\s/:@\"']{0,200})(?::(?!\d{1,5}(?:[/?#\s\"']|$))([^\s\"']{1,200}))?@(?=[\w\[$<{/])"
# user:password@tcp(host) for Go's MySQL driver, and user/password@host:port for Oracle
_DSN = r"(?<![\w./-])\w{1,40}(?::([^\s\"'/]{1,100})@(?:tcp|unix)\(|/([^\s\"'/]{1,100})@/{0,2}[\w.-]{1,99}:\d{4}[:/])"
_HEX_TOKEN = r"(?<![\w/.@#-])[0-9a-f]{32,128}+(?![\w/.])"
_HASH_WORDS = r"git|sha|md5|hash|sum\b|digest|commit|rev|etag|docker|\bgh |(?<![a-z])ids?\b|signature|trace"
_TOKEN = r"[A-Za-z0-9][A-Za-z0-9_+/.-]{15,}={0,2}"


def identifier_parts(text: str) -> list[str]:
    """Returns the words and numbers of an identifier, in any of the usual spellings."""
    return _PARTS.findall(text)


def is_secret_for_name(value: str, level: int) -> bool:
    """Returns whether a literal is a secret, given how strongly its name or position suggests one."""
    if level == NO or is_placeholder(value):
        return False
    if level == MAYBE:
        return looks_machine_generated(value) or is_password_like(value)
    if level == SECRET and (len(value) < 4 or (value.isdigit() and len(value) < 6)):
        return False
    is_place = value.startswith(("/", "./", "../", "~/", "http://", "https://"))
    is_place = is_place and not is_random(value) and not is_password_like(value[1:])
    return not is_place and value.lower() not in _PLAIN


def is_placeholder(value: str) -> bool:
    """Returns whether the value is a variable, a template's slot or a placeholder."""
    if value.startswith((HIDDEN[:-1], "${", "$(", "{{", "#{", "`")) or value[:1] + value[-1:] in ("<>", "{}", "%%"):
        return True
    if value.startswith("$"):
        name = value[1:].partition("/")[0].partition(":")[0]
        return name.isdigit() or (
            name.replace(".", "_").isidentifier() and not has_letters_and_digits(name.lstrip("$"), 2)
        )
    return not value.strip("*.…xX_-\\ ") or value in ("%s", "%v") or bool(re.fullmatch("#[0-9a-f]{6}", value))


def has_letters_and_digits(value: str, digits: int = 1) -> bool:
    """Returns whether a value mixes letters and digits, as `hunter2` does."""
    return sum(map(str.isdigit, value)) >= digits and any(map(str.isalpha, value))


def is_safe_to_redact_everywhere(secret: str) -> bool:
    """Returns whether a secret is unusual enough to replace everywhere. One such as `postgres` is not."""
    return len(secret) >= 8 and (has_letters_and_digits(secret) or is_random(secret, 12))


def is_password_like(value: str) -> bool:
    """Returns whether one word mixes letters, digits and a sign or capital, and is no path, version or code."""
    if (
        not 8 <= len(value) <= 64
        or not has_letters_and_digits(value)
        or any(mark in value for mark in " /\\.:=()[]{}<>,|")
    ):
        return False
    has_sign = not SIGNS.isdisjoint(value[1:]) and not value.partition("#")[2].isdigit()
    return has_sign or (value[0].isupper() and not value.isupper() and value[-2:].isdigit())


def is_key_like(value: str) -> bool:
    """Returns whether a value has letters and digits and is long enough for a key.

    That alone does not make it a secret, so callers also check the name beside it.
    """
    return len(value) >= 10 and value.isalnum() and has_letters_and_digits(value, 2)


def is_strong_password(value: str) -> bool:
    """Returns whether a word looks like a password by itself: both cases, digits and a sign, as in `Tr0ub4dor&3`."""
    is_numbered = re.fullmatch(r"[A-Za-z_-]+[@#*+^~]v?\d{1,3}", value)  # Node@18, Width*2
    return is_password_like(value) and not (value.isupper() or is_numbered or SIGNS.isdisjoint(value))


def looks_machine_generated(value: str) -> bool:
    """Returns whether the value is random text, a long hexadecimal number or a UUID, or has one in it."""
    if is_random(value, 12):
        return True
    pieces = re.split(r"[\W_]", value.replace("-", "") if value.count("-") == 4 else value)
    return any(len(piece) >= 16 and has_letters_and_digits(piece) and is_hex(piece) for piece in pieces)


def is_hex(value: str) -> bool:
    return _HEX.issuperset(value.removeprefix("0x"))


def is_random(value: str, shortest: int = 20) -> bool:
    """Returns whether letter case and digits alternate too often for the value to be made of words."""
    found = identifier_parts(value)
    length = sum(map(len, found))
    if length < shortest or " " in value or is_hex("".join(found)):
        return False
    # Separators also end a part, but say nothing of chance.
    pieces = [piece for piece in re.split(r"[\W_]+", value) if len(piece) >= 8 and not is_hex(piece)]
    length, count = sum(map(len, pieces)), sum(len(identifier_parts(piece)) for piece in pieces)
    wordy = sum(len(part) for piece in pieces for part in identifier_parts(piece) if _looks_like_word(part))
    return (
        length >= shortest and count >= 4 and (wordy < 0.4 * length or (length < 2.7 * count and wordy < 0.6 * length))
    )


def _looks_like_word(part: str) -> bool:
    """Returns whether part of an identifier looks like a real word or a date, rather than random characters."""
    if part.isdigit():
        return len(part) >= 6
    vowels = sum(map(part.lower().count, "aeiouy"))
    return not part.isascii() or (
        len(part) >= 3 and vowels >= 0.2 * len(part) and (len(part) > 3 or not part.isupper())
    )


def find_by_format(text: str, cues: SecretCues) -> Iterator[Span]:
    if "private key" in cues.folded:
        yield from (found.span() for found in re.finditer(_PRIVATE_KEY, text))
    for found in re.finditer(_USER, text) if cues.url and "://" in text else ():
        if looks_machine_generated(found[1]) or (not found[2] and is_key_like(found[1])):
            yield found.span(1)
        if found[2] and not is_placeholder(found[2]):
            yield found.span(2)
    for found in re.finditer(_DSN, text) if cues.url else ():
        if not is_placeholder(found[found.lastindex or 0]):
            yield found.span(found.lastindex or 0)
    for word in filter(is_strong_password, cues.passwords):
        yield (at := text.find(word)), at + len(word)
    for found in re.finditer(_HEX_TOKEN, cues.folded) if cues.hex else ():
        if _is_hex_key(found[0], cues.folded[max(0, found.start() - 80) : found.start()].rpartition("\n")[2]):
            yield found.span()
    for found in re.finditer(_TOKEN, text) if cues.token else ():
        before = cues.folded[max(0, found.start() - 12) : found.start()]
        if not before.endswith(_PUBLIC) and not found[0].startswith(_PUBLIC):
            yield from _find_tokens(found[0].rstrip("."), found.start(), before.endswith("://"))


def _is_hex_key(digits: str, before: str) -> bool:
    """Returns whether a long hexadecimal number is a key rather than a hash.

    One as long as a git commit id counts as a key only if it is the value of an option or a setting.
    """
    if not before.strip() or not has_letters_and_digits(digits) or re.search(_HASH_WORDS, before):
        return False
    return len(digits) not in (40, 64) or bool(re.search(r"""(?: -[a-z] |=)["']?$""", before))


def _find_tokens(word: str, start: int, is_url: bool) -> Iterator[Span]:
    """Yields the spans of API tokens in a word. A path is checked one segment at a time, unless it is all base64."""
    steps = word.split("/")
    is_base64 = not is_url and len(steps) > 1 and not any(mark in word for mark in "._-") and is_random(word, 32)
    for step in [word] if is_base64 else steps:
        if len(step) >= 16 and (_is_prefixed_token(step) or is_random(step)):
            yield start, start + len(step)
        start += len(step) + 1


def _is_prefixed_token(word: str) -> bool:
    if not word.startswith(_PREFIXES):
        return False
    longest = max(re.split(r"[_.-]", word), key=len)
    return len(longest) >= 24 or (len(longest) >= 10 and (has_letters_and_digits(longest) or longest.isupper()))
