"""Finds secrets by the name before or near them: `SECRET_KEY_BASE` holds one, and `token_count` does not."""

from __future__ import annotations

import re

from hardwon.base.caching import lru_cache
from hardwon.guard.secrets import values
from hardwon.guard.secrets.cues import HIDDEN, PASSWORD_WORDS, SHORT_STEMS
from hardwon.guard.secrets.values import MAYBE, NO, PASSWORD, SECRET, identifier_parts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from hardwon.guard.secrets.cues import SecretCues
    from hardwon.guard.secrets.values import Span


_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789_.-"
_MAX_NAME = 60  # characters on either side of a stem
_JUDGED = 200  # characters of a value
_NEAR = 80  # characters
_QUOTES = "\"'`"
# What joins a name to its value. The patterns are compiled when first needed.
_JOIN = (
    r"""(?:\\*["'`]|\*\*)?\]?(?:"""
    r"""(?P<pair>[ \t]*[,\s]\s{0,40}["']?[vV]alue["']?[ \t]?[:=][ \t]?"""  # name: A, value: B
    r"""|(?:</key>\s{0,40}<string)?>(?=[^<\n]{1,200}</)"""  # XML
    r"""|:[ ][|>][+-]?\r?\n[ \t]+|[ ]?=[ ]?[(\[]\s{0,40}(?=["']))"""  # on the next line
    r"""|(?P<glued>=(?![=> \t])|:-(?=[^}\n]{1,200}\}))"""
    r"""|(?P<given>(?::[ \t]?[&\w\[\]| ]{1,24}| string)?[ \t]{0,40}(?::=|\?=|=>|=(?!=))[ \t]*"""
    r"""|[ \t]?[:：](?:\*\*)?[ \t]*"""
    r"""|\)?[ \t]?(?:\|\||\?\?|or|===?|!==?)[ \t]?(?=["'])|(?<=["']),[ \t]?(?=["'])|\((?=["']))"""
    r"""|(?P<said>(?:[ ](?:for|of|on)(?:[ ][\w@.-]{1,40}){1,4}?(?=[ ]is[ ]))?"""
    r"""[ \t]+(?:is now|is|was|to|as|by|ist|lautet|est|es|é|è):?[ \t]+|[是为は는은][ :：]?)"""
    r"""|(?P<space>[ \t]+(?:\\\n[ \t]*|(?i:with[ ]\w{1,40}[ ])?BY[ ])?))"""
    r"""(?:(?:[Bb]earer|[Bb]asic|[Tt]oken|Bot|ApiKey)\\?[ ]|pass:)?"""
)
_VALUE = r"""[bru$]?(\\*["'`])(.{1,4000}?)(?<!\\)\1|[^\s"'`,;&|<>()\[\]{}\\，。][^\s"'`;|<>)\\，。]{0,4000}"""
_PAIR = r"""[ =]{0,3}[(\[]["'][^"'\n]{1,99}["'], ?["']([^"'\s]{1,99})["'][)\]]"""
_PAIR += r"""|(?:[:=] ?| are | )["']?[\w@.]{1,99}(?::|/(?=[a-zA-Z]*\d\w*(?:\s|$)))([^\s"'/:]{6,99})"""
_WORD = r"""[^\s"'`,;=:|<>()\[\]{}\\]{8,}"""
_SETTING = (
    "#define",
    "env:set",
    "config:set",
    "set",
    "setx",
    "setenv",
    "config",
    "ENV",
    "SET",
    "machine",
    "login",
    "default",
)
_ADJECTIVE_ENDINGS = ("ed", "ing", "ble", "ive", "al", "ent", "ant", "ly", "ous", "here", "less")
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


def find_secrets_by_name(text: str, cues: SecretCues) -> Iterator[Span]:
    searched = {MAYBE: 0, SECRET: 0}  # how far the words near a name have been looked at
    hidden = 0  # where the last value ends
    for start, end, level in _secret_names(text, cues):
        if end + _MAX_NAME < hidden:
            continue
        if text[start:end].lower().endswith("cookie") and (
            cookies := re.compile(r": ?(\S+=[^\n\"']+)").match(text, end)
        ):
            yield from [cookies.span(1)] if "$" not in cookies[1] else []
        elif signed_in := _user_and_password(text, start, end):
            yield signed_in
        elif span := _value_after_name(text, start, end, level):
            hidden = span[1]
            yield span
        else:
            level = min(level, SECRET)
            yield from _random_words_on_line(text, start, end, level, searched[level])
            searched[level] = end


