"""Remembers which actions the person asked for or allowed, so that a rule is lifted only for those.

The person's words are stored only as hashes.
"""

from __future__ import annotations

import os

from hardwon.base import clock, files, quick_json
from hardwon.base.memory import LogBackedDict
from hardwon.base.strings import checksum
from hardwon.base.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from hardwon.base.text.requests import ActionRequest
    from hardwon.guard.effects.call import ResolvedCall
    from hardwon.guard.effects.target import Target


_STEM = 4  # letters by which two words are compared, as "lint" and "linter"
_PULL_REQUEST = ("request", "requests", "mr")


def allowance_key(call: ResolvedCall, kind: str, path: str, place: int | None) -> str:
    """Returns a key for a call that is the same for a retry of it, and different for a more dangerous variant."""
    if path and kind != "command":
        return checksum(path, any(edit.deletes and path in edit.names for edit in call.edits))
    if kind == "tool":
        return checksum(call.action.tools[:1], call.action.input)
    if place is None:
        return checksum(call.line.split())
    words = call.commands[place].words
    # A retry may word its message anew.
    kept = [word for before, word in zip(["", *words], words, strict=False) if not _is_message_option(words, before)]
    return checksum(call.commands[place].cwd, kept)


def hashed_request(request: ActionRequest) -> dict[str, Any]:
    from hardwon.base.text.requests import is_in_word_list

    words = request.heads + request.others if request.has_object else []
    return {
        "specific": request.is_specific,
        "object": request.has_object,
        "work": any(is_in_word_list(word, "work") for word in request.heads),
        "heads": _stem_hashes(request.heads),
        "words": _stem_hashes("pr" if word in _PULL_REQUEST or word.strip("#").isdigit() else word for word in words),
        "names": [_word_hash(name.removeprefix("./").rstrip("/.")) for name in request.names],
        "places": [_stem_hashes(_significant_words(os.path.splitext(name)[0])) for name in request.places],
    }


def request_permits_action(request: dict[str, Any], phrase: str, target: Target) -> bool:
    """Returns whether a request that the person made earlier is for the action that is now being tested."""
    if request["specific"]:
        return True
    verbs = set(_stem_hashes([*target.entry.values("unless_asked"), phrase]))
    topic = set(_stem_hashes(word for word in _significant_words(target.rule.title) if len(word) > 1)) - verbs
    if target.names and target.kind != "command":
        return _request_names_file(request, topic, target)
    if not request["object"]:
        return True
    words = target.call.commands[target.place].words if target.place is not None else target.call.action.tools
    if words[:1] in (["gh"], ["glab"]) and len(words) > 2 and words[2] == phrase:  # `gh pr merge` merges no branch
        return _stem_hashes(["pr" if words[1] == "mr" else words[1]])[0] in request["words"]
    if request["names"]:
        return any(_word_hash(word.removeprefix("./").rstrip("/.")) in request["names"] for word in words)
    return request["work"] or not (topic | set(_stem_hashes(_significant_words(" ".join(words[1:]))))).isdisjoint(
        request["heads"]
    )


def _request_names_file(request: dict[str, Any], topic: set[str], target: Target) -> bool:
    from hardwon.guard.effects.changed_file import changed_lines

    path = target.names[0].casefold()
    parts = path.split("/")
    changed = "\n".join(changed_lines(*target.file.texts))[:100_000] if target.file else ""
    if request["names"]:
        spellings = {"/".join(parts[first:last]) for last in range(len(parts) + 1) for first in range(last)}
        identifiers = "".join(one if one.isalnum() or one == "_" else " " for one in changed.casefold()).split()
        named = {*spellings, os.path.splitext(parts[-1])[0], *identifiers}
        if not set(map(_word_hash, named)).isdisjoint(request["names"]):
            return True
    own = set(_stem_hashes(_significant_words(path)))
    is_there = not request["places"] or any(own.issuperset(place) for place in request["places"])
    kinds = topic | set(_stem_hashes(parts[:1] if parts[1:] else [os.path.splitext(path)[0]]))
    return is_there and not kinds.isdisjoint(request["heads"])


def _is_message_option(words: list[str], option: str) -> bool:
    is_short = words[0] == "git" and option[:1] == "-" and option[1:].isalpha() and option.endswith("m")
    return is_short or option in ("--message", "--title", "--body", "--notes")


def _significant_words(text: str) -> list[str]:
    from hardwon.base.text.terms import STOP_WORDS, split_into_word_parts

    return [part for part in split_into_word_parts(text) if part not in STOP_WORDS or len(part) == 1]


def _stem_hashes(words: Iterable[str]) -> list[str]:
    return [_word_hash(word.removesuffix("s")[:_STEM]) for word in words]


def _word_hash(word: str) -> str:
    return checksum(word.casefold())[:6]


def record_stopped_call(workspace: Workspace, slug: str, acts: Sequence[str], call: str) -> None:
    stops = LogBackedDict(workspace, "proofs", "stops")
    stops.set(slug, [clock.now(), list(acts), call])
    stops.save()
    stops.compact()


def last_stopped_call(workspace: Workspace, slug: str) -> tuple[list[str], str]:
    """Returns the allowance keys and the text of the call that a rule last stopped. Both are empty after a day."""
    stop: list[Any] = LogBackedDict(workspace, "proofs", "stops").get(slug, [0.0, [], ""])
    return (stop[1], stop[2]) if abs(clock.now() - stop[0]) < clock.DAY else ([], "")


def grant_allowance(workspace: Workspace, slug: str, seconds: float | None, acts: Sequence[str] = ()) -> str:
    """Stores an allowance that lets calls past a rule, and returns when it expires. A single-use one lasts a day."""
    until = clock.iso_timestamp(clock.now() + (seconds or clock.DAY))
    workspace.private_folder("allowances")
    allowance = {"until": until, "once": seconds is None, "acts": list(acts)}
    files.write_atomic(_allowance_path(workspace, slug), quick_json.dumps(allowance), follow=False)
    return until


def is_allowed(workspace: Workspace, slug: str, acts: Sequence[str]) -> bool:
    try:
        found = (
            one
            for one in files.read_json_lines(_allowance_path(workspace, slug))
            if one["until"] > clock.iso_timestamp()
        )
        return any(set(one.get("acts") or acts).issuperset(acts) for one in found)
    except (OSError, KeyError, TypeError):
        return False  # what cannot be read must not take the guard down with it


def use_allowance(workspace: Workspace, slug: str) -> bool:
    """Uses an allowance for a rule, and returns whether there was one. A single-use allowance is deleted atomically."""
    for allowance in files.read_json_lines(_allowance_path(workspace, slug)):
        try:
            if allowance.get("acts"):
                record_stopped_call(workspace, slug, [], "")
            return not allowance["once"] or files.remove(_allowance_path(workspace, slug))
        except OSError:
            return False
    return False


def _allowance_path(workspace: Workspace, slug: str) -> str:
    return os.path.join(workspace.private, "allowances", checksum(slug) + ".json")
