"""Suggests changes that narrow a rule, so that one wrongly stopped call passes but nothing more dangerous does."""

import itertools
import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from hardwon.base import globs, regex
from hardwon.base.errors import BadInput
from hardwon.base.field_table import ENTRY_FIELDS, TEXT_TESTS
from hardwon.base.rule import SHORT_FORM, Entry, Rule
from hardwon.base.strings import one_line
from hardwon.guard import examples
from hardwon.guard.effects.commands import matching_commands, pattern
from hardwon.guard.examples import Example
from hardwon.guard.prefilter import WRITERS
from hardwon.inbox.grammar import is_help_or_dry_run
from hardwon.rules import fields
from hardwon.rules.changes import Change

Fields = dict[str, Any]
Step = tuple[str, Fields]  # what it does in words, and the entry after it

MAX_OFFERED = 4
_MAX_WORDS, _MAX_WORD, _MAX_LITERAL = 30, 120, 200
_WORSE = ("src", "main", "--force", "--all")
_LOOKING = ("view", "info", "list", "ls", "show", "status", "get", "describe", "log", "logs", "diff", "ps", "search")


@dataclass
class NarrowingSuggestion:
    words: str
    change: Change


def suggest_narrowings(
    rule: Rule, example: Example, wrappers: Sequence[str] = (), by_name: bool = False
) -> list[NarrowingSuggestion]:
    """Returns the changes that would let an example pass, the smallest first.

    `by_name` is for an example that lacks the text that matched: then only its command, file or tool can be exempted.
    """
    failing = examples.failing_examples(rule, wrappers)
    options: dict[int, list[Step]] = {}
    for at in matching_entries(rule, example, wrappers, by_name):
        possible = _EntryNarrower(rule.entries[at], example, wrappers)
        options[at] = []
        for step in possible.candidates(by_name):
            with suppress(BadInput):  # the entry cannot take that field
                changed = _rule_change_from_steps(rule, {at: step}).applied_to(rule)
                alone = Rule(rule.slug, rule.title, fields={"match": [step[1]]})
                still_matches = matching_entries(alone, example, wrappers, by_name)
                broken = [one for one in examples.failing_examples(changed, wrappers) if one not in failing]
                if not (still_matches or possible.lets_riskier_command_pass(step[1])) and broken in (
                    [],
                    [("match", example)],
                ):
                    options[at].append(step)
    found = []
    for steps in itertools.islice(itertools.product(*options.values()), MAX_OFFERED if options else 0):
        change = _rule_change_from_steps(rule, dict(zip(options, steps, strict=True)))
        changed = change.applied_to(rule)
        broken = [
            one for one in examples.failing_examples(changed, wrappers) if one not in (*failing, ("match", example))
        ]
        if not (broken or changed.is_advice):
            found.append(NarrowingSuggestion(", and ".join(dict.fromkeys(words for words, _ in steps)), change))
    return found


def matching_entries(rule: Rule, example: Example, wrappers: Sequence[str] = (), by_name: bool = False) -> list[int]:
    """Returns the indexes of the entries that match an example. With `by_name`, only its file or tool name counts."""
    if by_name:
        loose = [
            {name: one.fields[name] for name in one.fields if name not in ("ignore", *TEXT_TESTS)}
            for one in rule.entries
        ]
        rule = Rule(rule.slug, rule.title, fields={"match": [one or {"paths": ["**"]} for one in loose]})
    return examples.entries_matching(rule, example, wrappers)


def _rule_change_from_steps(rule: Rule, steps: dict[int, Step]) -> Change:
    """Applies narrowing steps to a rule's entries, and returns the resulting change. Raises BadInput.

    The rule keeps its short form if that can express the result.
    """
    places = {id(entry.fields): at for at, entry in enumerate(rule.entries)}
    written = rule.match or [rule.entries[0].fields]  # with the entries of a later version, which stay
    entries = [steps[at][1] if (at := places.get(id(one), -1)) in steps else one for one in written]
    given = {name: value for name, value in rule.fields.items() if name not in SHORT_FORM}
    new = fields.validate_fields(given | {"match": entries})
    if not rule.match:
        new = fields.flatten_single_match_entry(new)
        if "match" in rule.fields and "match" in new:
            raise BadInput("bad_rule", "`match` holds a note")
        new |= {"match": rule.fields["match"]} if "match" in rule.fields else {}
    return Change.between(rule, Rule(rule.slug, rule.title, rule.body, new))


