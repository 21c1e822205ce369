"""Parses requirements in a sentence, such as "run X before Y" and "update X when you change Y"."""

from __future__ import annotations

from itertools import takewhile
from typing import Any

from hardwon.guard.examples import example_from_pattern, example_path
from hardwon.inbox.grammar import commands, literals, vocabulary
from hardwon.inbox.grammar.clauses import Clause
from hardwon.inbox.grammar.matchers import DraftedMatchers, Example
from hardwon.inbox.grammar.prohibition import RecentCalls
from hardwon.inbox.grammar.vocabulary import Token, tokens_tagged

_FAILING = ("fail", "fails", "failing", "hasnt", "havent", "red")
_GATES = ("act", "command", "finish")


def find_requirement(clauses: list[Clause], recent: RecentCalls) -> DraftedMatchers | None:
    for at, clause in enumerate(clauses):
        tokens = _with_listed_commands(clauses, at)
        if (
            clause.is_reason
            or clause.has_tag("ask", "soft")
            or not (sides := _split_requirement(tokens, clause.forbids))
        ):
            continue
        hinge, gate, duty = sides
        if spelt_out := next(
            (n for n, one in enumerate(gate) if one.tag == "such" and tokens_tagged(gate[n:], "command")), 0
        ):
            gate, duty = gate[:spelt_out], gate[spelt_out:]  # "lint before you push (`make lint`)"
        required = _files_to_update(duty) or _commands_required_by(duty, recent)
        if not required or tokens_tagged(duty, "not", "or", "except") or _is_conditional(gate, duty):
            continue
        edited = [glob for token in _paths_in_condition(gate, duty) for glob in literals.globs_of(token)]
        gates = [value for token in tokens_tagged(gate, "act", "command") for value in token.values]
        if hinge == "after" and (gates or not tokens_tagged(gate, "edit", "finish", "filler", "write")):
            continue
        if hinge != "after" and not gates and not tokens_tagged(gate, "finish"):
            continue
        programs = [one.split()[0] if isinstance(one, str) else "" for one in required]
        checked = " ".join(vocabulary.CHECKED_FILES.get(one, vocabulary.SOURCE) for one in programs)
        paths = edited or list(dict.fromkeys(checked.split()))
        patterns = [one for value in gates for one in commands.patterns_with_equivalents(value)]
        entry = {"when": ["finish"] if not gates else [], "command": patterns, "requires": required, "paths": paths}
        change = {"path": example_path(paths), "content": "x"}
        if patterns == ["git commit"] and _files_to_update(duty):
            entry |= {"when": ["commit"], "command": []}
        elif gates and _files_to_update(duty):
            continue  # beside another command, `paths` could not say which changes need it
        example: Example = example_from_pattern(patterns[0]) if entry["command"] else change
        return DraftedMatchers([entry], [example], clause.tokens[-1].start)
    return None


def _commands_required_by(duty: list[Token], recent: RecentCalls) -> list[Any]:
    """Returns the commands that a clause says to run, leaving out those that it only mentions."""
    looks = tokens_tagged(duty, "word", "read") or (tokens_tagged(duty, "check") and tokens_tagged(duty, "about"))
    if looks and not tokens_tagged(duty, "run", "pass", "use", "with", "such"):
        return []
    named = [token.values[0] for token in tokens_tagged(duty, "command")] or _implied_commands(duty, recent)
    required = list(dict.fromkeys(map(commands.pattern_for_required_command, named)))
    return required if all(required) else []


def _files_to_update(duty: list[Token]) -> list[Any]:
    """Returns the files that a clause says to update, as in "update the changelog"."""
    paths = tokens_tagged(duty, "path")
    understood = ("edit", "path", "always", "must", "and", "comma", "filler", "lead", "file", "check")
    if not tokens_tagged(duty, "edit") or duty != tokens_tagged(duty, *understood):
        return []
    # "Update the tests" or "the docs" may need no change; a file that is named is meant.
    named = all(token.literal or token.values == ("CHANGELOG*",) for token in paths)
    return [{"changed": literals.globs_of(token)} for token in paths] if named else []


