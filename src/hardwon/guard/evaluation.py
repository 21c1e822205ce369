"""Decides whether a call breaks rules. The hook, `check`, the end of a turn, examples and backtests all call it."""

from __future__ import annotations

import time

from hardwon.base.field_table import ENTRY_FIELDS, LOSS_TESTS
from hardwon.guard import matchers
from hardwon.guard.effects.target import Target
from hardwon.guard.permission import allowance_key
from hardwon.guard.verdict import Match, Undecidable, Verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from hardwon.base.rule import Entry, Rule
    from hardwon.guard.effects.call import ResolvedCall
    from hardwon.guard.effects.changed_file import ChangedFile


MAX_FILES_NAMED = 50  # for one rule in one call


def evaluate(rules: Iterable[Rule], call: ResolvedCall) -> Verdict:
    """Evaluates rules against a call, and returns the verdict.

    A rule gives one match for each file, and one for everything else. Under a deadline the cheap rules go first. An
    error in one rule does not affect the others.
    """
    verdict = Verdict([])
    call.rules, call.code_searches = sorted(rules, key=_evaluation_cost) if call.deadline else list(rules), None
    for rule in call.rules:
        try:
            _add_matches(verdict, rule, call)
        except Exception as error:
            if not call.deadline:
                raise
            is_late = isinstance(error, TimeoutError)
            verdict.unknown.append(match := Match(rule, rule.enforce, "time ran out" if is_late else "it met a fault"))
            match.root, match.fault = call.root, error
    return verdict.with_matches(verdict.matches)


def _evaluation_cost(rule: Rule) -> int:
    fields = {name for entry in rule.entries for name in entry.fields}
    return 2 if "code" in fields else int("requires" in fields or any(entry.tests_files for entry in rule.entries))


def _add_matches(verdict: Verdict, rule: Rule, call: ResolvedCall) -> None:
    matches: dict[str, Match] = {}
    asked = unknown = None
    for at, entry in enumerate(rule.entries):
        for target in targets_for_entry(rule, entry, call):
            if call.deadline and time.monotonic() > call.deadline:
                if not matches:
                    raise TimeoutError
                break
            path = target.names[0] if target.names else ""
            is_named = matches and (
                len(matches) >= MAX_FILES_NAMED or any(_is_same_or_inside_path(one, path) for one in matches)
            )
            if is_named and (path or not call.live):
                continue
            try:
                if not _entry_matches(target):
                    continue
                match = _make_match(target, at, path)
            except Undecidable as doubt:
                if not doubt.question:
                    if unknown is None or (doubt.limit and not unknown.note):
                        unknown = Match(rule, rule.enforce, doubt.limit, path)
                        unknown.root = call.root
                    continue
                match = _make_match(target, at, path, doubt.question)
            if target.is_asked_for:
                asked = match
            elif path in matches:  # another command of the line, which one allowance must not cover unseen
                matches[path].acts += match.acts
            else:
                matches[path] = match
    if matches:
        verdict.matches += matches.values()
    elif asked:
        verdict.asked.append(asked)
    elif unknown:
        verdict.unknown.append(unknown)


def _entry_matches(target: Target) -> bool:
    """Returns whether all of an entry's tests hold for a target.

    Raises Undecidable if no test fails but one cannot be decided.
    """
    doubt = None
    for name in target.entry.tests:
        if target.is_in_doubt and ENTRY_FIELDS[name].reads:
            continue
        try:
            if not matchers.load_matcher(name).matches_target(target.entry.fields[name], target):
                return False
        except Undecidable as error:
            doubt = error if doubt is None or doubt.question else doubt
    if target.file and target.kind == "write" and target.call.history.undoes_change(target.file):
        return False
    if target.is_in_doubt and target.kind == "message" and target.call.live:
        raise Undecidable(limit="the message comes from a file or a program that could not be read")
    if doubt or target.is_in_doubt:
        raise doubt or Undecidable
    return True


def _make_match(target: Target, entry: int, path: str, question: str = "") -> Match:
    rule = target.rule
    if target.call.parse_problem == "unparsed" and "line" not in target.entry.fields and rule.enforce == "deny":
        question = "The line could not be parsed, but it seems to break this rule."
    match = Match(rule, "ask" if question and rule.enforce == "deny" else rule.enforce, question or target.note, path)
    match.entry, match.kind, match.line, match.place = entry, target.kind, target.line, target.place
    match.root = target.call.root
    if target.call.live:
        match.acts = (allowance_key(target.call, target.kind, path, target.place),)
    return match


def _is_same_or_inside_path(named: str, path: str) -> bool:
    """Returns whether `path` is the path `named`, or lies inside that folder."""
    return path == named or (bool(named) and path.startswith(named + "/"))


