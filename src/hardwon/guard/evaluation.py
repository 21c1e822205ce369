"""Whether a call breaks rules: the one route for the hook, `check`, the end of a turn, examples and backtests."""

from __future__ import annotations

import time

from hardwon import matchers
from hardwon.guard.permission import act_of
from hardwon.guard.targets import targets
from hardwon.model.field_table import ENTRY_FIELDS
from hardwon.model.verdict import Match, Unknown, Verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from hardwon.effects.call import ResolvedCall
    from hardwon.effects.target import Target
    from hardwon.model.rule import Rule

MAX_FILES_NAMED = 50  # for one rule in one call


def evaluate(rules: Iterable[Rule], call: ResolvedCall) -> Verdict:
    """Judges a call by some rules. A rule matches once for each file, and once for all that concerns no file.

    Under a deadline the cheap rules go first, and a fault in one rule costs only that rule.
    """
    verdict = Verdict([])
    call.rules, call.code_searches = sorted(rules, key=_cost) if call.deadline else list(rules), None
    for rule in call.rules:
        try:
            _add(verdict, rule, call)
        except Exception as error:
            if not call.deadline:
                raise
            is_late = isinstance(error, TimeoutError)
            verdict.unknown.append(match := Match(rule, rule.enforce, "time ran out" if is_late else "it met a fault"))
            match.root, match.fault = call.root, error
    return verdict.with_matches(verdict.matches)


def _cost(rule: Rule) -> int:
    fields = {name for entry in rule.entries for name in entry.fields}
    return 2 if "code" in fields else int("requires" in fields or any(entry.tests_files for entry in rule.entries))


def _add(verdict: Verdict, rule: Rule, call: ResolvedCall) -> None:
    matches: dict[str, Match] = {}
    asked = unknown = None
    for at, entry in enumerate(rule.entries):
        for target in targets(rule, entry, call):
            if call.deadline and time.monotonic() > call.deadline:
                if not matches:
                    raise TimeoutError
                break
            path = target.names[0] if target.names else ""
            is_named = matches and (len(matches) >= MAX_FILES_NAMED or any(_includes(one, path) for one in matches))
            if is_named and (path or not call.live):
                continue
            try:
                if not _holds(target):
                    continue
                match = _match(target, at, path)
            except Unknown as doubt:
                if not doubt.question:
                    if unknown is None or (doubt.limit and not unknown.note):
                        unknown = Match(rule, rule.enforce, doubt.limit, path)
                        unknown.root = call.root
                    continue
                match = _match(target, at, path, doubt.question)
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


def _holds(target: Target) -> bool:
    """Whether all of an entry's tests hold for a target. Raises Unknown if no test fails but one cannot be decided."""
    doubt = None
    for name in target.entry.tests:
        if target.is_in_doubt and ENTRY_FIELDS[name].per_file:
            continue
        try:
            if not matchers.get(name).holds(target.entry.fields[name], target):
                return False
        except Unknown as error:
            doubt = error if doubt is None or doubt.question else doubt
    if target.file and target.kind == "write" and target.call.history.undoes(target.file):
        return False
    if target.is_in_doubt and target.kind == "message" and target.call.live:
        raise Unknown(limit="the message comes from a file or a program that could not be read")
    if doubt or target.is_in_doubt:
        raise doubt or Unknown
    return True


def _match(target: Target, entry: int, path: str, question: str = "") -> Match:
    rule = target.rule
    if target.call.problem == "unparsed" and "line" not in target.entry.fields and rule.enforce == "deny":
        question = "The line could not be parsed, but it seems to break this rule."
    match = Match(rule, "ask" if question and rule.enforce == "deny" else rule.enforce, question or target.note, path)
    match.entry, match.kind, match.line, match.place = entry, target.kind, target.line, target.place
    match.root = target.call.root
    if target.call.live:
        match.acts = (act_of(target.call, target.kind, path, target.place),)
    return match


def _includes(named: str, path: str) -> bool:
    """Whether a named path covers another. A folder that is named already stands for the files in it."""
    return path == named or (bool(named) and path.startswith(named + "/"))