def _with_listed_commands(clauses: list[Clause], at: int) -> list[Token]:
    """Returns a clause's tokens plus the commands listed next to it, as in "run lint, then test before you push"."""
    tokens = clauses[at].tokens
    if at and clauses[at].opener in ("comma", "but") and clauses[at - 1].has_tag("run") and not clauses[at - 1].forbids:
        tokens = tokens_tagged(clauses[at - 1].tokens, "command") + tokens
    for clause in clauses[at + 1 :]:
        if not clause.is_list or clause.opener == "stop":
            break
        tokens = tokens + clause.tokens
    return tokens


def _split_requirement(tokens: list[Token], negated: bool) -> tuple[str, list[Token], list[Token]] | None:
    """Splits "do A before B" into the joining word, the guarded action and the required step."""
    hinges: tuple[str, ...] = ("before", "without", "except") if negated else ("before", "after", "if")
    if negated and any(token.folded in _FAILING for token in tokens[-2:]):
        hinges = ("if",)  # "don't commit if `pytest` fails"
    at = next((at for tag in hinges for at, token in enumerate(tokens) if token.tag == tag), None)
    if at is None:
        return None
    left, hinge, right = tokens[:at], tokens[at], tokens[at + 1 :]
    kind = "after" if hinge.tag in ("after", "if") and not negated else "before"
    if negated:
        proves = (
            tokens_tagged(right, "run", "pass", "edit")
            or hinge.tag in ("before", "if")
            or (right[-1:] and right[-1].folded == "passing")
        )
        return (
            (kind, [one for one in left if one.tag != "not"], right) if proves and tokens_tagged(left, "not") else None
        )
    if ord(hinge.text[0]) > 0x3000:  # Chinese and Japanese put the event first
        return kind, left, right
    if tokens_tagged(left, "command", "run") or (tokens_tagged(left, "edit") and tokens_tagged(left, "path")):
        return kind, right, left
    seen = next((n for n, token in enumerate(right) if token.tag in (*_GATES, "edit", "path", "comma")), len(right))
    begins = ("comma", "run", "always", "check", "must", "command")
    end = next((n for n, one in enumerate(right) if n > seen and one.tag in begins), len(right))
    return kind, right[:end], left + right[end:]


def _is_conditional(gate: list[Token], duty: list[Token]) -> bool:
    """Returns whether a requirement holds only in some cases, as in "before committing a schema change"."""
    condition = next((at for at, token in enumerate(duty) if token.tag in ("if", "for")), len(duty))
    opening = list(takewhile(lambda token: token.tag != "comma", duty)) if tokens_tagged(duty[:1], "in") else []
    purpose = next((at for at, token in enumerate(gate) if token.folded == "to" and at), len(gate))
    return bool(
        tokens_tagged(gate[:purpose], "word", "code", "name", "except")
        or tokens_tagged(opening + duty[condition:], "word", "code")
    )


def _paths_in_condition(gate: list[Token], duty: list[Token]) -> list[Token]:
    condition = next((at for at, token in enumerate(duty) if token.tag in ("if", "after")), len(duty))
    return tokens_tagged(gate + duty[condition:], "path")


def _implied_commands(duty: list[Token], recent: RecentCalls) -> list[str]:
    """Finds the commands that a step such as "run the tests" stands for, from those that the agent has run."""
    words = {word for token in duty for word in token.folded.split()}
    if not tokens_tagged(duty, "run", "pass"):
        return []
    tests = tuple(vocabulary.expand_named_glob_sets("tests").split())
    kinds = [vocabulary.TEST_COMMANDS] if any(one.values == tests for one in duty) else []
    kinds += [vocabulary.LINT_COMMANDS] if any(word.startswith("lint") for word in words) else []
    return (
        [recent.latest_command_with_any_word(kind) for kind in kinds]
        if all(recent.latest_command_with_any_word(kind) for kind in kinds)
        else []
    )
