"""The word tables in data/, whose comments say what each is for."""

import tomllib
from pathlib import Path
from typing import Any, NamedTuple


class Construct(NamedTuple):
    names: str
    pattern: str
    example: str
    files: str = ""


def table(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "data" / f"{name}.toml").read_text(encoding="utf-8"))


def words(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


def items(listing: str) -> tuple[str, ...]:
    """Splits a list with `;` between its items."""
    return tuple(" ".join(one.split()) for one in listing.split(";"))


def by_word(listed: dict[str, str]) -> dict[str, str]:
    """Returns a table whose keys each list several words, with one key for each."""
    return {word: value for key, value in listed.items() for word in key.split()}


def globs(listing: str) -> str:
    """Expands each group's name to its globs."""
    named = [("!" * (word[0] == "!"), word.removeprefix("!")) for word in listing.split()]
    return " ".join(sign + glob for sign, name in named for glob in _FILES["groups"].get(name, name).split())


_FILES = table("files")
FILE_NAMES = words(_FILES["names"])
FOLDERS = words(_FILES["folders"])
NOT_FOLDERS = words(_FILES["not_folders"])
NOT_FILES = words(_FILES["not_files"])
EXTENSIONS = words(_FILES["extensions"])
BRANCHES = words(_FILES["branches"])
MAYBE_BRANCHES = words(_FILES["maybe_branches"])
LANGUAGES: dict[str, str] = {globs(key): names for key, names in _FILES["languages"].items()}
FILE_KINDS: dict[str, str] = {globs(key): names for key, names in _FILES["kinds"].items()}
CHECKED_FILES = {program: globs(listing) for program, listing in by_word(_FILES["checked"]).items()}
SOURCE = globs("python script rust go ruby jvm others")

_CODE = table("code")
KEYWORDS = words(_CODE["keywords"])
CONSTRUCTS = [Construct(names, pattern, line, globs(files)) for names, pattern, line, files in _CODE["constructs"]]
LIBRARIES = {name: globs(group) for group, names in _CODE["libraries"].items() for name in names.split()}
MARKS: dict[str, str] = {globs(group): mark for group, mark in _CODE["marks"].items()}
SPELT_OUT: dict[str, str] = _CODE["spelt_out"]

IDIOMS = table("idioms")
NOT_THE_ACT = {command: items(listing) for command, listing in IDIOMS["not_the_act"].items()}

_PROGRAMS = table("programs")
SUBCOMMANDS = {program: words(listing) for program, listing in by_word(_PROGRAMS["subcommands"]).items()}
EVERYDAY = words(_PROGRAMS["everyday"])
PROGRAMS = EVERYDAY | words(_PROGRAMS["others"]) | frozenset(SUBCOMMANDS)
STARTERS = words(_PROGRAMS["starters"])
RUNNERS = items(_PROGRAMS["runners"])
SCRIPT_RUNNERS = words(_PROGRAMS["script_runners"])
NOT_SCRIPTS = words(_PROGRAMS["not_scripts"])
TASK_RUNNERS = SCRIPT_RUNNERS | words(_PROGRAMS["task_runners"])
FILE_PROGRAMS = words(_PROGRAMS["file_programs"])
TAKE_NUMBER = words(_PROGRAMS["take_number"])
ONE_DASH = words(_PROGRAMS["one_dash"])
VALUED_VERSION = words(_PROGRAMS["valued_version"])
PACKAGE_MANAGERS = [group.split() for group in items(_PROGRAMS["package_managers"])]
RIVALS = PACKAGE_MANAGERS + [group.split() for group in items(_PROGRAMS["rivals"])]
TEST_COMMANDS = words(_PROGRAMS["test_commands"])
LINT_COMMANDS = words(_PROGRAMS["lint_commands"])
INCIDENTAL = words(_PROGRAMS["incidental"])
RISKY_FLAGS = words(_PROGRAMS["risky_flags"])
SAME_ACTS = [items(listing) for listing in _PROGRAMS["same_acts"]]
SAME_WORDS: dict[str, str] = _PROGRAMS["same_words"]
DRY_RUNS: dict[str, str] = _PROGRAMS["dry_runs"]
FLAG_OWNERS = {flag: items(listing) for flag, listing in _PROGRAMS["flag_owners"].items()}
INSTALLS = by_word(_PROGRAMS["installs"])
FILE_JOBS = by_word(_PROGRAMS["file_jobs"])
PURPOSES = by_word(_PROGRAMS["purposes"])
