"""Loads the word tables in data/, looks phrases up in them, and defines the tokens of a sentence."""

from __future__ import annotations

import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from hardwon.base.text import negation
from hardwon.base.text.word_lists import fold_without_apostrophes, is_written_without_spaces, parse_phrase_list

# What a sentence can name. An `act` is a command said as a verb, a `ref` a git branch, and a `name` is marked as code
# but could be anything.
THINGS = frozenset({"command", "act", "flag", "line", "code", "path", "ref", "name"})
VERBS = frozenset({"use", "run", "add", "write", "edit", "create", "delete", "read"})
JOINERS = frozenset({"and", "or", "comma"})
Meaning = tuple[str, tuple[str, ...]]  # a tag, and what the phrase names
LONGEST = 8  # pieces in a phrase


class CodePattern(NamedTuple):
    names: str
    pattern: str
    example: str
    files: str = ""


def load_table(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "data" / f"{name}.toml").read_text(encoding="utf-8"))


def word_set(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


def split_semicolon_list(listing: str) -> tuple[str, ...]:
    """Splits a list with `;` between its items."""
    return tuple(" ".join(one.split()) for one in listing.split(";"))


def expand_space_separated_keys(listed: dict[str, str]) -> dict[str, str]:
    """Expands a table with space-separated keys, such as {"a b": 1}, to one key for each word."""
    return {word: value for key, value in listed.items() for word in key.split()}


def expand_named_glob_sets(listing: str) -> str:
    """Expands each group's name to its globs."""
    named = [("!" if word[0] == "!" else "", word.removeprefix("!")) for word in listing.split()]
    return " ".join(sign + glob for sign, name in named for glob in _FILES["groups"].get(name, name).split())


_FILES = load_table("files")
FILE_NAMES = word_set(_FILES["names"])
FOLDERS = word_set(_FILES["folders"])
NOT_FOLDERS = word_set(_FILES["not_folders"])
NOT_FILES = word_set(_FILES["not_files"])
EXTENSIONS = word_set(_FILES["extensions"])
BRANCHES = word_set(_FILES["branches"])
MAYBE_BRANCHES = word_set(_FILES["maybe_branches"])
LANGUAGES: dict[str, str] = {expand_named_glob_sets(key): names for key, names in _FILES["languages"].items()}
FILE_KINDS: dict[str, str] = {expand_named_glob_sets(key): names for key, names in _FILES["kinds"].items()}
CHECKED_FILES = {
    program: expand_named_glob_sets(listing)
    for program, listing in expand_space_separated_keys(_FILES["checked"]).items()
}
SOURCE = expand_named_glob_sets("python script rust go ruby jvm others")
_CODE = load_table("code")
KEYWORDS = word_set(_CODE["keywords"])
CONSTRUCTS = [
    CodePattern(names, pattern, line, expand_named_glob_sets(files))
    for names, pattern, line, files in _CODE["constructs"]
]
LIBRARIES = {
    name: expand_named_glob_sets(group) for group, names in _CODE["libraries"].items() for name in names.split()
}
MARKS: dict[str, str] = {expand_named_glob_sets(group): mark for group, mark in _CODE["marks"].items()}
SPELT_OUT: dict[str, str] = _CODE["spelt_out"]
IDIOMS = load_table("idioms")
NOT_THE_ACT = {command: split_semicolon_list(listing) for command, listing in IDIOMS["not_the_act"].items()}
_PROGRAMS = load_table("programs")
SUBCOMMANDS = {
    program: word_set(listing) for program, listing in expand_space_separated_keys(_PROGRAMS["subcommands"]).items()
}
EVERYDAY = word_set(_PROGRAMS["everyday"])
PROGRAMS = EVERYDAY | word_set(_PROGRAMS["others"]) | frozenset(SUBCOMMANDS)
STARTERS = word_set(_PROGRAMS["starters"])
RUNNERS = split_semicolon_list(_PROGRAMS["runners"])
SCRIPT_RUNNERS = word_set(_PROGRAMS["script_runners"])
NOT_SCRIPTS = word_set(_PROGRAMS["not_scripts"])
TASK_RUNNERS = SCRIPT_RUNNERS | word_set(_PROGRAMS["task_runners"])
FILE_PROGRAMS = word_set(_PROGRAMS["file_programs"])
TAKE_NUMBER = word_set(_PROGRAMS["take_number"])
ONE_DASH = word_set(_PROGRAMS["one_dash"])
VALUED_VERSION = word_set(_PROGRAMS["valued_version"])
PACKAGE_MANAGERS = [group.split() for group in split_semicolon_list(_PROGRAMS["package_managers"])]
RIVALS = PACKAGE_MANAGERS + [group.split() for group in split_semicolon_list(_PROGRAMS["rivals"])]
TEST_COMMANDS = word_set(_PROGRAMS["test_commands"])
LINT_COMMANDS = word_set(_PROGRAMS["lint_commands"])
INCIDENTAL = word_set(_PROGRAMS["incidental"])
RISKY_FLAGS = word_set(_PROGRAMS["risky_flags"])
SAME_ACTS = [split_semicolon_list(listing) for listing in _PROGRAMS["same_acts"]]
SAME_WORDS: dict[str, str] = _PROGRAMS["same_words"]
DRY_RUNS: dict[str, str] = _PROGRAMS["dry_runs"]
FLAG_OWNERS = {flag: split_semicolon_list(listing) for flag, listing in _PROGRAMS["flag_owners"].items()}
INSTALLS = expand_space_separated_keys(_PROGRAMS["installs"])
FILE_JOBS = expand_space_separated_keys(_PROGRAMS["file_jobs"])
PURPOSES = expand_space_separated_keys(_PROGRAMS["purposes"])


@dataclass(frozen=True)
class Token:
    """A tagged word or phrase of a sentence.

    `tag` is one of THINGS, a tag from data/cues.toml, "occasion", "pipe", or a kind of punctuation. `values` holds the
    commands, globs or code that it stands for. `literal` is set if the person wrote the command or path itself, rather
    than describing it.
    """

    tag: str
    text: str
    start: int
    end: int
    values: tuple[str, ...] = ()
    literal: bool = False

    @cached_property
    def folded(self) -> str:
        return fold_without_apostrophes(self.text)


def tokens_tagged(tokens: Iterable[Token], *tags: str) -> list[Token]:
    return [token for token in tokens if token.tag in tags]


def object_tokens(tokens: Iterable[Token]) -> list[Token]:
    return tokens_tagged(tokens, *THINGS)


def phrase_key(text: str) -> tuple[str, ...]:
    """Returns the lookup key of a phrase: its words, or its characters in scripts without spaces."""
    spaced = (
        text if text.isascii() else "".join(f" {char} " if is_written_without_spaces(char) else char for char in text)
    )
    return tuple(fold_without_apostrophes(spaced).replace("-", " ").split())


@cache
def lexicon(language: str) -> dict[tuple[str, ...], Meaning]:
    """Builds a language's table of phrases. Later tables win, so a language's own words come before English ones."""
    idioms, files = IDIOMS, FILE_KINDS | LANGUAGES
    listings: list[tuple[str, Meaning]] = [(words, ("path", tuple(globs.split()))) for globs, words in files.items()]
    listings += [(words, (tag, ())) for name in ("en", language) for tag, words in _cues_by_language()[name]]
    listings += [(one.names, ("code", (parse_phrase_list(one.names)[0],))) for one in CONSTRUCTS]
    for tag in ("act", "occasion"):
        listings += [(words, (tag, split_semicolon_list(meant))) for meant, words in idioms[f"{tag}s"].items()]
    listings += [(words, ("line", (pattern, example))) for words, pattern, example in idioms["lines"]]
    listings.append((idioms["piping"], ("pipe", ())))
    return {phrase_key(phrase): entry for listing, entry in listings for phrase in parse_phrase_list(listing)}


def language_of(words: Sequence[str]) -> str:
    """Guesses a sentence's language, as the one whose vocabulary contains the most of these words."""
    if any("\u3040" <= word < "\u3100" for word in words) or "".join(words).endswith("禁止"):
        return "ja"
    if any(map(is_written_without_spaces, words)):
        return "zh"
    foreign = [word for word in words if word not in _cue_words_of_language("en")]
    # A word that English shares, such as "no" or "use", counts for a language only beside one that it does not.
    candidates = [
        *(name for name in _cues_by_language() if foreign and not _cue_words_of_language(name).isdisjoint(foreign)),
        "en",
    ]
    return max(candidates, key=lambda name: sum(word in _cue_words_of_language(name) for word in words))


@cache
def _cues_by_language() -> dict[str, list[tuple[str, str]]]:
    """Returns each human language's phrases by their tag, such as those that mean "not". Negations come first."""
    return {
        name: [(tag, ",".join(negation.negation_phrases(tag, language=name))) for tag in ("not", "banned", "rather")]
        + list(cues.items())
        for name, cues in load_table("cues").items()
    }


@cache
def _cue_words_of_language(language: str) -> frozenset[str]:
    return frozenset(
        word
        for _, listing in _cues_by_language()[language]
        for one in parse_phrase_list(listing)
        for word in phrase_key(one)
    )
