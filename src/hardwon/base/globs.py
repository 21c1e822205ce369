"""Matches gitignore-style globs. pathspec is slow to import, so the rule cache keeps each glob's regex."""

from __future__ import annotations

from hardwon.base import regex
from hardwon.base.caching import lru_cache

translations: dict[str, str] = {}


def glob_to_regex(glob: str) -> str:
    """Translates a glob to a regular expression, ignoring a leading `!`. Raises ValueError if it is malformed."""
    if glob not in translations:
        from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

        patterns = [GitIgnoreBasicPattern.pattern_to_regex(one)[0] for one in expand_braces(_compose_accents(glob))]
        if not all(patterns):
            raise ValueError("it can match no file")
        translations[glob] = "(?i)" + "|".join(f"(?:{pattern})" for pattern in patterns)
    return translations[glob]


def matches(globs: list[str], path: str) -> bool:
    """Returns whether globs cover a path.

    `path` is relative to the workspace root. The last glob that matches decides, and `!` exempts.

    Letter case is ignored, since on macOS `.ENV` is the same file as `.env`.
    """
    return _last_matching_glob_includes(tuple(globs), _compose_accents(path))


def _compose_accents(text: str) -> str:
    """Joins accents to their letters. macOS can store an accent as a character of its own."""
    if text.isascii():
        return text
    import unicodedata

    return unicodedata.normalize("NFC", text)


@lru_cache(maxsize=50_000)  # many rules share globs, and a history keeps coming back to the same files
def _last_matching_glob_includes(globs: tuple[str, ...], path: str) -> bool:
    for glob in reversed(globs):
        if prefilter_word(glob) in path.casefold() + "/" and regex.has_match(
            glob_to_regex(glob), path.replace("\n", " ")
        ):
            return not glob.startswith("!")
    return False


@lru_cache(maxsize=4096)
def prefilter_word(glob: str) -> str:
    """Returns the longest literal part of a glob, case-folded. A path that lacks this text cannot match the glob."""
    import re

    plain = re.sub(r"\[.*\]|\{.*\}|\\.|\?|[^ -~]", "*", _compose_accents(_strip_dot_slash(glob)))
    return max((part.strip("/") for part in plain.split("*")), key=len).casefold()


def anchored(glob: str) -> str:
    """Anchors a glob to the start of a name, so that the branch glob `main` does not match `fix/main`."""
    return ("!" if glob.startswith("!") else "") + "/" + _strip_dot_slash(glob).lstrip("/")


def _strip_dot_slash(glob: str) -> str:
    glob = glob.removeprefix("!")
    return glob[1:] if glob.startswith("./") else glob


def expand_braces(glob: str) -> list[str]:
    """Expands `*.{ts,tsx}` into one glob for each alternative.

    Git's globs have no braces, but other tools' rules do.
    """
    import re

    found = [_strip_dot_slash(glob)]
    while group := next(filter(None, (re.search(r"\{([^{}]*,[^{}]*)\}", one) for one in found)), None):
        found.remove(group.string)
        found += [group.string[: group.start()] + one + group.string[group.end() :] for one in group[1].split(",")]
        if len(found) > 100:
            raise ValueError("its braces make more than 100 globs")
    return found