class _EntryNarrower:
    """Generates candidate changes to one match entry, each of which might let an example pass."""

    def __init__(self, entry: Entry, example: Example, wrappers: Sequence[str]) -> None:
        self.entry = entry
        self.example = example
        self.wrappers = wrappers
        self.call = examples.call_from_example(example, wrappers=wrappers)
        self.places = matching_commands(
            entry.values("command") or (["git commit"] if entry.kinds == ("message",) else []), self.call
        )

    def candidates(self, by_name: bool) -> Iterator[Step]:
        if not by_name:
            yield from self._add_word_boundary(at_start=True)
            yield from self._exempt_text()
        if self.entry.kinds != ("command",) or self.entry.tests_files:
            yield from self._exempt_files()
        if self.entry.kinds == ("command",):
            yield from self._exempt_commands()
        yield from self._exempt_tool()
        yield from self._exempt_folder()
        if not by_name:  # late, since a pattern is often meant as the start of longer words
            yield from self._add_word_boundary(at_start=False)

    def lets_riskier_command_pass(self, narrowed: Fields) -> bool:
        """Returns whether a narrowed entry would also let through the command with an extra target or `--force`."""
        if self.entry.kinds != ("command",) or "command" not in self.entry.fields or narrowed.get("folder"):
            return False
        old, new = (Rule("", "", fields={"match": [one]}) for one in (self.entry.fields, narrowed))
        commands = [self.call.commands[at].words for at in self.places]
        lines = [
            shlex.join([*words, more])
            for words in commands
            if not _words_making_command_read_only(words)
            for more in _WORSE
        ]
        return any(
            matching_entries(old, line, self.wrappers) and not matching_entries(new, line, self.wrappers)
            for line in lines
        )

    def _entry_with_fields(self, **changed: Any) -> Fields:
        return self.entry.fields | changed

    def _add_word_boundary(self, at_start: bool) -> Iterator[Step]:
        r"""Yields changes that add a word boundary to a regex, so that `print\(` no longer matches `pprint(`."""
        for name in (name for name in self.entry.fields if ENTRY_FIELDS[name].shape == "regexes" and name != "lacks"):
            given = self.entry.values(name)
            for one in given:
                bare = re.sub(r"\A\(\?[a-zA-Z]+\)", "", one)
                if re.search(r"\A(?:\((?:\?:)?)?[a-zA-Z]" if at_start else r"(?<!\\)[a-zA-Z]\)?\Z", bare):
                    inner = f"(?:{bare})" if "|" in bare else bare
                    new = one.removesuffix(bare) + (rf"\b{inner}" if at_start else rf"{inner}\b")
                    changed = self._entry_with_fields(**{name: [new if other == one else other for other in given]})
                    yield f"match `{new}`, so not inside a longer word", changed

    def _exempt_text(self) -> Iterator[Step]:
        lines = [line.strip() for line in self._example_text().split("\n") if line.strip()]
        wanted = self.entry.values("content")
        for line in [line for line in lines if not wanted or any(regex.has_match(one, line) for one in wanted)][:1]:
            literal = re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", line[:_MAX_LITERAL])
            exempt = rf"^\s*{literal}" + (r"\s*$" if len(line) <= _MAX_LITERAL else "")
            if wanted:
                ignored = [*self.entry.values("ignore"), exempt]
                yield f"let the line `{one_line(line, 80)}` through", self._entry_with_fields(ignore=ignored)
                return
            tried = [(f"let a text through whose first line is `{one_line(line, 80)}`", rf"\A{exempt[1:]}")]
            if word := re.match(r"\w+", line):
                tried.append((f"let a text through that starts with `{word[0]}`", rf"\A{word[0]}\b"))
            for words, text in tried:
                yield (
                    words,
                    self._entry_with_fields(lacks=[f"{one}|{text}" for one in self.entry.values("lacks")] or [text]),
                )

    def _example_text(self) -> str:
        if self.entry.kinds == ("message",):
            from hardwon.guard.effects.commits import commit_tag_or_pr_message

            return next(
                (found[0] or "" for place in self.places if (found := commit_tag_or_pr_message(self.call, place))), ""
            )
        return {"tool": self.call.input_text, "reply": self.call.reply}.get(self.entry.kinds[0]) or ""

    def _exempt_files(self) -> Iterator[Step]:
        given = self.entry.values("paths") or ["**"]
        call = self.call
        every = [*(file.names for file in (*call.edits, *(call.staged or ()))), *(names for _, names in call.reads)]
        names = list(dict.fromkeys(name for names in every for name in names if globs.matches(given, name)))
        folders = list(dict.fromkeys(map(posixpath.dirname, names)))
        stems = {glob.removesuffix("**").strip("/") for glob in given}
        tried = [[_literal_glob(name) for name in names]]
        if not {"", "~", *stems} & {*folders}:
            tried.append([_literal_glob(one).lstrip("/") + "/**" for one in folders])
        samples = [
            glob.replace("*", "x").strip("/") for one in given if one[0] != "!" for glob in globs.expand_braces(one)
        ]
        samples = [name for name in samples if globs.matches(given, name)]
        for exempt in filter(None, tried):
            paths = [*given, *(f"!{glob}" for glob in exempt)]
            if not samples or any(globs.matches(paths, name) for name in samples):
                yield f"leave {_join_in_backticks(exempt)} out of `paths`", self._entry_with_fields(paths=paths)

    def _exempt_commands(self) -> Iterator[Step]:
        given = self.entry.values("command")
        commands = [self.call.commands[at] for at in self.places] if given else self.call.commands
        spelled = [[one.program, *one.words[1:]] for one in commands if one.words]
        if not spelled or any(
            len(words) > _MAX_WORDS or not all(words) or self._adds_nothing_to_pattern(words) for words in spelled
        ):
            return
        tried = [list(dict.fromkeys(f"{_command_pattern_from_words(words)} $" for words in spelled))]
        if given and len(spelled) == 1 and (looking := _words_making_command_read_only(spelled[0])):
            tried.append([_command_pattern_from_words(looking)])
        for exempt in tried:
            # Beside `line`, every command of the line must be exempt for it to pass.
            changed = self._entry_with_fields(command=given or ["*"], unless=[*self.entry.values("unless"), *exempt])
            yield f"add {_join_in_backticks(exempt)} to `unless`", changed

    def _adds_nothing_to_pattern(self, words: list[str]) -> bool:
        """Returns whether a command is exactly what a pattern bans, as `git push -f` for `git push --force|-f`."""
        given = self.entry.values("command")
        shorter = (examples.call_from_example(shlex.join(words[:at] + words[at + 1 :])) for at in range(1, len(words)))
        return (
            bool(given)
            and (len(words) > 1 or len(given) == 1)
            and not any(matching_commands(given, one) for one in shorter)
        )

    def _exempt_tool(self) -> Iterator[Step]:
        given = self.entry.values("tool")
        for name in self.call.action.tools[:1] if given else ():
            if name.casefold() not in map(str.casefold, given) and any("*" in glob for glob in given):
                yield f"leave `{name}` out of `tool`", self._entry_with_fields(tool=[*given, f"!{name}"])

    def _exempt_folder(self) -> Iterator[Step]:
        paths = [self.call.folder_of_command(place) for place in self.places] or [self.call.folder_of_command(None)]
        folders = list(dict.fromkeys(self.call.relative_path(path) if path else "" for path in paths))
        given = self.entry.values("folder")
        # A command that takes a flag or a target to do harm does it from any folder.
        patterns = list(map(pattern, self.entry.values("command")))
        is_local = all(self.call.commands[at].program not in ("git", "gh", *WRITERS) for at in self.places)
        is_tool = bool(patterns) and is_local and not any(term.is_flag for one in patterns for term in one.terms)
        if is_tool and not {"", ".", *(glob.removesuffix("**").strip("/") for glob in given)} & {*folders}:
            exempt = [f"!{_literal_glob(one).lstrip('/')}/**" for one in folders]
            yield f"let it run in {_join_in_backticks(folders)}", self._entry_with_fields(folder=[*given, *exempt])


