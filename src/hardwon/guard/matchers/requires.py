"""Implements `requires`: steps that must come first. The entry matches while one is missing."""

from __future__ import annotations

from hardwon.base import globs
from hardwon.guard.effects.commands import git_replaces_files_between, matching_commands, pattern
from hardwon.guard.matchers import paths, tool, values
from hardwon.guard.verdict import Undecidable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from hardwon.guard.effects.target import Target
    from hardwon.guard.matchers.contract import Prefilters

_FILES_NAMED = 3
_SORTS = ("tool", "read", "ran", "changed", "any")
_MISSING = {
    "tool": "the tool {} must succeed after the last edit",
    "read": "{} must be read first",
    "ran": "{} must be run first",
    "changed": "{} must be changed too",
}
_HIDDEN_FAILURE = " A run whose failure would not show does not count: no `| tail`, `|| true` or `;` after it."


def parse_value(value: Any) -> list[Any]:
    found: list[Any] = []
    for one in values.as_list(value):
        if isinstance(one, dict):
            found += [_read_step_of_kind(values.parse_choice(sort, _SORTS), given) for sort, given in one.items()]
        else:
            found += values.parse_command_patterns(one)
    return found


def required_steps(required: list[Any]) -> list[tuple[str, list[str]]]:
    """Flattens a rule's `requires` into (kind, values) pairs, one for each step that could fulfil it.

    A command pattern's kind is "command".
    """
    found: list[tuple[str, list[str]]] = []
    for one in required:
        sort, given = _step_kind_and_values(one)
        found += required_steps(given) if sort == "any" else [(sort, given)]
    return found


def prefilters(required: list[Any]) -> Prefilters:
    """Returns the prefilter words that let the hook notice when a call fulfils one of the required steps."""
    found: Prefilters = {}
    for sort, given in required_steps(required):
        if sort in ("command", "ran"):
            found.setdefault("requires", []).extend(pattern(text).prefilter_words() or [[""]] for text in given)
        elif sort == "tool":
            found.setdefault("requires tool", []).extend(tool.prefilters(given)["tool"])
        elif sort == "read":
            found.setdefault("requires read", []).extend(paths.prefilters(given)["read"])
    return found


def matches_target(required: list[Any], target: Target) -> bool:
    missing, unknown = [], None
    for one in required:
        try:
            if not _is_met(one, target):
                if gone := target.call.history.describe_removed_step(required_steps([one])):
                    raise Undecidable(limit=f"it requires {gone}, which is gone")
                missing.append(one)
        except Undecidable as error:
            unknown = error
    if unknown and not missing:
        raise unknown
    target.note = _describe_missing_steps(missing)
    if missing and (stale := list(dict.fromkeys(target.call.history.files_changed_since_required_run()))):
        more = f" and {len(stale) - _FILES_NAMED} more" if len(stale) > _FILES_NAMED else ""
        target.note += f" Changed since, or not covered by that run: {', '.join(stale[:_FILES_NAMED])}{more}."
    return bool(missing)


def describe(required: list[Any]) -> str:
    return "until " + " and ".join(map(_describe_step, required)).replace("must succeed", "succeeds").replace(
        "must be", "is"
    )


def _read_step_of_kind(sort: str, given: Any) -> dict[str, Any]:
    readers: dict[str, Callable[[Any], list[Any]]] = {
        "tool": tool.parse_value,
        "ran": values.parse_command_patterns,
        "any": parse_value,
    }
    readers |= {"read": values.parse_globs, "changed": values.parse_globs}
    if not (found := readers[sort](given)):
        raise ValueError(f"`{sort}` has no value")
    return {sort: found[0] if len(found) == 1 and sort != "any" else found}


def _step_kind_and_values(required: Any) -> tuple[str, list[Any]]:
    sort, given = next(iter(required.items())) if isinstance(required, dict) else ("command", required)
    return sort, given if isinstance(given, list) else [given]


def _is_met(required: Any, target: Target) -> bool:
    sort, given = _step_kind_and_values(required)
    if sort == "any":
        return _any_is_met(given, target)
    call, counted = target.call, target.entry.values("paths")
    end = len(call.commands) - 1 if target.place is None else target.place
    earlier = [edit for edit in call.edits if edit.place < end or (edit.place == end and sort == "changed")]
    if sort == "read" and any(globs.matches(given, name) for n, names in call.reads if n < end for name in names):
        return True
    if sort == "ran" and any(n < end for n in matching_commands(given, call, through_runners=True)):
        return True
    if sort == "changed" and any(paths.globs_cover_file(given, edit) for edit in earlier):
        return True
    if sort in ("command", "tool"):
        edited = max((edit.place for edit in earlier if paths.globs_cover_file(counted, edit)), default=-1)
        succeeded = call.commands[end].must_have_succeeded if call.commands and sort == "command" else set()
        runs = [n for n in matching_commands(given, call, through_runners=True) if n in succeeded] if succeeded else []
        runs = [n for n in runs if call.commands[n].where != "host"]
        if any(n >= edited and not git_replaces_files_between(call, n, end) for n in runs):
            return True
        if edited >= 0:
            return False
    root = call.root_for_command(target.place)
    return root is None or call.history.is_step_done(sort, given, counted, root)  # another repository owes us nothing


def _any_is_met(choices: list[Any], target: Target) -> bool:
    unknown = None
    for one in choices:
        try:
            if _is_met(one, target):
                return True
        except Undecidable as error:
            unknown = error
    if unknown:
        raise unknown
    return False


def _describe_step(required: Any) -> str:
    sort, given = _step_kind_and_values(required)
    if sort == "any":
        return ", or ".join(map(_describe_step, given))
    return _MISSING.get(sort, "{} must succeed after the last edit").format(values.join_with_or(given))


def _describe_missing_steps(missing: list[Any]) -> str:
    commands = " and ".join(f"`{one}`" for one in missing if isinstance(one, str))
    parts = [f"{commands} must succeed after the last edit"] if commands else []
    parts += [_describe_step(one) for one in missing if not isinstance(one, str)]
    has_commands = any(sort == "command" for sort, _ in required_steps(missing))
    return " ".join(f"{part[0].upper()}{part[1:]}." for part in parts) + (_HIDDEN_FAILURE if has_commands else "")
