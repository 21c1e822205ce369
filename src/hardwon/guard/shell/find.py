"""Works out which commands `find` runs, and on which files."""

from __future__ import annotations

import posixpath
from itertools import pairwise

from hardwon.guard.prefilter import RULES_BELOW
from hardwon.guard.shell.reading import GlobWord, escape_glob, make_glob_word

_EXECUTES = ("-exec", "-execdir", "-ok", "-okdir")
_NAMES = ("-name", "-iname", "-path", "-wholename")
_STEERING = frozenset({"-path", "-ipath", "-wholename", "-regex", "-prune"})


def executed_commands(arguments: list[str]) -> list[list[str]]:
    own, commands = _split_actions(arguments)
    files = _globs_for_found_files(own)
    return [[files if word == "{}" else word for word in words] for words in commands]


def deleted_files(arguments: list[str]) -> GlobWord | None:
    own, _ = _split_actions(arguments)
    loses_nothing = "-empty" in own and {"!", "-not", "-o", "-or"}.isdisjoint(own) and ("-type", "d") in pairwise(own)
    return _globs_for_found_files(own) if "-delete" in own and not loses_nothing else None


def printed_files(arguments: list[str]) -> GlobWord | None:
    """Returns globs for the files that `find` prints, which a following `xargs` would receive, or None if unknown."""
    own, commands = _split_actions(arguments)
    return None if commands or "-printf" in own else _globs_for_found_files(own)


def _split_actions(arguments: list[str]) -> tuple[list[str], list[list[str]]]:
    """Splits the arguments into find's own words, and the commands that it runs."""
    own: list[str] = []
    commands = []
    rest = iter(arguments)
    for word in rest:
        if word not in _EXECUTES or (own and own[-1] in _NAMES):
            own.append(word)
            continue
        words: list[str] = []
        for inner in rest:
            if inner == ";" or (inner == "+" and words[-1:] == ["{}"]):
                break
            words.append(inner)
        commands.append(words)
    return own, commands


def _globs_for_found_files(words: list[str]) -> GlobWord:
    """Returns globs for the files that `find` may pick. Tests other than of a name are assumed to pass."""
    words = [word for word in words if word not in ("-H", "-L", "-P", "-E")]
    count = next((n for n, word in enumerate(words) if word.startswith(("-", "(", "!"))), len(words))
    roots = [word.globs[0] if isinstance(word, GlobWord) else escape_glob(word) for word in words[:count]] or ["."]
    names = [
        words[n + 1]
        for n in range(count, len(words) - 1)
        if words[n] in _NAMES[:2] and words[n - 1] not in ("!", "-not") and words[n + 2 : n + 3] != ["-prune"]
    ]
    depth = words[words.index("-maxdepth") + 1 :][:1] if "-maxdepth" in words else []
    if depth == ["0"]:
        return make_glob_word("{}", roots)
    between = "/" if depth == ["1"] else "/**/"
    globs = [root.rstrip("/") + between + name for root in roots[:32] for name in names[:32] or ["*"]]
    if depth != ["1"] and "." in map(posixpath.normpath, roots) and _STEERING.isdisjoint(words):
        globs += [RULES_BELOW + name for name in names[:32] or ["*"]]  # unlike `**`, find enters hidden folders
    return make_glob_word("{}", [glob.removeprefix("./") for glob in globs])
