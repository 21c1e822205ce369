"""The lines of a project's instruction files, and what became of a line that a rule quotes."""

import difflib
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from hardwon.disk import files, git
from hardwon.inbox.documents import instruction_files
from hardwon.inbox.documents.passages import Passage, passages
from hardwon.model.item import clipped

_ALIKE = 0.5  # the share of words from which a line is taken for an earlier one, changed
_LIMITS = re.compile(r"(?i)\b(?:except\w*|unless|but|however|only|no longer|fine|allowed|ok)\b")


@dataclass
class Line:
    file: str
    passage: Passage

    @cached_property
    def quote(self) -> str:
        return clipped(" ".join(self.passage.text.split()))

    @property
    def source(self) -> str:
        return f"{self.file}:{self.passage.line}"


class Lines:
    """`texts` has each file's text, by its path from the root."""

    def __init__(self, texts: dict[str, str]) -> None:
        self.texts = texts
        self.all = [Line(name, passage) for name, text in texts.items() for passage in passages(text)]
        self._by_quote = {plain(line.quote): line for line in reversed(self.all)}

    @classmethod
    def on_disk(cls, root: str, also: Iterable[str] = ()) -> "Lines":
        """Reads the lines of the project's instruction files.

        `also` are more files, such as those that rules were drafted from.
        """
        paths = [*instruction_files.find(Path(root)), *(Path(root, name) for name in also if name)]
        real = [os.path.realpath(path) for path in paths if os.path.isfile(path) and files.is_within(path, root)]
        small = [path for path in dict.fromkeys(real) if os.path.getsize(path) <= instruction_files.MAX_BYTES]
        return cls({Path(path).relative_to(os.path.realpath(root)).as_posix(): files.text_of(path) for path in small})

    def find(self, quote: str) -> Line | None:
        """Returns the line that says this, wherever it has moved to and however it was reflowed."""
        if line := self._by_quote.get(wanted := plain(quote)):
            return line
        for at, line in enumerate(self.all):
            text = plain(line.quote)
            if wanted.startswith(f"{text} "):  # it was split
                joined = " ".join(plain(one.quote) for one in self.all[at : at + 10])
                if f"{joined} ".startswith(f"{wanted} "):
                    return line
            elif wanted in text and (rest := _beside(line.passage.sentences, wanted)) and not _LIMITS.search(rest):
                return line
        return None

    def successor(self, quote: str, file: str, taken: set[str]) -> Line | None:
        """Returns the line that a quote was changed into. `taken` are the quotes of other rules."""
        matcher = difflib.SequenceMatcher(b=plain(quote).split(), autojunk=False)
        best, found = _ALIKE, None
        for line in (one for one in self.all if one.file == file and plain(one.quote) not in taken):
            matcher.set_seq1(plain(line.quote).split())
            share = 1.0 if plain(quote) in plain(line.quote) else matcher.quick_ratio() >= best and matcher.ratio()
            if share >= best:
                best, found = share, line
        return found


def plain(text: str) -> str:
    """Returns a line as it is compared: without its case, spacing or full stops."""
    return re.sub(r"[.!](?!\S)", "", " ".join(text.casefold().replace("’", "'").split()))


def tracked(root: str, names: Iterable[str]) -> set[str]:
    specs = [f":(literal){name}" for name in set(names) if name and not os.path.isabs(name) and ".." not in name]
    return set(git.names(root, "ls-files", "-z", "--", *specs) or ()) if specs else set()


def _beside(sentences: list[str], wanted: str) -> str:
    """Returns the other sentences, if some in a row are the wanted text."""
    for first in range(len(sentences)):
        for last in range(first + 1, len(sentences) + 1):
            if plain(" ".join(sentences[first:last])) == wanted:
                return " ".join([*sentences[:first], *sentences[last:]])
    return ""
