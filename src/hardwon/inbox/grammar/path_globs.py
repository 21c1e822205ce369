"""Globs for the files that a person names."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import groupby

from hardwon.guard.pattern_examples import names_folder
from hardwon.inbox.grammar import vocabulary
from hardwon.inbox.grammar.token import Token


def globs_of(token: Token) -> list[str]:
    if not token.literal:
        return list(token.values)
    path = re.sub(r"^\./", "/", token.values[0])
    if path.startswith(".") and path[1:] in vocabulary.EXTENSIONS - {"env"}:
        return [f"*{path}"]
    return [f"/{path}" if path.startswith("~") else path]


def within(globs: Sequence[str], places: Sequence[str]) -> list[str]:
    """The files that both lists cover. Where globs cannot say that, those of `places`."""
    kept = [place for place in places if not place.startswith("!")]
    spared = [place for place in places if place.startswith("!")]
    if not kept:
        return [*globs, *spared]
    if not globs or not all(map(_is_file_type, globs)):
        if globs and all(map(_is_file_type, kept)):
            return within(places, globs)
        return list(places)
    if "/*" in kept:
        return [f"/{glob}" for glob in globs]
    both = [one for place in kept for one in _narrowed(globs, place)]
    return list(dict.fromkeys(both or kept)) + spared


def excepting(globs: Sequence[str], exceptions: Sequence[str]) -> list[str]:
    return [*globs, *(f"!{glob}" for glob in exceptions if not glob.startswith("!"))]


def compact(globs: Sequence[str]) -> list[str]:
    """Joins a long run of file types into one glob, which is easier to read in a rule's file."""
    result: list[str] = []
    for (negated, typed), group in groupby(
        dict.fromkeys(globs), lambda one: (one[0] == "!", _is_file_type(one.lstrip("!")))
    ):
        run = list(group)
        result += ["!" * negated + _braced([one.lstrip("!") for one in run])] if typed and len(run) > 2 else run
    return result


def _narrowed(types: Sequence[str], place: str) -> list[str]:
    if names_folder(place):
        folder = place.rstrip("*").rstrip("/")
        return [f"{folder}/**/{_braced(types)}"]
    if place.endswith(".*"):
        return [place[:-2] + _braced(types)[1:]]
    return [place] if any(place.endswith(one[1:]) for one in types) else []


def _braced(types: Sequence[str]) -> str:
    return types[0] if len(types) == 1 else "*.{" + ",".join(one[2:] for one in types) + "}"


def _is_file_type(glob: str) -> bool:
    return bool(re.fullmatch(r"\*\.\w+", glob))
