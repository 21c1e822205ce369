"""Globs for a regular expression that is searched for in an absolute path. They match no path that it does not."""

import re
from collections import deque
from itertools import product

from hardwon.matchers.values import MAX_PATTERN

MAX_GLOBS = 60
_TOKEN = re.compile(r"\.[*+]|\[\^/\][*+]|\(\?:|\(\?i\)|\\.|\[[\w.-]+\]|.", re.DOTALL)
_ANY = "\0"  # any text, slashes included
_FOLDERS = "\1"  # becomes **, once runs of * are shortened
_TOO_MANY = f"it would take more than {MAX_GLOBS}"
_GLOBS = {".*": _ANY, ".+": "?" + _ANY, "[^/]*": "*", "[^/]+": "?*", ".": "?", r"\d": "[0-9]", "(?i)": ""}
_GLOBS |= {"^": "^", "$": "$"}


def globs_for(pattern: str) -> list[str]:
    """Converts a regular expression for paths to globs. Raises ValueError."""
    if pattern.count("(") > MAX_GLOBS or len(pattern) > MAX_PATTERN:
        raise ValueError("it is too long")
    tokens = deque(_TOKEN.findall(pattern))
    choices = _choices(tokens)
    if tokens:
        raise ValueError("its brackets do not pair")
    whole: list[str] = []
    open_ended: list[str] = []
    for choice in (re.sub(rf"^\^?{_ANY}|{_ANY}\$?$", "", one) for one in choices):
        if not choice.startswith("^"):  # else it is about the folders above the project
            if "^" in choice or "$" in choice[:-1]:
                raise ValueError("it has ^ or $ in the middle")
            if choice.endswith("$"):
                whole += _globs(choice[:-1])
            else:
                # `src/*` stops at the folder's own files.
                open_ended += [re.sub(r"/\*$", "/**", glob) for glob in _globs(choice + "*")]
    if not (whole or open_ended):
        raise ValueError("it is held to the start of an absolute path")
    if len(whole) + len(open_ended) > MAX_GLOBS:
        raise ValueError(_TOO_MANY)
    # A glob that names a folder also matches all that is in it, and `$` does not.
    return list(dict.fromkeys([*whole, *(f"!{glob}/" for glob in whole), *open_ended]))


def _globs(text: str) -> list[str]:
    text = text[1:] if text.startswith("/") else "*" + text
    first, *rest = text.replace(f"/{_ANY}", f"/{_FOLDERS}/*").replace(f"{_ANY}/", f"*/{_FOLDERS}/").split(_ANY)
    if 2 ** len(rest) > MAX_GLOBS:
        raise ValueError(_TOO_MANY)
    # Any text between two parts of names lies within one name, or spans folders.
    ways = product([first], *(["*" + part, f"*/{_FOLDERS}/*{part}"] for part in rest))
    globs = [re.sub(r"\*+", "*", "".join(way)).replace(_FOLDERS, "**") for way in ways]
    if any(not glob or glob.endswith("/") or "//" in f"/{glob}" or glob != glob.strip() for glob in globs):
        raise ValueError("it names no file")
    return [f"**/{glob}" if "/" in glob else glob for glob in globs]


def _choices(tokens: deque[str]) -> list[str]:
    """Returns every text that the tokens up to the next unpaired `)` stand for."""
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
            raise ValueError(_TOO_MANY)
    return done + current


def _atom(token: str) -> str:
    if token in _GLOBS or (token.startswith("[") and len(token) > 1):
        return _GLOBS.get(token, token)
    char = token[-1]
    if char in "./-_@~,=" or char == " " or token == r"\+" or (char.isalnum() and len(token) == 1):
        return char
    raise ValueError(f"it uses {token}")
