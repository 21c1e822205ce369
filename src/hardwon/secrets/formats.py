"""Secrets that show by their form alone: private keys, passwords in URLs, and tokens."""

from __future__ import annotations

import re

from hardwon.secrets import values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from hardwon.model.secret_cues import Cues
    from hardwon.secrets.values import Span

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
_HEX = r"(?<![\w/.@#-])[0-9a-f]{32,128}+(?![\w/.])"
_HASH_WORDS = r"git|sha|md5|hash|sum\b|digest|commit|rev|etag|docker|\bgh |(?<![a-z])ids?\b|signature|trace"
_TOKEN = r"[A-Za-z0-9][A-Za-z0-9_+/.-]{15,}={0,2}"


def find(text: str, cues: Cues) -> Iterator[Span]:
    if "private key" in cues.folded:
        yield from (found.span() for found in re.finditer(_PRIVATE_KEY, text))
    for found in re.finditer(_USER, text) if cues.url and "://" in text else ():
        if values.is_generated(found[1]) or (not found[2] and values.is_key_like(found[1])):
            yield found.span(1)
        if found[2] and not values.is_stand_in(found[2]):
            yield found.span(2)
    for found in re.finditer(_DSN, text) if cues.url else ():
        if not values.is_stand_in(found[found.lastindex or 0]):
            yield found.span(found.lastindex or 0)
    for word in filter(values.is_strong_password, cues.passwords):
        yield (at := text.find(word)), at + len(word)
    for found in re.finditer(_HEX, cues.folded) if cues.hex else ():
        if _is_key(found[0], cues.folded[max(0, found.start() - 80) : found.start()].rpartition("\n")[2]):
            yield found.span()
    for found in re.finditer(_TOKEN, text) if cues.token else ():
        before = cues.folded[max(0, found.start() - 12) : found.start()]
        if not before.endswith(_PUBLIC) and not found[0].startswith(_PUBLIC):
            yield from _tokens(found[0].rstrip("."), found.start(), before.endswith("://"))


def _is_key(digits: str, before: str) -> bool:
    """Whether a long hexadecimal number is a key, and no hash. One as long as a commit's must be a setting's value."""
    if not before.strip() or not values.is_mixed(digits) or re.search(_HASH_WORDS, before):
        return False
    return len(digits) not in (40, 64) or bool(re.search(r"""(?: -[a-z] |=)["']?$""", before))


def _tokens(word: str, start: int, is_url: bool) -> Iterator[Span]:
    """Finds tokens in a word. A word with slashes is a path, judged step by step, unless it is base64 as a whole."""
    steps = word.split("/")
    is_base64 = not is_url and len(steps) > 1 and not any(mark in word for mark in "._-") and values.is_random(word, 32)
    for step in [word] if is_base64 else steps:
        if len(step) >= 16 and (_has_prefix(step) or values.is_random(step)):
            yield start, start + len(step)
        start += len(step) + 1


def _has_prefix(word: str) -> bool:
    if not word.startswith(_PREFIXES):
        return False
    longest = max(re.split(r"[_.-]", word), key=len)
    return len(longest) >= 24 or (len(longest) >= 10 and (values.is_mixed(longest) or longest.isupper()))
