"""Takes secrets out of text before it is stored. A sentence about a password is no secret; its value is."""

from __future__ import annotations

import sys
from functools import lru_cache

from hardwon.model import regex
from hardwon.model.strings import storable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

HIDDEN = "[REDACTED]"
_VALUE = r"""(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"'`,;&|()<>\[\]{}=][^\s"'`,;&|<>)]*))"""
_NAME = r"(?:passw(?:or)?d|passphrase|[_.-]pass|[_.-]pwd|secret|token|credentials?|cookie"
_NAME += r"|(?:api|access|secret|private|[_.-])key)"
_NAME_CUES = (
    *("passw", "passp", "secret", "token", "credential", "apikey", "accesskey", "privatekey", "cookie"),
    *(mark + name for mark in "_.-" for name in ("pass", "pwd", "key")),
)
_PREFIXES = (
    *("sk-", "sk_live_", "sk_test_", "rk_live_", "whsec_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
    *("glpat-", "xoxb-", "xoxp-", "xoxa-", "xoxs-", "xapp-", "npm_", "pypi-", "hf_", "gsk_", "dop_v1_", "shpat_"),
    *("AKIA", "ASIA", "AIza", "ya29.", "SG.", "eyJ"),
)
_SIGN_IN = r"(?:curl\b[^\n|;&]*\s(?:-u|--user)[ =]?[\"']?[^\s:\"']+:|(?:sshpass|docker login)\b[^\n|;&]*?\s-p ?"
_PIPED_IN = r"\b(?:echo|printf)(?: +-n| +['\"]?%s['\"]?)? +" + _VALUE
_PIPED_IN += r" *\|[^\n|;&]*(?:--password-stdin|--with-token|sudo -S)"
# Each: words, one of which the lower-cased text must hold before the pattern is worth compiling; the pattern, whose
# one matching group is the secret; and how sure its place makes it (see `_is_secret`).
_PATTERNS = (
    (("private key",), r"(?s)(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]+-----|\z))", "sure"),
    (("://",), r"://[^\s/:@]*:([^\s/]+)@", "sure"),
    (("://",), r"://([\w-]{20,})@|hooks\.slack\.com/services/([\w/]+)|discord\.com/api/webhooks/([\w/-]+)", "sure"),
    (
        tuple(prefix.lower() for prefix in _PREFIXES),
        r"\b((?:" + "|".join(prefix.replace(".", r"\.") for prefix in _PREFIXES) + r")[\w-]{12,}(?:\.[\w-]{8,})*)",
        "random",
    ),
    (("authorization",), r"(?i)authorization[\"']?\s*[:=]\s*[\"']?(?:bearer|basic|token)\s+([\w.~+/=-]+)", "sure"),
    (("bearer", "authorization"), r"(?i)(?:bearer\s+|authorization[\"']?\s*[:=]\s*[\"']?)([\w.~+/=-]{6,})", "random"),
    (("curl", "sshpass", "login", "mysql"), _SIGN_IN + r"|mysql\w*\b[^\n|;&]*?\s-p)" + _VALUE, "sure"),
    (("redis-cli", "mongo"), r"(?:redis-cli\b[^\n|;&]*?\s(?:-a|--pass)|mongo\w*\b[^\n|;&]*?\s-p) +" + _VALUE, "sure"),
    (("-stdin", "with-token", "sudo -s"), _PIPED_IN, "sure"),
    (_NAME_CUES, rf"(?i){_NAME}=" + _VALUE, "sure"),
    (_NAME_CUES, r"(?i)--(?:[a-z]+-)*(?:password|passphrase|secret|token|api-key) +" + _VALUE, "sure"),
    (_NAME_CUES, rf"(?i){_NAME}[\"']?[ \t]*(?::|:?=>?)[ \t]*" + _VALUE, "likely"),
    (
        (*_NAME_CUES, "key ", "key:", "de passe", "senha", "contraseña", "密码"),
        rf"(?i)(?:{_NAME}|\bkey|passwort|mot de passe|senha|contraseña|密码)(?: +(?:is|was|ist|est|es|é|to))?"
        r"(?::? +|是|：)[`\"']?([^\s`\"',;，。]{6,})",
        "random",
    ),
)
_CUES = {cue for cues, _, _ in _PATTERNS for cue in cues}
_ANY_CUE = "(?i)" + "|".join(cue.replace(".", r"\.") for cue in _CUES)
_SHORTEST = 6  # characters that a cue and its secret take


def redact(text: str) -> str:
    text = storable(text)
    # Once RE2 is loaded, one pass of it is the quicker way to see that a long text has no cue.
    if len(text) < _SHORTEST or (len(text) > 40 and "re2" in sys.modules and not regex.found(_ANY_CUE, text)):
        return text
    for _ in range(5):  # hiding one value can uncover another; stop when nothing changes
        before = text
        present = set(filter(text.lower().__contains__, _CUES))
        for cues, pattern, certainty in _PATTERNS if present else ():
            if not present.isdisjoint(cues):
                text = _hide(text, pattern, certainty)
        if text == before:
            break
    return text


def redact_all(value: Any) -> Any:
    """`redact` over every text in JSON-like data."""
    if isinstance(value, str):
        return redact(value)
    if isinstance(value, dict):
        return dict(_named(str(key), one) for key, one in value.items())
    return [redact_all(one) for one in value] if isinstance(value, list | tuple) else value


def holds_secrets(path: str) -> bool:
    """Files whose content is never stored, whatever it looks like."""
    name = path.rpartition("/")[2].lower()
    return name.startswith((".env", "id_", "secrets.", "credentials", ".netrc", ".npmrc", ".pypirc")) or name.endswith(
        (".env", ".pem", ".key")
    )


def _named(name: str, value: Any) -> tuple[str, Any]:
    """A value is also judged by its name, as in {"password": "..."}."""
    shown, is_telling = _name(name)
    is_secret = is_telling and isinstance(value, str) and redact(f'{name}: "{value}"').endswith(f': "{HIDDEN}"')
    return shown, HIDDEN if is_secret else redact_all(value)


@lru_cache(maxsize=256)
def _name(name: str) -> tuple[str, bool]:
    return redact(name), any(cue in name.lower() for cue in _NAME_CUES)


def _hide(text: str, pattern: str, certainty: str) -> str:
    data = text.encode()
    pieces, done = [], 0
    for match in regex.compiled(pattern).finditer(data):
        start, end = match.span(match.lastindex)
        if _is_secret(data[start:end].decode(), certainty, quoted=data[start - 1 : start] in (b'"', b"'")):
            pieces += [data[done:start], HIDDEN.encode()]
            done = end
    return b"".join([*pieces, data[done:]]).decode()


def _is_secret(value: str, certainty: str, quoted: bool) -> bool:
    if value.startswith(("$", "-", "{{", "<", HIDDEN[:-1])) and not value.startswith("-----BEGIN"):
        return False  # a reference to a secret, the next option, or hidden already
    if certainty == "sure":
        return value.lower() not in ("true", "false", "none", "null") and not value.endswith("(")
    if "(" in value or value.startswith(("/", "./", "~/", "http")):
        return False
    digits = any(char.isdigit() for char in value)
    looks_random = (digits and any(char.isalpha() for char in value)) or (len(value) >= 16 and not value.islower())
    if certainty == "likely":
        return quoted or looks_random or (digits and len(value) >= 6)
    return looks_random or (len(value) >= 24 and value[4:].isalnum())
