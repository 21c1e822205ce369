"""Finds a project's instruction files, such as AGENTS.md, and locates in them the lines that rules quote."""

import difflib
import os
import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from hardwon.base import files, git
from hardwon.inbox.documents.passages import Passage, split_into_passages
from hardwon.store.items import clip_text

MAX_BYTES = 500_000
_NAMES = ["agents.md", "agents.override.md", "claude.md", "claude.local.md", "gemini.md"]
_NAMES += [".cursorrules", ".windsurfrules", ".clinerules", "copilot-instructions.md"]
# Read even if git does not track them: CLAUDE.local.md is meant to be ignored, and a new project has no commit yet.
_AT_ROOT = ["AGENTS.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md", ".cursorrules"]
_AT_ROOT += [".claude/CLAUDE.md", ".github/copilot-instructions.md"]
_RULE_FILES = [".claude/rules/**/*.md", ".cursor/rules/**/*.mdc", ".github/instructions/**/*.instructions.md"]
_MANUAL = re.compile(r"(?i)(?:^|/)(?:docs?|documentation|guides?|manual|book|wiki|content|pages|(?:web)?site)/")
_MANY_PAGES = 4
_CLIENTS_FOLDER = re.compile(r"(?:^|/)\.(?:claude|codex|cursor|gemini|github(?=/(?:copilot-)?instructions))/.*", re.I)
_VENDORED = re.compile(
    r"(?i)(?:^|/)(?:node_modules|bower_components|_?vendor(?:ed|s)?|(?:third|3rd)[_-]?party|extern(?:als?)?|deps"
    r"|site-packages|\.?venv|pods|\.yarn|(?:__)?fixtures(?:__)?|testdata|\.git|\.hardwon)/"
)
_ALIKE = 0.5  # the share of words from which a line is taken for an earlier one, changed
_LIMITS = re.compile(r"(?i)\b(?:except\w*|unless|but|however|only|no longer|fine|allowed|ok)\b")


def find(root: Path) -> list[Path]:
    """Finds the project's instruction files, those in the root folder first."""
    patterns = [f":(glob,icase)**/{name}" for name in _NAMES + _RULE_FILES]
    listed = git.run_and_list_names(str(root), "ls-files", "-z", "--", *patterns) or []
    tracked = [name for name in listed if not (is_vendored(name) or _is_documentation_page(root, name))]
    own = [path.relative_to(root).as_posix() for pattern in _RULE_FILES for path in sorted(root.glob(pattern))]
    names = sorted([*_AT_ROOT, *own, *_without_vendored(root, tracked)], key=folder_governed_by_file)
    return [path for name in dict.fromkeys(names) if (path := root / name).is_file() and files.is_within(path, root)]


def is_instruction_file(path: Path) -> bool:
    is_rule_file = "/.claude/rules/" in f"/{path.as_posix()}" and path.suffix == ".md"
    return is_rule_file or path.name.lower().endswith((*_NAMES, "instructions.md", ".local.md", ".mdc"))


def is_vendored(name: str) -> bool:
    return bool(_VENDORED.search(name))


def folder_governed_by_file(name: str) -> str:
    """Returns the folder that an instruction file governs.

    `name` is relative to the root. Empty for a file that governs the whole project.
    """
    if posixpath.isabs(name):
        return ""
    if own := _CLIENTS_FOLDER.search(name):
        return name[: own.start()]
    return posixpath.dirname(name) if posixpath.basename(name).lower() in _NAMES else ""


def _is_documentation_page(root: Path, name: str) -> bool:
    """Returns whether a file such as agents.md is a page of a manual: it has a lower-case name and sits among other
    pages.
    """
    path = root / name
    if not folder_governed_by_file(name) or _CLIENTS_FOLDER.search(name) or path.name.partition(".")[0].isupper():
        return False
    return bool(_MANUAL.search(name)) or len(list(path.parent.glob("*.md"))) >= _MANY_PAGES


