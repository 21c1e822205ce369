"""What a piece of literal text is: a command, a flag, a path, a branch or code."""

from __future__ import annotations

import re
from collections.abc import Set

from hardwon.inbox.grammar import vocabulary
from hardwon.inbox.grammar.vocabulary import CONSTRUCTS, KEYWORDS, LIBRARIES, PROGRAMS, SUBCOMMANDS

_FLAG = re.compile(r"--?[A-Za-z0-9][\w-]*(=\S*)?")
_PATH = re.compile(r"[\w.*/@~{},\[\]-]+")
_SETTING = re.compile(r"[A-Z][A-Z0-9_]*=\S*")
_COMMAND = re.compile(r"(\./)?[a-z][\w./-]*( +[^\s=(){}]\S*)+")
_IDENTIFIER = re.compile(
    r"@[\w.-]+|[\w$]+(\.[A-Za-z_]\w+)+|\.?[\w.:]+!?\(.*\)|\w+!|[a-z]+([A-Z][a-z]*)+|[a-z]+(_[a-z]+)+"
)


def is_flag(text: str) -> bool:
    return bool(_FLAG.fullmatch(text))


def is_path(text: str) -> bool:
    if (
        not _PATH.fullmatch(text)
        or text.lower() in vocabulary.NOT_FILES
        or text.startswith("@")
        or not text.strip("./*")
    ):
        return False
    name, dot, extension = text.rpartition(".")
    if name in LIBRARIES:
        return False
    hidden = text.startswith((".", "*.")) and not any(f", {text}," in f", {one.names}," for one in CONSTRUCTS)
    return (
        "/" in text
        or text in vocabulary.FILE_NAMES
        or hidden
        or bool(dot and extension.strip("*") in vocabulary.EXTENSIONS)
    )


def bare_kind(text: str) -> str:
    """The tag of a word that stands outside backticks, or "word" if its shape says nothing."""
    if is_flag(text):
        return "flag"
    if _SETTING.fullmatch(text):
        return "line"
    if text.removeprefix("./") in PROGRAMS and text.startswith("./"):
        return "command"
    if text.lower() in vocabulary.BRANCHES:
        return "ref"
    # Prose puts a slash between alternatives, too.
    if is_path(text) and (not re.fullmatch(r"[A-Za-z]+/[A-Za-z]+", text) or text.split("/")[0] in vocabulary.FOLDERS):
        return "path"
    return "code" if _IDENTIFIER.fullmatch(text) or library(text) else "word"


def quoted_kind(text: str, programs: Set[str]) -> str:
    """The tag of what stands between backticks."""
    first, *rest = text.split()
    if first in ("|", "&&", "||", "2>&1", "2>/dev/null", ">/dev/null") or _SETTING.fullmatch(first):
        return "line"
    if (
        first.lower().removeprefix("./") in programs
        and not (rest and rest[0] == "=")
        and not re.match(r"[A-Z][a-z]*$", text)
    ):
        return "line" if {"|", "&&", "||"} & {*rest} or re.search(r"\|(ba)?sh$", text) else "command"
    if is_flag(first):
        return "flag"
    if not rest and is_path(text):
        return "path"
    if text.lower() in vocabulary.BRANCHES or re.fullmatch(r"origin/\w+", text):
        return "ref"
    if first not in KEYWORDS and _COMMAND.fullmatch(text) and not first.endswith(":"):
        return "command" if any(map(is_flag, rest)) or is_path(first) or KEYWORDS.isdisjoint(rest) else "name"
    return "name" if re.fullmatch(r"[a-z][a-z0-9-]*", text) and not library(text) else "code"


def as_command(text: str) -> str:
    """Returns a command as it would be typed, from one that begins a sentence or is shouted."""
    first, *rest = text.split()
    known = SUBCOMMANDS.get(first.lower(), frozenset())
    rest = [word.lower() if word.lower() in known or (text.isupper() and word[:2] == "--") else word for word in rest]
    return " ".join([first if "/" in first else first.lower(), *rest])


def library(text: str) -> str:
    name = text.lower().removesuffix(".js")
    return name if name in LIBRARIES else ""
