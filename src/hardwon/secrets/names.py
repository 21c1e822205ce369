"""Judges a name by its parts: `SECRET_KEY_BASE` holds a secret, and `token_count` does not."""

from __future__ import annotations

from functools import lru_cache

from hardwon.model.secret_cues import PASSWORD_WORDS, SHORT_STEMS
from hardwon.secrets.values import MAYBE, NO, PASSWORD, SECRET, parts

# These count at the end of a part too, as in PGPASSWORD.
_PASSWORDS = (*PASSWORD_WORDS, "storepass", "keypass", "sshpass", "requirepass", "masterauth", "rootpw", "bindpw")
_SECRETS = ("secret", "token", "credential", "credentials", "apikey", "mnemonic")
_SHORT_PASSWORDS = ("pass", "pw", "pwd")
_MAYBE = SHORT_STEMS | {"auth", "authorization", "bearer", "cookie", "session", "sessionid", "signature", "salt"}
_MAYBE |= {"creds", "secrets", "tokens", "keys", "passwords", "login", "webhook", "license", "licence"}
_SECRET_KEYS = ("api", "access", "secret", "private", "priv", "signing", "encryption", "master", "auth", "account")
_OTHER_KEYS = ("primary", "foreign", "sort", "partition", "cache", "public", "pub", "storage", "project", "s")
# After one of the above, these say that the value only describes the secret.
_DESCRIBING = frozenset(
    {"file", "path", "dir", "url", "uri", "endpoint", "name", "id", "arn", "type", "kind", "mode", "header", "field"}
    | {"env", "var", "ref", "prefix", "stdin", "count", "length", "len", "size", "limit", "max", "min", "budget", "ttl"}
    | {"expiry", "expires", "expiration", "timeout", "enabled", "required", "policy", "provider", "store", "backend"}
    | {"helper", "method", "algorithm", "user", "username", "regex", "pattern", "label", "error", "reset", "usage"}
)


@lru_cache(maxsize=1024)
def judge(name: str) -> int:
    """Says how likely a name is to hold a secret: NO, MAYBE, SECRET or PASSWORD."""
    words = [part.lower() for part in parts(name) if not part.isdigit()]
    is_variable = name.isupper() and len(words) > 1  # of the environment, where any suffix may follow
    best = NO
    for at, word in enumerate(words):
        found = _judge_part(word, words[at - 1] if at else "", is_variable)
        later = words[at + 1 :]
        if later and not (is_variable and _DESCRIBING.isdisjoint(later)):
            found = min(found, MAYBE)
        best = max(best, found)
    return best


def _judge_part(word: str, before: str, is_variable: bool) -> int:
    if word.endswith(_PASSWORDS):
        return PASSWORD
    if word.endswith(_SECRETS):
        return SECRET
    if word in _SHORT_PASSWORDS or (word.endswith(_SHORT_PASSWORDS) and word.startswith(("db", "admin", "user"))):
        return SECRET if before or word != "pass" else MAYBE
    if word.endswith("key"):
        kind = word.removesuffix("key") or before
        if kind in _SECRET_KEYS or (is_variable and word == "key" and kind not in _OTHER_KEYS):
            return SECRET
        return NO if kind in _OTHER_KEYS else MAYBE
    if word in _MAYBE:
        return SECRET if is_variable and word in ("auth", "psk", "pin", "pat", "salt", "pepper", "creds") else MAYBE
    return NO
