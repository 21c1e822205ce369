"""Globs for a regular expression that is searched for in an absolute path. They match no path that it does not."""

import re
from collections import deque

MAX_GLOBS = 60
_TOKEN = re.compile(r"\.[*+]|\[\^/\][*+]|\(\?:|\(\?i\)|\\.|\[[\w.-]+\]|.", re.DOTALL)
_ANY = "\0"  # any text, slashes included
_GLOBS = {".*": _ANY, ".+": "?" + _ANY, "[^/]*": "*", "[^/]+": "?*", ".": "?", r"\d": "[0-9]", "(?i)": ""}
_GLOBS |= {"^": "^", "$": "$"}


def globs_for(pattern: str) -> list[str]:
    """Raises ValueError."""
    tokens = deque(_TOKEN.findall(pattern))
    choices = _choices(tokens) if pattern.count("(") <= MAX_GLOBS else []
    if tokens:
        raise ValueError("its brackets do not pair")
    whole: list[str] = []
    open_ended: list[str] = []
    for choice in (re.sub(rf"^\^?{_ANY}|{_ANY}\$?$", "", one) for one in choices):
        if not choice.startswith("^"):  # else it is about the folders above the project
            if "^" in choice or "$" in choice[:-1]:
                raise ValueError("it has ^ or $ in the middle")
            (whole if choice.endswith("$") else open_ended).append(
                _glob(choice.removesuffix("$") + "*" * (choice[-1:] != "$"))
            )
    if not (whole or open_ended):
        raise ValueError("it is held to the start of an absolute path")
    # A glob that names a folder also matches all that is in it, and `$` does not.
    return list(dict.fromkeys([*whole, *(f"!{glob}/" for glob in whole), *open_ended]))


def _glob(text: str) -> str:
    text = text[1:] if text.startswith("/") else "*" + text
    text = re.sub(r"\*+", "*", text).replace(f"/{_ANY}", "/\1/*").replace(f"{_ANY}/", "*/\1/").replace(_ANY, "*")
    text = re.sub(r"\*+", "*", text).replace("\1", "**")
    if text.endswith("/") or "//" in text or text.startswith(("!", "#")):
        raise ValueError("it names no file")
    return f"**/{text}" if "/" in text else text


def _choices(tokens: deque[str]) -> list[str]:
    """Every text that the tokens up to the next unpaired `)` stand for."""
    done: list[str] = []
    current = [""]
    while tokens and tokens[0] != ")":
        token = tokens.popleft()
        if token == "|":
            done, current = done + current, [""]
            continue
        if token in ("(", "(?:"):
            options = _choices(tokens)
            if not tokens:
                raise ValueError("its brackets do not pair")
            tokens.popleft()
        else:
            options = [_atom(token)]
        if tokens and tokens[0] == "?":
            tokens.popleft()
            options = [*options, ""]
        current = [start + option for start in current for option in options]
        if len(done) + len(current) > MAX_GLOBS:
            raise ValueError(f"it would take more than {MAX_GLOBS}")
    return done + current


def _atom(token: str) -> str:
    if token in _GLOBS or (token.startswith("[") and len(token) > 1):
        return _GLOBS.get(token, token)
    char = token[-1]
    if char in "./-_@~,=" or char == " " or token == r"\+" or (char.isalnum() and len(token) == 1):
        return char
    raise ValueError(f"it uses {token}")