def _words_making_command_read_only(words: list[str]) -> list[str]:
    """Returns the words that make a command harmless whatever follows them, such as `npm view` or `git clean -n`."""
    plain = list(itertools.takewhile(lambda word: word[:1] != "-", words[:3]))
    for at, word in enumerate(plain[1:], 2):
        if word in _LOOKING and plain[0] not in WRITERS and plain[1] not in ("push", "install", "add", "run"):
            return plain[:at]
    starts = [" ".join(plain[:size]) for size in (2, 1)] + ["*"]
    flags = [word for word in words if any(is_help_or_dry_run(f"{start} {word}") for start in starts)]
    return [*plain[:2], flags[0]] if flags else []


def _command_pattern_from_words(words: list[str]) -> str:
    """Turns a command's words into a pattern.

    A `*` stands for what was redacted, and for the rest of a long word or of one with several lines.
    """
    written = []
    for word in words:
        start = re.split(r"\n|\[REDACTED", word[:_MAX_WORD])[0]
        text = re.sub(r"""[\\*"]""", r"\\\g<0>", start) + ("*" if start != word else "")
        text = re.sub(r",\s", ",*", text)  # a pattern refuses what looks like a list
        is_plain = word != "..." and not re.search(r"""[\s'&;<>()`|]|,\Z""", text)
        written.append(text if is_plain else f'"{text}"')
    return " ".join(written)


def _literal_glob(name: str) -> str:
    """Returns a glob for this one path."""
    glob = re.sub(r"[{}\n]| \Z", "?", re.sub(r"[\\*?\[\]!#]", r"\\\g<0>", name))
    return glob if "/" in glob else f"/{glob}"


def _join_in_backticks(texts: Sequence[str]) -> str:
    return " and ".join(f"`{text}`" for text in texts)
