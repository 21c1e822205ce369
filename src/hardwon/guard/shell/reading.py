"""Defines the parsed form of a command line, its size limits, and the commands and files found in it."""

from __future__ import annotations

import posixpath

from hardwon.base import system
from hardwon.base.record import Record
from hardwon.guard.prefilter import MAX_DEPTH, MAX_LINE, MAX_STEPS, MAX_WORDS

# Where a command runs, if not in the line itself. The files that such a command writes and reads are not followed.
SCRIPT, CONTAINER, HOST = "script", "container", "host"


class GlobWord(str):
    """A word that stands for files: one with an unquoted wildcard, or the `{}` of `find -exec`."""

    globs: list[str]


def make_glob_word(text: str, globs: list[str]) -> GlobWord:
    word = GlobWord(text)
    word.globs = globs
    return word


def escape_glob(text: str) -> str:
    """Returns a glob that matches only this text."""
    return text.replace("[", "[[]").replace("*", "[*]").replace("?", "[?]")


def program_name(word: str) -> str:
    name = system.fold_case(word.replace("\\", "/").rpartition("/")[2])
    return name[:-4] if name.endswith((".exe", ".cmd", ".bat")) else name


def join_path(cwd: str, path: str) -> str:
    """Joins a path to the working folder, also resolving `$HOME` and `$PWD` at its start."""
    first, slash, rest = path.partition("/")
    if first in ("$HOME", "${HOME}"):
        path = "~" + slash + rest
    elif first in ("$PWD", "${PWD}", "$(pwd)", "`pwd`"):
        return rest.lstrip("/") or "."
    return path if path.startswith("~") or path[1:3] in (":/", ":\\") else posixpath.join(cwd, path)


def folder_after_cd(cwd: str, folder: str) -> str:
    """Returns the working folder after `cd folder`. As in the shell, `..` is resolved without following symlinks."""
    path = join_path(cwd, folder)
    if path.startswith("~"):
        home, _, rest = path.partition("/")
        return f"{home}/{posixpath.normpath(rest)}".removesuffix("/.")
    path = posixpath.normpath(path)
    return "" if path == "." else path


class Command(Record):
    """A simple command that the line would run. `stdin` is its input text, if the line reveals that."""

    where = ""  # or SCRIPT, CONTAINER or HOST
    route: tuple[int, ...] = ()  # the places of the commands that started its script or carried it, outermost first
    task = ""  # the name of the project's script that it starts, or may start

    def __init__(self, words: list[str], cwd: str = "", by_runner: bool = False) -> None:
        self.words = words
        self.cwd = cwd
        self.by_runner = by_runner
        self.stdin: str | None = None
        self.proven = False  # exit status 0 of the line implies that this command ran and succeeded
        self.succeeded = 0  # `after`, as bits

    @property
    def program(self) -> str:
        return program_name(self.words[0]) if self.words else ""

    @property
    def runs_in_container_or_remotely(self) -> bool:
        return self.where in (CONTAINER, HOST)

    @property
    def must_have_succeeded(self) -> set[int]:
        """Returns the indexes of the commands that must have succeeded for this one to run."""
        return {n for n in range(self.succeeded.bit_length()) if self.succeeded >> n & 1}


class FileWrite(Record):
    """A change to a file. `kind` is "write", "append", "edit", "delete", "touch", "folder" (one is made), "restore"
    (from another commit) or "patch" (`path` holds a diff that the command applies).
    """

    is_known = True  # whether `text` is all that goes into the file

    def __init__(
        self,
        path: str,
        kind: str,
        text: str = "",
        removed: str = "",
        source: str = "",
        glob: bool = False,
        index: int = 0,
        source_glob: bool = False,
    ) -> None:
        self.path = path
        self.kind = kind
        self.text = text
        self.removed = removed
        self.source = source
        self.glob = glob
        self.index = index
        self.source_glob = source_glob


class RedirectedFile(Record):
    """A file that a redirect opens. `mode` is "read", "write" or "append"."""

    def __init__(self, path: str, mode: str, cwd: str) -> None:
        self.path = path
        self.mode = mode
        self.cwd = cwd
        self.index = 0
        self.printed: list[str | None] = []


class ParsedLine:
    """The result of reading a command line.

    `problem` is "", "unparsed" (the commands are guesses), "too_long" or "too_deep" (there are none).
    """

    def __init__(self, problem: str = "") -> None:
        self.problem = problem
        self.commands: list[Command] = []
        self.opened: list[RedirectedFile] = []
        self.piped: dict[str, str] = {}  # the text behind each `<(...)` that is known
        self.unresolved: set[str] = set()  # expansions that stand in words as they were written


class LimitExceeded(Exception):
    def __init__(self, problem: str) -> None:
        self.problem = problem


class WorkBudget:
    """Limits the work spent on one line.

    Shared by all the scripts inside a line, so that no nesting or expansion multiplies the work.
    """

    def __init__(self) -> None:
        self.words = MAX_WORDS
        self.steps = MAX_STEPS
        self.characters = 16 * MAX_LINE
        self.depth = 0
        self.unparsed = False

    def use_up(self, words: int = 0, steps: int = 0, characters: int = 0) -> None:
        self.words -= words
        self.steps -= steps
        self.characters -= characters
        if self.words < 0 or self.steps < 0 or self.characters < 0:
            raise LimitExceeded("too_long")

    def __enter__(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise LimitExceeded("too_deep")

    def __exit__(self, *_: object) -> None:
        self.depth -= 1


class WordPart:
    """A piece of a word.

    `kind` is "text", "variable", "output" (of `script`), "pipe" (a process substitution), "array", "keyword"
    (`[[` or `((`) or "unknown". An expansion's `text` is as written, and `inner` has the words inside it.
    """

    def __init__(self, kind: str, text: str, quoted: bool) -> None:
        self.kind = kind
        self.text = text
        self.quoted = quoted
        self.script: Script = []
        self.inner: list[Word] = []


class Redirect:
    def __init__(self, descriptor: str, operator: str, target: Word) -> None:
        self.descriptor = descriptor
        self.operator = operator
        self.target = target  # of a here-document, its body


class SimpleCommand:
    """The words and redirects of one simple command.

    Also used for the header of a `for` or `case`, and its patterns.
    """

    def __init__(self) -> None:
        self.words: list[Word] = []
        self.redirects: list[Redirect] = []


class CompoundCommand:
    """A compound command, such as `if` or `for`, as clauses that each start with a keyword."""

    def __init__(self, clauses: list[tuple[str, Script]]) -> None:
        self.clauses = clauses
        self.redirects: list[Redirect] = []


Word = list[WordPart]
Script = list[SimpleCommand | CompoundCommand | str]  # commands, with `!`, `|`, `&&`, `||`, `;` and `&` between them


def unquoted_text(word: Word) -> str:
    """Returns the word's text if it has no quoting or expansion, as a keyword must be written."""
    return word[0].text if len(word) == 1 and word[0].kind == "text" and not word[0].quoted else ""


def assigned_name(word: Word) -> str:
    """Returns the variable name of an assignment word such as `NAME=value`, with a `+` for `+=`, or empty."""
    if not word or word[0].kind != "text" or word[0].quoted:
        return ""
    name, equals, _ = word[0].text.partition("=")
    if "[" in name and name.partition("[")[0].isidentifier() and any("]=" in part.text for part in word):
        return name
    return name if equals and name.removesuffix("+").isidentifier() else ""
