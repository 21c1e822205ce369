"""Whether a call breaks one rule."""

from __future__ import annotations

from functools import lru_cache

from hardwon.effects import branches
from hardwon.model import globs, regex
from hardwon.model.pattern import Pattern
from hardwon.model.rule import Rule
from hardwon.model.verdict import Match

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from hardwon.effects.call import ResolvedCall
    from hardwon.effects.edits import FileEdit

    # The required patterns that have not succeeded since the last edit. Raises OSError if that cannot be known.
    Unmet = Callable[[Rule], list[str]]

pattern = lru_cache(maxsize=8192)(Pattern)


def match(rule: Rule, call: ResolvedCall, unmet: Unmet) -> Match | None:
    """A `requires` that stands alone is not about any one call: see `requirements.at_end_of_turn`."""
    if rule.is_advice or (rule.requires and not rule.command and not rule.line):
        return None
    if rule.line and not _line_matches(rule, call):
        return None
    places: list[int | None] = [None]
    if rule.command:
        named = running(rule.command, call)
        exempt = set(running(rule.unless, call, through_runners=True)) if named else set()
        places = [n for n in named if n not in exempt]
    path = ""
    if (rule.paths or rule.content) and not rule.requires:
        edit = next((edit for edit in call.edits if _edit_matches(rule, edit)), None) if places else None
        if edit is None:
            return None
        path = edit.names[0]
        if not rule.command and edit.last_command >= 0:
            places = [min(edit.last_command, len(call.commands) - 1) if call.commands else None]
    if rule.branches:
        places = [place for place in places if branches.is_among(rule.branches, branches.at(call, place))]
    if not places:
        return None
    found = _unless_met(rule, call, places, unmet) if rule.requires else Match(rule, rule.enforce, path=path)
    if found and found.enforce == "deny" and not rule.line and call.problem == "unparsed":
        return Match(rule, "ask", "The line could not be parsed, but it seems to break this rule.", path)
    return found


def running(patterns: list[str], call: ResolvedCall, through_runners: bool = False) -> list[int]:
    """The places, among the commands of the line, of those that match any of the patterns."""
    text = call.prefilter_text
    likely = [
        one
        for one in map(pattern, patterns)
        if call.line and (text is None or all(any(word in text for word in group) for group in one.prefilter_words()))
    ]
    if not likely:
        return []
    from hardwon.shell.command_matching import matches

    def fits(one: Pattern, n: int) -> bool:
        if matches(one, call.commands[n], through_runners):
            return True
        spelled = branches.spelled_push(call, n) if ":" in one.text else None
        return spelled is not None and matches(one, spelled, through_runners)

    return [n for n in range(len(call.commands)) if any(fits(one, n) for one in likely)]


def counts(rule: Rule, edit: FileEdit) -> bool:
    """Whether the edit is to a file that the rule's `paths` cover, or to any of the workspace if it has none."""
    if not rule.paths or not edit.names:
        return bool(edit.names)
    if any(globs.matches(rule.paths, name) for name in edit.names):
        return True
    if not edit.deletes or edit.is_file:
        return False
    # What is removed may be a folder: the one that a glob names, or one above it.
    folder = edit.names[0] + "/"
    above = any(glob.removeprefix("./").lstrip("/").startswith(folder) for glob in rule.paths)
    return above or any(globs.matches(rule.paths, name) for name in (folder, *edit.within))


def requirement_note(missing: list[str]) -> str:
    listed = " and ".join(f"`{one}`" for one in missing)
    return (
        f"{listed} must succeed after the last edit. A run whose failure would not show does not count: "
        "no `| tail`, `|| true` or `;` after it."
    )


def _line_matches(rule: Rule, call: ResolvedCall) -> bool:
    if not call.line or not any(regex.found(one, call.line) for one in rule.line):
        return False
    # `hardwon check --command ...` only asks about the text.
    only_asks = "hardwon" in call.line and call.commands and all("hardwon" in one.words[:3] for one in call.commands)
    return not (only_asks and not call.edits)


def _edit_matches(rule: Rule, edit: FileEdit) -> bool:
    if not counts(rule, edit) or (rule.new and not edit.creates):
        return False
    if not rule.content:
        return True
    before, after = edit.texts
    return any((added := regex.count(one, after)) and added > regex.count(one, before) for one in rule.content)


def _unless_met(rule: Rule, call: ResolvedCall, places: list[int | None], unmet: Unmet) -> Match | None:
    missing = []
    for place in places:
        end = len(call.commands) - 1 if place is None else place
        succeeded = call.commands[end].after if call.commands else set()
        edited = max(
            (edit.last_command for edit in call.edits if edit.last_command < end and counts(rule, edit)), default=-1
        )
        for required in rule.requires:
            if any(n in succeeded and n >= edited for n in running([required], call, through_runners=True)):
                continue
            try:
                if edited >= 0 or required in unmet(rule):
                    missing.append(required)
            except OSError:
                level = "ask" if rule.enforce == "deny" else rule.enforce
                return Match(
                    rule, level, f"Hardwon cannot tell whether `{required}` has succeeded since the last edit."
                )
    return Match(rule, rule.enforce, requirement_note(list(dict.fromkeys(missing)))) if missing else None