def _without_vendored(root: Path, names: list[str]) -> list[str]:
    """Leaves out the files that .gitattributes marks `linguist-vendored`."""
    asked = "".join(f"{name}\0" for name in names)
    answer = (names and git.output(root, "check-attr", "-z", "--stdin", "linguist-vendored", stdin=asked)) or ""
    parts = answer.split("\0")
    marked = {name for name, value in zip(parts[::3], parts[2::3], strict=False) if value in ("set", "true")}
    return [name for name in names if name not in marked]


@dataclass
class InstructionLine:
    file: str
    passage: Passage

    @cached_property
    def quote(self) -> str:
        return clip_text(" ".join(self.passage.text.split()))

    @property
    def source(self) -> str:
        return f"{self.file}:{self.passage.line}"


class InstructionLines:
    """Holds the lines of the project's instruction files.

    `texts` has each file's text, by its path from the root.
    """

    def __init__(self, texts: dict[str, str]) -> None:
        self.texts = texts
        self.all = [
            InstructionLine(name, passage) for name, text in texts.items() for passage in split_into_passages(text)
        ]
        self._by_quote = {normalise_for_comparison(line.quote): line for line in reversed(self.all)}

    @classmethod
    def read_from_disk(cls, root: str, also: Iterable[str] = ()) -> "InstructionLines":
        """Reads the lines of the project's instruction files, and of any extra files named in `also`."""
        paths = [*find(Path(root)), *(Path(root, name) for name in also if name)]
        real = [os.path.realpath(path) for path in paths if os.path.isfile(path) and files.is_within(path, root)]
        small = [path for path in dict.fromkeys(real) if os.path.getsize(path) <= MAX_BYTES]
        return cls(
            {Path(path).relative_to(os.path.realpath(root)).as_posix(): files.text_or_empty(path) for path in small}
        )

    def find(self, quote: str) -> InstructionLine | None:
        """Finds the line that a rule quotes, even if it has moved or been re-wrapped. Returns None if it is gone."""
        if line := self._by_quote.get(wanted := normalise_for_comparison(quote)):
            return line
        for at, line in enumerate(self.all):
            text = normalise_for_comparison(line.quote)
            if wanted.startswith(f"{text} "):  # it was split
                joined = " ".join(normalise_for_comparison(one.quote) for one in self.all[at : at + 10])
                if f"{joined} ".startswith(f"{wanted} "):
                    return line
            elif (
                wanted in text
                and (rest := _join_sentences_except(line.passage.sentences, wanted))
                and not _LIMITS.search(rest)
            ):
                return line
        return None

    def find_reworded(self, quote: str, file: str, taken: set[str]) -> InstructionLine | None:
        """Finds the line in `file` that is most like a quote, as its edited version. Lines in `taken` are skipped."""
        matcher = difflib.SequenceMatcher(b=normalise_for_comparison(quote).split(), autojunk=False)
        best, found = _ALIKE, None
        for line in (one for one in self.all if one.file == file and normalise_for_comparison(one.quote) not in taken):
            matcher.set_seq1(normalise_for_comparison(line.quote).split())
            share = (
                1.0
                if normalise_for_comparison(quote) in normalise_for_comparison(line.quote)
                else matcher.quick_ratio() >= best and matcher.ratio()
            )
            if share >= best:
                best, found = share, line
        return found


def normalise_for_comparison(text: str) -> str:
    """Normalises a line for comparison: lower case, single spaces, and no full stops."""
    return re.sub(r"[.!](?!\S)", "", " ".join(text.casefold().replace("’", "'").split()))


def tracked_files(root: str, names: Iterable[str]) -> set[str]:
    specs = [f":(literal){name}" for name in set(names) if name and not os.path.isabs(name) and ".." not in name]
    return set(git.run_and_list_names(root, "ls-files", "-z", "--", *specs) or ()) if specs else set()


def _join_sentences_except(sentences: list[str], wanted: str) -> str:
    """Joins the sentences without the run of them that equals `wanted`. Returns empty if no run does."""
    for first in range(len(sentences)):
        for last in range(first + 1, len(sentences) + 1):
            if normalise_for_comparison(" ".join(sentences[first:last])) == wanted:
                return " ".join([*sentences[:first], *sentences[last:]])
    return ""
