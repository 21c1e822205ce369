"""Rules of which one bans a command that the other recommends or requires."""

from __future__ import annotations

from collections import defaultdict

from hardwon.drafting.grammar import recommended
from hardwon.drafting.grammar.commands import example_of, stops
from hardwon.model.rule import Rule

Entry = tuple[str, str]  # a program, and one of its plain words or ""


class Clashes:
    """Rules are known by the order in which they were added."""

    def __init__(self) -> None:
        self._rules: list[Rule] = []
        self._banning: defaultdict[Entry, list[int]] = defaultdict(list)
        self._wanting: defaultdict[Entry, list[int]] = defaultdict(list)
        self._read = 0

    def add(self, rule: Rule) -> None:
        for entry in _banned(rule):
            self._banning[entry].append(len(self._rules))
        self._rules.append(rule)

    def with_rule(self, rule: Rule) -> set[int]:
        found: set[int] = set()
        if banned := _banned(rule):
            self._read_wishes()
            wanting = {at for entry in banned for at in self._wanting.get(entry, ())}
            found |= {at for at in wanting if _blocks(rule, self._rules[at])}
        if self._banning:
            banning = {at for entry in _wished(rule) for at in self._banning.get(entry, ())}
            found |= {at for at in banning if _blocks(self._rules[at], rule)}
        return found

    def _read_wishes(self) -> None:
        """Reading every rule's text is the slow part, so it waits until a ban is checked."""
        for at in range(self._read, len(self._rules)):
            for entry in _wished(self._rules[at]):
                self._wanting[entry].append(at)
        self._read = len(self._rules)


def _banned(rule: Rule) -> set[Entry]:
    """Only a ban that holds everywhere counts: "never commit on main" agrees with "commit often"."""
    if rule.requires or rule.branches or rule.line or rule.paths or rule.enforce in ("remind", "ask"):
        return set()
    entries: set[Entry] = set()
    for pattern in rule.command:
        programs, *words = pattern.split()
        plain = words[0] if words and not {*"*\"'/."} & {*words[0]} and words[0][0] != "-" else ""
        entries |= {(program, word) for program in programs.split("|") for word in plain.split("|")}
    return entries


def _wished(rule: Rule) -> set[Entry]:
    return {(line.split()[0], word) for line in _wanted(rule) for word in ("", *line.split()[1:])}


def _wanted(rule: Rule) -> list[str]:
    return [*map(example_of, rule.requires), *recommended(rule.title), *recommended(rule.body)]


def _blocks(banning: Rule, wanting: Rule) -> bool:
    if (banning.title, banning.command) == (wanting.title, wanting.command):
        return False
    stopped = [line for line in _wanted(wanting) if any(stops(pattern, line) for pattern in banning.command)]
    return any(not any(stops(pattern, line) for pattern in banning.unless) for line in stopped)
