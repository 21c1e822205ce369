"""Finds rules of which one bans a command, file or tool that the other recommends or requires."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from fnmatch import fnmatchcase

from hardwon.base import globs
from hardwon.base.rule import Entry, Rule
from hardwon.guard.examples import example_from_pattern, example_path, pattern_matches
from hardwon.guard.matchers import requires

Need = tuple[str, str]  # "command", "modify", "read" or "tool", and a command line, a path or a tool's name
_NEEDS = {"command": "command", "ran": "command", "changed": "modify", "read": "read", "tool": "tool"}
# An entry with any other field holds only sometimes: "never commit on main" agrees with "commit often".
_UNCONDITIONAL = ({"command", "unless"}, {"when", "paths"}, {"tool"})


class ConflictIndex:
    """Indexes rules to find those that contradict a new one.

    Rules are numbered in the order they were added, and `recommended` gives the commands that a rule says to run.
    """

    def __init__(self, recommended: Callable[[Rule], Iterable[str]]) -> None:
        self._recommended = recommended
        self._rules: list[Rule] = []
        self._banning: defaultdict[Hashable, list[int]] = defaultdict(list)
        self._needing: defaultdict[Hashable, list[int]] = defaultdict(list)
        self._testing: defaultdict[Hashable, list[int]] = defaultdict(list)
        # Parsing a rule's text is slow, so it waits until a ban on one of its words is checked.
        self._unread: defaultdict[str, list[int]] = defaultdict(list)
        self._read: set[int] = set()

    def add(self, rule: Rule) -> None:
        at = len(self._rules)
        self._rules.append(rule)
        for key in _ban_keys(rule):
            self._banning[key].append(at)
        for key in _requirement_keys(_required_steps(rule)):
            self._needing[key].append(at)
        for test in _banned_or_required_patterns(rule):
            self._testing[test].append(at)
        for word in _rule_words(rule):
            self._unread[word].append(at)

    def conflicts_with(self, rule: Rule) -> set[int]:
        banned = _ban_keys(rule)
        for program, _ in banned:
            for at in set(self._unread.pop(program, ())) - self._read:
                self._read.add(at)
                for key in _requirement_keys(self._required_and_recommended_steps(self._rules[at])):
                    self._needing[key].append(at)
        needing = {at for key in banned for at in self._needing.get(key, ())}
        needed = _requirement_keys(self._required_and_recommended_steps(rule)) if self._banning else ()
        banning = {at for key in needed for at in self._banning.get(key, ())}
        found = {at for at in needing if self._bans_what_other_needs(rule, self._rules[at])}
        found |= {at for at in banning if self._bans_what_other_needs(self._rules[at], rule)}
        return found | {
            at for has, *test in _banned_or_required_patterns(rule) for at in self._testing.get((not has, *test), ())
        }

    def _required_and_recommended_steps(self, rule: Rule) -> list[Need]:
        return _required_steps(rule) + [("command", line) for line in self._recommended(rule)]

    def _bans_what_other_needs(self, banning: Rule, needing: Rule) -> bool:
        if (banning.title, banning.values("command")) == (needing.title, needing.values("command")):
            return False
        needs = self._required_and_recommended_steps(needing)
        # Two rules that each want a flag of one command are both kept by passing both.
        flags = (
            [_flags_that_exempt(entry) for entry in _banning_entries(banning)]
            if any(map(_flags_that_exempt, _banning_entries(needing)))
            else []
        )
        needs = [(kind, " ".join([line, *flags]) if kind == "command" else line) for kind, line in needs]
        return any(_entry_matches_step(entry, *need) for entry in _banning_entries(banning) for need in needs)


def _banning_entries(rule: Rule) -> list[Entry]:
    if rule.enforce in ("remind", "ask"):
        return []
    return [entry for entry in rule.entries if any(entry.fields.keys() <= names for names in _UNCONDITIONAL)]


def _ban_keys(rule: Rule) -> set[tuple[str, str]]:
    """Returns the keys under which a rule's bans are indexed: (program, subcommand), or ("", kind of entry)."""
    keys: set[tuple[str, str]] = set()
    for entry in _banning_entries(rule):
        keys |= {("", kind) for kind in entry.kinds if kind != "command"}
        for pattern in entry.values("command"):
            programs, *words = pattern.split()
            plain = words[0] if words and not {*"*\"'/."} & {*words[0]} and words[0][0] != "-" else ""
            keys |= {(program, word) for program in programs.split("|") for word in plain.split("|")}
    return keys