def targets_for_entry(rule: Rule, entry: Entry, call: ResolvedCall) -> Iterator[Target]:
    if entry.watches_writes:
        yield from _write_targets(rule, entry, call)
    for kind in entry.kinds:
        if kind in _BY_KIND:
            yield from _BY_KIND[kind](rule, entry, call)


def _command_targets(rule: Rule, entry: Entry, call: ResolvedCall) -> Iterator[Target]:
    from hardwon.guard.effects.commands import matching_commands, pattern

    places: list[int | None] = [None] if call.line else []
    if "command" in entry.fields:
        places = list(matching_commands(entry.fields["command"], call))
    elif call.line and ("folder" in entry.fields or call.is_visiting):
        places = [
            n for n, command in enumerate(call.commands) if command.program not in ("cd", "pushd") and not command.route
        ]
    for place in filter(call.runs_in_this_workspace, places):
        route = call.commands[place].route if place is not None else ()
        if route and place is not None and "requires" not in entry.fields:
            from hardwon.guard.routes import rule_recommends_wrapper

            if rule_recommends_wrapper(rule, list(map(pattern, entry.fields["command"])), call, place):
                continue
        if not entry.tests_files:
            target = Target(rule, entry, call, "command", place)
            if route and place is not None and call.commands[route[0]].task:
                script, inner = (" ".join(call.commands[n].words[:6]) for n in (route[0], place))
                target.note = f"`{script}` runs `{inner}`."
            yield target
            continue
        for file in _edited_files(entry, call):
            yield Target(
                rule, entry, call, "command", _index_of_writing_command(file, call) if place is None else place, file
            )


def _write_targets(rule: Rule, entry: Entry, call: ResolvedCall) -> Iterator[Target]:
    for file in _edited_files(entry, call):
        if not (file.paths_may_change and entry.stops_only_hand_edits):
            target = Target(rule, entry, call, "write", _index_of_writing_command(file, call), file)
            target.beside = call.edits
            yield target


def _edited_files(entry: Entry, call: ResolvedCall) -> Iterator[ChangedFile]:
    for edit in call.edits:
        if edit.names and (not edit.names[0].startswith("~/") or "paths" in entry.fields):
            yield edit
            yield from edit.files_inside


def _index_of_writing_command(file: ChangedFile, call: ResolvedCall) -> int | None:
    return min(file.place, len(call.commands) - 1) if file.place >= 0 and call.commands else None


def _read_targets(rule: Rule, entry: Entry, call: ResolvedCall) -> Iterator[Target]:
    for place, names in call.reads:
        yield Target(rule, entry, call, "read", place if place >= 0 else None, names=names)


def _commit_targets(rule: Rule, entry: Entry, call: ResolvedCall) -> Iterator[Target]:
    for place, files in call.commits if call.line else [(None, call.staged or ())]:
        if files is None or (call.line and not entry.tests_files):
            if call.runs_in_this_workspace(place) and call.root_for_command(place):
                yield Target(rule, entry, call, "commit", place, is_in_doubt=entry.tests_files)
            continue
        # Taking a file out of the repository is how a rule against committing it is met.
        for file in (one for one in files if not one.deletes or entry.fields.keys() & {"requires", *LOSS_TESTS}):
            target = Target(rule, entry, call, "commit", place, file)
            target.beside = files
            yield target


def _message_targets(rule: Rule, entry: Entry, call: ResolvedCall) -> Iterator[Target]:
    from hardwon.guard.effects.commands import matching_commands

    for place in filter(
        call.runs_in_this_workspace, matching_commands(entry.fields.get("command", ["git commit"]), call)
    ):
        if not call.commands[place].where and (found := call.message_of_command(place)):
            target = Target(rule, entry, call, "message", place, text=found[0])
            target.is_body_only = found[1]
            target.is_in_doubt = found[0] is None
            target.is_partial = any(word in (found[0] or "") for word in call.parsed_line.unresolved)
            yield target


def _tool_targets(rule: Rule, entry: Entry, call: ResolvedCall) -> Iterator[Target]:
    if call.action.tools and not call.is_visiting:
        yield Target(rule, entry, call, "tool", text=call.input_text)


def _reply_targets(rule: Rule, entry: Entry, call: ResolvedCall) -> Iterator[Target]:
    if call.reply:
        yield Target(rule, entry, call, "reply", text=call.reply)


def _end_of_turn_targets(rule: Rule, entry: Entry, call: ResolvedCall) -> Iterator[Target]:
    for file in call.finished:
        target = Target(rule, entry, call, "finish", file=file)
        target.beside = call.finished
        yield target


_BY_KIND = {
    "command": _command_targets,
    "read": _read_targets,
    "commit": _commit_targets,
    "message": _message_targets,
    "tool": _tool_targets,
    "reply": _reply_targets,
    "finish": _end_of_turn_targets,
}
