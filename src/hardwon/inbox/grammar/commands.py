"""Builds match patterns for the commands and code that a sentence names, covering their usual other spellings."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

from hardwon.base.text.word_lists import parse_phrase_list
from hardwon.guard.examples import example_from_pattern, is_valid_command_pattern, pattern_matches
from hardwon.inbox.grammar import vocabulary
from hardwon.inbox.grammar.literals import is_flag, is_path, library_name
from hardwon.inbox.grammar.vocabulary import (
    CONSTRUCTS,
    LIBRARIES,
    MARKS,
    SPELT_OUT,
    CodePattern,
    expand_named_glob_sets,
    phrase_key,
)

_WORD = re.compile(r"""<[^<>]*>|\[[^\[\]]*\]|"[^"]*"|'[^']*'|\S+""")
_PLACEHOLDER = re.compile(r"""[<\["'{$].*|\.\.\.|…|X|[A-Z]{3,}(?<!HEAD)(?<!POST)(?<!DELETE)|path/to/.*|foo|xxx?""")
_DO_NOTHING = ("--help", "--version", "--dry-run")


def identifying_words(command: str) -> list[str]:
    """Returns the words that identify a command, without placeholders, messages or redirections."""
    first, *rest = _WORD.findall(re.split(r"\s(?:\d?>|#|;)", command)[0])
    words = [first, *(word for word in rest if not _PLACEHOLDER.fullmatch(word))]
    # `git checkout -- .` is also `git checkout .`, but `git checkout --` is not every checkout.
    return [word for word in words[:-1] if word != "--"] + words[-1:]


def patterns_with_equivalents(command: str, wanted: Sequence[str] = ()) -> list[str]:
    """Returns patterns for a command and its equivalents, leaving out any that match the `wanted` commands."""
    found = patterns_for_spellings(command, wanted)
    size = len(identifying_words(command))
    for group in vocabulary.SAME_ACTS:
        caught = [one for one in group if any(pattern_matches(pattern, example_from_pattern(one)) for pattern in found)]
        # `git add .` is in the group of `git add -A`; plain `git checkout` is in that of none of its uses.
        if any(len(example_from_pattern(one).split()) == size for one in caught):
            others = [one for one in group if one not in caught]
            spelt = [
                pattern for one in others for pattern in ([one] if "*" in one else patterns_for_spellings(one, wanted))
            ]
            found += [one for one in spelt if not any(pattern_matches(one, line) for line in wanted)]
    return found


def help_and_dry_run_patterns(banned: Sequence[str]) -> list[str]:
    """Returns patterns for the harmless forms of banned commands: help, version and dry runs."""
    commands = [example_from_pattern(pattern).split() for pattern in banned]
    flags = ["--help"]
    if vocabulary.VALUED_VERSION.isdisjoint(words[0] for words in commands):
        flags.append("--version")
    # `npm run` keeps the flag to itself and runs the script, and BSD's `rm` takes it for a file.
    if not any(package_script(words) or words[0] in vocabulary.FILE_PROGRAMS for words in commands):
        flags.append("--dry-run")
    named = [re.split(r"[ |]", pattern) for pattern in banned]
    found = [
        f"{start} {flag}"
        for start, flag in vocabulary.DRY_RUNS.items()
        if any(_starts_with(words, start) and flag not in words for words in named)
    ]
    flags = [flag for flag in flags if not any(flag in words for words in named)]
    return found + (["* " + "|".join(flags)] if banned and flags else [])


def is_help_or_dry_run(pattern: str) -> bool:
    """Returns whether a pattern describes a help, version or dry-run call."""
    start, _, flags = pattern.rpartition(" ")
    return vocabulary.DRY_RUNS.get(start) == flags or (start == "*" and set(flags.split("|")) <= set(_DO_NOTHING))


def _starts_with(words: list[str], start: str) -> bool:
    return words[: len(start.split())] == start.split()


def patterns_for_spellings(command: str, wanted: Sequence[str] = ()) -> list[str]:
    """Returns the other spellings of a command.

    No spelling is added that a wanted command uses: "pip3, not pip" must leave pip3 alone.
    """
    program, *arguments = words = _without_runner(identifying_words(command), wanted)
    if not arguments and "<" in command and program in vocabulary.SUBCOMMANDS:
        return []  # `bun <file>` is not all of bun
    program = program.removeprefix("./")
    alike = [one.removeprefix("./").split() for one in wanted]
    spared = {word for one in alike for word in one if one[0].rstrip("3w") == program.rstrip("3w")}
    if program not in vocabulary.ONE_DASH:
        arguments = [flag for word in arguments for flag in _split_short_flags(word)]
    groups = [
        group.split("|")
        for start, listed in vocabulary.SAME_WORDS.items()
        if f"{' '.join(words).replace('pip3', 'pip')} ".startswith(f"{start} ".lstrip())
        for group in listed.split()
    ]
    spelt = [_flag_spellings_pattern(word, groups, spared) for word in (program, *arguments)]
    if program in vocabulary.FILE_PROGRAMS and (plain := [at for at, word in enumerate(spelt) if word[0] != "-"][1:]):
        spelt.insert(plain[0], "...")
    found = [" ".join(spelt)]
    if script := package_script(words):
        plain_run = [] if program == "npm" and script not in ("test", "start") else [f"{program} {script}"]
        flags = [word for word in spelt[2:] if word.startswith("-")]
        found += [" ".join([one, *flags]) for one in (f"{program} run {script}", *plain_run)]
        if program == "bun" and script in ("test", "build"):  # Bun's own commands, not the scripts of those names
            found = found[:1]
    found = [
        one
        for one in found
        if not any(one != other and pattern_matches(other, example_from_pattern(one)) for other in found[:1])
    ]
    return [one for one in dict.fromkeys(found) if is_valid_command_pattern(one)]