def _requirement_keys(needs: list[Need]) -> set[tuple[str, str]]:
    lines = [line.split() for kind, line in needs if kind == "command"]
    keys = {(words[0], word) for words in lines for word in ("", *words[1:])}
    return keys | {("", kind) for kind, _ in needs if kind != "command"}


def _required_steps(rule: Rule) -> list[Need]:
    """Returns the steps that a rule requires, leaving out those for which it accepts an alternative."""
    needs = []
    for one in rule.values("requires"):
        steps = requires.required_steps([one])
        if len(steps) == 1 and len(steps[0][1]) == 1:
            kind, (value,) = _NEEDS[steps[0][0]], steps[0][1]
            needs.append((kind, example_path([value]) if kind in ("modify", "read") else example_from_pattern(value)))
    return needs


def _rule_words(rule: Rule) -> set[str]:
    return set(re.findall(r"[a-z0-9_-]+", f"{rule.title} {rule.body}".lower()))


def _banned_or_required_patterns(rule: Rule) -> Iterator[tuple[bool, str, str]]:
    """Yields each entry's single `content` or `lacks` pattern, for finding contradictions.

    Two entries contradict each other if one bans a pattern and the other, otherwise identical, requires it.
    """
    for entry in rule.entries if rule.enforce != "remind" else ():
        names = entry.fields.keys() & {"content", "lacks"}
        if len(names) == 1 and len(patterns := entry.values(name := names.pop())) == 1:
            yield name == "content", patterns[0], repr([item for item in entry.fields.items() if item[0] != name])


def _flags_that_exempt(entry: Entry) -> str:
    """Returns the flags in an entry's `unless`, which exempt its banned command."""
    words = (example_from_pattern(one).split() for one in entry.values("unless") if not one.startswith("* "))
    return " ".join(word for word in next(words, []) if word.startswith("-"))


def _entry_matches_step(entry: Entry, kind: str, value: str) -> bool:
    if kind not in entry.kinds:
        return False
    if kind == "command":
        banned, exempt = (
            any(pattern_matches(one, value) for one in entry.values(name)) for name in ("command", "unless")
        )
        return banned and not exempt
    if kind == "tool":
        return any(fnmatchcase(value.lower(), glob.lower()) for glob in entry.values("tool"))
    return globs.matches(entry.values("paths") or ["**"], value)


def cover_different_folders(a: Rule, b: Rule, *fields: str) -> bool:
    """Returns whether two rules apply to separate folders, judged by the given fields or else by their scopes."""
    ours, theirs = _rule_folders(a, fields), _rule_folders(b, fields)
    return not any(one.startswith(other) or other.startswith(one) for one in ours for other in theirs)


def _rule_folders(rule: Rule, fields: tuple[str, ...]) -> list[str]:
    """Returns the folders that a rule is limited to, each ending in a slash. "" stands for the whole project."""
    found: list[str] = []
    for entry in rule.entries:
        # Beside `requires`, `paths` says which edits count, not where the required thing is done.
        names = [
            name for name in fields if name in entry.fields and not (name == "paths" and "requires" in entry.fields)
        ]
        found += entry.values(names[0]) if names else rule.scope or [""]
    return [_folder_of_glob(glob) for glob in found or rule.scope if not glob.startswith("!")] or [""]


def _folder_of_glob(glob: str) -> str:
    """Returns the folder that a glob is limited to, or empty if it can match anywhere."""
    start = re.match(r"(?:\.?/)?([^*?\[{]*/)", glob.casefold())
    return start[1] if start and "/" in glob.rstrip("/") else ""