def _secret_names(text: str, cues: SecretCues) -> Iterator[tuple[int, int, int]]:
    """Yields the start, end and likelihood of each name in the text that suggests a secret, such as `API_KEY`."""
    folded, found = cues.folded, {}
    for stem in cues.stems:
        at = folded.find(stem)
        while at >= 0:
            before, after = folded[max(0, at - _MAX_NAME) : at], folded[at + len(stem) : at + len(stem) + _MAX_NAME]
            start = at - len(before) + len(before.rstrip(_NAME_CHARACTERS))
            end = at + len(stem) + len(after[: len(after) - len(after.lstrip(_NAME_CHARACTERS))].rstrip(".-"))
            if stem in PASSWORD_WORDS or folded.startswith(("identified by ", "identified with "), at):
                found[start, end] = PASSWORD
            else:
                found.setdefault((start, end), MAYBE if " " in stem else secret_likelihood(text[start:end]))
            at = folded.find(stem, end)
    return ((start, end, level) for (start, end), level in sorted(found.items()) if level)


def _user_and_password(text: str, start: int, end: int) -> Span | None:
    """Finds the password of a user and password pair, as in `login("me", "…")` and `--auth me:…`."""
    if not text[start:end].lower().endswith(("auth", "login", "creds", "credentials", "authenticate")):
        return None
    found = re.compile(_PAIR).match(text, end)
    group = (found and found.lastindex) or 0
    return found.span(group) if found and values.is_secret_for_name(found[group], SECRET) else None


def _value_after_name(text: str, start: int, end: int, level: int) -> Span | None:
    join = re.compile(_JOIN).match(text, end)
    found = join and re.compile(_VALUE).match(text, join.end())
    if not join or not found:
        return None
    name, kind, quote = text[start:end], join.lastgroup, found[1]
    value = found[2] if quote else _cut_unquoted_value(found[0], text[start - 1 : start])
    begin = found.start(2 if quote else 0)
    following = text[begin + len(value) : begin + len(value) + 40]
    line = text[max(0, start - _NEAR) : start].rpartition("\n")[2]
    if quote and line[-1:] == quote[-1] != text[end : end + 1] and (value[0] in " ,)" or kind == "glued"):
        # The quote closes the string that the name is in, as in `grep "token=" a "b"`.
        return None
    if join[0][1:2] == "," and kind == "given" and not re.search(r"""\(\s*["']#?$""", line):
        return None  # neighbours in a list, where `getenv("A", "…")` is a pair
    if join[0].endswith("pass:") or text.endswith(" pass:", 0, begin):  # OpenSSL
        return (begin, begin + len(value)) if values.is_secret_for_name(value, PASSWORD) and not quote else None
    if scheme := re.match(r"(?i)(?:bearer|basic|token) ", value):
        begin, value, level = begin + scheme.end(), value[scheme.end() :], max(level, SECRET)
    if (name.lower().strip("-") == "pass" or name == "KEY") and (kind == "glued" or quote or name[0] == "-"):
        level = max(level, MAYBE if " " in value else SECRET)  # elsewhere these are everyday words
    if name.lower().endswith("authorization") and join[0].rstrip()[-1:].isalpha():
        level = SECRET
    if kind == "space" and not _is_followed_by_value(name, line, value, bool(quote), level):
        kind = "said" if level > MAYBE or name.lower() in ("key", "bearer") else ""
        if not kind or not (values.has_letters_and_digits(value) or values.is_random(value, 12)):
            return None
    stop, value = begin + len(value), value[:_JUDGED]
    if values.is_key_like(value) and (quote or kind != "given" or join[0].lstrip("\"'").startswith(":")):
        is_secret = True
    elif quote == "'" and kind == "glued" and value[0] == "$" and value[1:2].isalnum() and not value.isupper():
        is_secret = level > MAYBE  # the shell does not expand it
    elif kind == "said":
        is_secret = _is_password_in_prose(value, level, bool(quote), following)
    elif quote:
        is_secret = values.is_secret_for_name(value, level) and (
            kind == "glued" or not _is_prompt_or_identifier(name, value)
        )
    else:
        is_secret = _is_unquoted_secret(name, value, level, kind == "given", line, following)
    if not is_secret:
        return None
    if kind == "glued" and following[len(quote or "") :].startswith(("\\", "'", '"')) and not {*line} & {*_QUOTES}:
        from hardwon.guard.secrets.commands import word_end

        return join.end(), max(word_end(text, join.end()), stop)
    return begin, stop


def _cut_unquoted_value(word: str, before: str) -> str:
    """Trims an unquoted value at the next URL parameter or list item, and drops its closing punctuation."""
    word = word.partition("&")[0] if before in ("?", "&") else word
    return re.split(r"[&,][\w.-]{1,40}=|&&", word, maxsplit=1)[0].rstrip(".,:}&") if HIDDEN[:-1] not in word[:9] else ""


def _is_followed_by_value(name: str, line: str, value: str, is_quoted: bool, level: int) -> bool:
    """Returns whether a secret's name is followed by its value, as in `--api-key VALUE` or SQL's `PASSWORD 'VALUE'`."""
    if value.startswith("-") or name.startswith(("--no-", "--with-", "--ask-", "--show-")):
        return False
    if name.startswith("-") or (is_quoted and level == PASSWORD and name.isalpha()):
        return True
    before = line.split()[-4:]
    if name in ("requirepass", "masterauth") or (name.lower() == "identified" and is_quoted):
        return True
    if name == "password":  # .netrc
        return "login" in before[-2:-1]
    return (not name.isalpha() and any(word in _SETTING for word in before)) or (
        level == PASSWORD and not before and name.islower() and "pass" in name[-4:]
    )


