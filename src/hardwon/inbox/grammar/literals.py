"""Tells whether literal text is a command, flag, path, branch or code, and writes globs for the files that it names."""

from __future__ import annotations

import re
from collections.abc import Sequence, Set
from itertools import groupby

from hardwon.guard.examples import is_folder_glob
from hardwon.inbox.grammar import vocabulary
from hardwon.inbox.grammar.vocabulary import CONSTRUCTS, KEYWORDS, LIBRARIES, PROGRAMS, SUBCOMMANDS, Token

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


def unquoted_word_tag(text: str) -> str:
    """Classifies an unquoted word by its form, as a flag, path, branch and so on, or else as "word"."""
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
    return "code" if _IDENTIFIER.fullmatch(text) or library_name(text) else "word"


def quoted_text_tag(text: str, programs: Set[str]) -> str:
    """Classifies the text between backticks, as a command, flag, path, code and so on."""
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
    return "name" if re.fullmatch(r"[a-z][a-z0-9-]*", text) and not library_name(text) else "code"


def lower_case_command(text: str) -> str:
    """Lower-cases a command that was capitalised in prose, so that "Git Push" becomes `git push`."""
    first, *rest = text.split()
    known = SUBCOMMANDS.get(first.lower(), frozenset())
    rest = [word.lower() if word.lower() in known or (text.isupper() and word[:2] == "--") else word for word in rest]
    return " ".join([first if "/" in first else first.lower(), *rest])


def library_name(text: str) -> str:
    name = text.lower().removesuffix(".js")
    return name if name in LIBRARIES else ""


def globs_of(token: Token) -> list[str]:
    if not token.literal:
        return list(token.values)
    path = re.sub(r"^\./", "/", token.values[0])
    suffix = re.fullmatch(r"(?:\.(?!env\.)[a-z]{1,4})?\.(\w+)", path)  # `.ts` or `.d.ts`, but not `.eslintrc.json`
    if suffix and suffix[1] in vocabulary.EXTENSIONS - {"env"}:
        return [f"*{path}"]
    return [f"/{path}" if path.startswith("~") else path]


def globs_within(globs: Sequence[str], places: Sequence[str]) -> list[str]:
    """Returns globs for the intersection of two glob lists, or just `places` if globs cannot express it."""
    kept = [place for place in places if not place.startswith("!")]
    spared = [place for place in places if place.startswith("!")]
    if not kept:
        return [*globs, *spared]
    if not globs or not all(map(_is_file_type, globs)):
        if globs and all(map(_is_file_type, kept)):
            return globs_within(places, globs)
        return list(places)
    if "/*" in kept:
        return [f"/{glob}" for glob in globs]
    both = [one for place in kept for one in _globs_for_file_types(globs, place)]
    return list(dict.fromkeys(both or kept)) + spared


def globs_excepting(globs: Sequence[str], exceptions: Sequence[str]) -> list[str]:
    return [*globs, *(f"!{glob}" for glob in exceptions if not glob.startswith("!"))]


def compact_globs(globs: Sequence[str]) -> list[str]:
    """Joins a long run of file types into one glob, which is easier to read in a rule's file."""
    result: list[str] = []
    for (negated, typed), group in groupby(
        dict.fromkeys(globs), lambda one: (one[0] == "!", _is_file_type(one.lstrip("!")))
    ):
        run = list(group)
        result += (
            [("!" if negated else "") + _join_with_braces([one.lstrip("!") for one in run])]
            if typed and len(run) > 2
            else run
        )
    return result


def _globs_for_file_types(types: Sequence[str], place: str) -> list[str]:
    if is_folder_glob(place):
        folder = place.rstrip("*").rstrip("/")
        return [f"{folder}/**/{_join_with_braces(types)}"]
    if place.endswith(".*"):
        return [place[:-2] + _join_with_braces(types)[1:]]
    return [place] if any(place.endswith(one[1:]) for one in types) else []


def _join_with_braces(types: Sequence[str]) -> str:
    return types[0] if len(types) == 1 else "*.{" + ",".join(one[2:] for one in types) + "}"


def _is_file_type(glob: str) -> bool:
    return bool(re.fullmatch(r"\*\.\w+", glob))