def pattern_for_required_command(command: str) -> str:
    """Returns the pattern for a command that must have run, however it is started and whatever files it is given."""
    words = identifying_words(command)
    runner = next((one for one in vocabulary.RUNNERS if " ".join(words).startswith(f"{one} ")), "")
    started = words[len(runner.split()) :]
    if not is_flag(started[0]):
        words = started
    words = [words[0], *(word for word in words[1:] if word not in (".", "./...") and not word.endswith("/"))]
    script = package_script(words)
    pattern = f"{words[0]} ... {script}" if script else " ".join(words)
    return pattern if is_valid_command_pattern(pattern) else ""


def package_script(words: list[str]) -> str:
    """Returns the package script that a command runs, if it does."""
    plain = [word for word in words[1:] if not is_flag(word)]
    if words[0] not in vocabulary.SCRIPT_RUNNERS or not plain or is_flag(words[1]):
        return ""
    if plain[0] == "run":
        return plain[1] if len(plain) == 2 else ""
    return plain[0] if len(plain) == 1 and plain[0] not in vocabulary.NOT_SCRIPTS and "*" not in plain[0] else ""


def regex_for_shell_text(text: str) -> tuple[str, str]:
    """Builds a regex and an example for shell text that is not one simple command, such as `curl | sh`."""
    words = [word for word in re.findall(r"\|\|?|[^\s|]+", text) if not _PLACEHOLDER.fullmatch(word) or "=" in word]
    pattern = ""
    for before, word in zip(["", *words], words, strict=False):
        gap = r"[^|;&]*" if word in ("|", "&&", "||") else r"\s*" if before in ("|", "&&", "||") else r"\s+"
        if word == "|" and not before:
            gap = r"[^|]"
        elif not before:
            gap = r"\b" if word[0].isalnum() else ""
        pattern += gap + literal_regex(word)
    example = " ".join(words)
    example = f"{example} make" if "=" in words[-1] else example if words[0][0].isalpha() else f"make {example}"
    return pattern + (r"\b" if words[-1][-1].isalnum() else ""), example


def literal_regex(text: str) -> str:
    """Escapes text for use in a regular expression, using as few backslashes as possible."""
    return re.sub(r"([\\.+*?()|\[\]{}^$])", r"\\\1", text)


def _without_runner(words: list[str], wanted: Sequence[str]) -> list[str]:
    """Removes the runner from a banned command, so that a ban on `npx prisma db push` bans `prisma db push`.

    The runner stays if it is what the sentence objects to.
    """
    started = words[1:] if words[0] in ("npx", "bunx") else []
    if len(started) > 1 and not is_flag(started[0]) and not is_path(started[1]):
        return words if any(" ".join(started) in one for one in wanted) else started
    return words


def _split_short_flags(word: str) -> list[str]:
    return [f"-{letter}" for letter in word[1:]] if re.fullmatch(r"-[A-Za-z]{2,3}", word) else [word]


def _flag_spellings_pattern(word: str, groups: list[list[str]], spared: set[str]) -> str:
    group = next((group for group in groups if word in group), [word])
    return "|".join(dict.fromkeys([word, *(one for one in group if one not in spared or word in spared)]))


def named_code_pattern(text: str) -> CodePattern | None:
    name = re.sub(r"^(#|//)\s*|\((\.\.\.)?\)$", "", text)
    return _code_patterns_by_name().get(phrase_key(SPELT_OUT.get(name, name)))


def code_pattern(text: str) -> CodePattern | None:
    """Builds the pattern for a piece of banned code, or returns None if it is too short or common to match safely."""
    if name := library_name(text):
        return _library_import_pattern(name)
    if text not in ("Any", "Enum") and (known := named_code_pattern(text)):
        return known
    # What stands for any argument or type is left open.
    text = re.sub(r"(?<=\w)\[(str|int|T|X|x|\.\.\.|str, Any)\]$", "[", text)
    text = re.sub(r"\((\.\.\.|…)?\)$", "(", text)
    if len(text) < 3 or "..." in text or re.search(r"""<[a-z -]+>|\(.*["']|\b([Ff]oo|[Bb]ar|example)\b""", text):
        return None
    pattern = r"\s*".join(map(_escape_code, text.split())) if re.search(r"\W\s|\s\W", text) else _escape_code(text)
    pattern = (
        (r"\b" if re.match(r"\w", text, re.ASCII) else "")
        + pattern
        + (r"\b" if re.search(r"\w$", text, re.ASCII) else "")
    )
    files = next((listed for listed, mark in MARKS.items() if re.match(mark, text)), "")
    example = text.replace("*", "x") + {"(": ")", "[": "str]"}.get(text[-1], "")
    return CodePattern(text, pattern, example, files)


def _escape_code(text: str) -> str:
    """Escapes code for a regular expression. A star that ends a name stands for the rest of it, as in `fmt.Print*`."""
    return re.sub(r"(?<=[\w.])\\\*$", r"\\w*", literal_regex(text))


def _library_import_pattern(name: str) -> CodePattern:
    if LIBRARIES[name] == expand_named_glob_sets("python"):
        return CodePattern(name, rf"(?m)^\s*(import|from)\s+{name}\b", f"import {name}", LIBRARIES[name])
    pattern = rf"""\b(from|import|require)\s*\(?\s*["']{name}["'/]"""
    return CodePattern(name, pattern, f'import x from "{name}"', LIBRARIES[name])


@cache
def _code_patterns_by_name() -> dict[tuple[str, ...], CodePattern]:
    return {phrase_key(name): one for one in CONSTRUCTS for name in parse_phrase_list(one.names)}