def _is_password_in_prose(value: str, level: int, is_quoted: bool, following: str) -> bool:
    """Returns whether the word after a phrase such as "the password is" really looks like a password."""
    if level == MAYBE or not values.is_secret_for_name(value, level):
        return values.is_secret_for_name(value, MAYBE) or (
            len(value) >= 16 and value.isalnum() and values.has_letters_and_digits(value)
        )
    if len(value) < 6 or "(" in value or "/" in value or "." in value:
        return values.is_secret_for_name(value, MAYBE)
    if values.has_letters_and_digits(value) or value.isdigit():
        return (
            level == PASSWORD
            or (len(value) >= 8 and not value.isupper() and value[0] != "#")
            or values.looks_machine_generated(value)
        )
    ends_clause = following[:1] in ("", "\n", ".", ",", ";") or following.startswith(
        (" and ", " for ", " now", " from")
    )
    return level == PASSWORD and (is_quoted or (ends_clause and not value.endswith(_ADJECTIVE_ENDINGS)))


def _is_prompt_or_identifier(name: str, value: str) -> bool:
    """Returns whether the value is a message or a name, as in `password: "Enter your password"` and `TOKEN_KEY =
    "auth_token"`.
    """
    words = [word.lower() for word in values.identifier_parts(value)]
    if " " in value:
        return not (name.lower().endswith(("mnemonic", "phrase")) or value.islower()) or value != value.strip()
    return (
        not values.has_letters_and_digits(value)
        and len(words) > 1
        and secret_likelihood(value) > MAYBE
        and words[-1] in name.lower()
    )


def _is_unquoted_secret(name: str, value: str, level: int, is_spaced: bool, line: str, following: str) -> bool:
    """Returns whether an unquoted value is a secret, and not code such as `token = request.token`."""
    if not values.is_secret_for_name(value, level):
        return False
    if values.is_secret_for_name(value, MAYBE) and "(" not in value:
        return True
    is_code = "(" in value or "[" in value or (value.replace(".", "_").isidentifier() and "." in value)
    if is_code or (
        value.isidentifier()
        and not values.has_letters_and_digits(value)
        and secret_likelihood(value)
        and not name.isupper()
    ):
        return False
    if values.has_letters_and_digits(value) or value.isdigit():
        return len(value) >= 6 or not is_spaced
    if "-" in name and len(value) >= 16:  # a header
        return True
    if not is_spaced:
        return name.isupper() or not (following[:1] in (",", ")") and "(" in line)
    # A line of YAML or INI. In source, a word that is assigned is a variable.
    is_alone = not line.strip(" \t-*\"'") and not following.partition("\n")[0].partition(" #")[0].strip(" \r\"'")
    return is_alone and value.islower() and len(value) >= 6 and (level == PASSWORD or "_" not in value)


def _random_words_on_line(text: str, start: int, end: int, level: int, searched: int) -> Iterator[Span]:
    """Finds random-looking words on the same line as a name: "use 3f9a… as the API key"."""
    first = max(start - _NEAR, text.rfind("\n", max(0, start - _NEAR), start) + 1, searched)
    # A name that ends its line, as in "here is the token:", introduces the next.
    rest = re.compile(r":?\s{0,9}").match(text, end)
    line_end = text.find("\n", rest.end() if rest else end, end + 2 * _NEAR)
    for found in re.compile(_WORD).finditer(text, first, end + 2 * _NEAR if line_end < 0 else line_end):
        word = found[0].rstrip(".")
        if (
            found.start() > end + _NEAR
            or not values.has_letters_and_digits(word)
            or "/" in word
            or "." in word
            or word[0] == "-"
        ):
            continue
        is_id = level == MAYBE and (len(word) == 40 or word.count("-") == 4) and found.start() != end + 1  # of a commit
        is_whole = not text[found.start() - 1 : found.start()].isalnum()
        is_named = level > MAYBE and text.startswith(" as ", found.end()) and values.is_key_like(word)
        if is_whole and not is_id and (is_named or values.is_secret_for_name(word, MAYBE)):
            yield found.start(), found.start() + len(word)


@lru_cache(maxsize=1024)
def secret_likelihood(name: str) -> int:
    """Says how likely a name is to hold a secret: NO, MAYBE, SECRET or PASSWORD."""
    words = [part.lower() for part in identifier_parts(name) if not part.isdigit()]
    is_variable = name.isupper() and len(words) > 1  # of the environment, where any suffix may follow
    best = NO
    for at, word in enumerate(words):
        found = _name_part_secret_likelihood(word, words[at - 1] if at else "", is_variable)
        later = words[at + 1 :]
        if later and not (is_variable and _DESCRIBING.isdisjoint(later)):
            found = min(found, MAYBE)
        best = max(best, found)
    return best


def _name_part_secret_likelihood(word: str, before: str, is_variable: bool) -> int:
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
