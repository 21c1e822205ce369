"""Example calls for command patterns and globs."""

import re
from collections.abc import Sequence
from functools import lru_cache

from hardwon.model.pattern import Pattern
from hardwon.shell import read
from hardwon.shell.command_matching import matches


def example_of(pattern: str) -> str:
    """Returns a command line that the pattern matches."""
    words = [word.split("|")[0] for word in pattern.split() if word != "..."]
    words[:1] = [word.rstrip("*") or word for word in words[:1]]  # `python*` is shown as python
    return " ".join(word if word == "*" and "rm" in words else word.replace("*", "example") for word in words)


@lru_cache(maxsize=50_000)
def stops(pattern: str, line: str) -> bool:
    return is_pattern(pattern) and any(matches(Pattern(pattern), command) for command in read(line).commands)


def is_pattern(text: str) -> bool:
    try:
        Pattern(text)
    except ValueError:
        return False
    return True


def example_path(globs: Sequence[str]) -> str:
    """Returns a file that the first glob covers."""
    glob = re.sub(r"\{([^,{}]*)[^{}]*\}", r"\1", globs[0]).removeprefix("**/").lstrip("/")
    if glob == "*":
        return "example.py"
    if names_folder(glob):
        glob = glob.rstrip("*").rstrip("/") + "/*.txt"
    return glob.replace("**/", "").replace("*", "example")


def names_folder(glob: str) -> bool:
    name = glob.rpartition("/")[2]
    return name in ("", "*", "**") or (not re.search("[.*]", name) and name[0].islower())
