"""Finds the paths, package scripts and make targets that an instruction file names and that are gone."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass

from markdown_it import MarkdownIt

from hardwon.disk.leftovers import Leftovers, named_path, task_of
from hardwon.inbox.documents.passages import without_own_block

_PATH = re.compile(r"(?:\./)?[\w.][\w.@+-]*(?:/[\w.@+*{},-]+)*/?")
_FILE = re.compile(r"[\w.-]*\w\.[a-z]{1,5}")
_BRANCH = re.compile(r"[\s│├└─|`+\\-]*")  # of a drawn tree
_BARE = re.compile(r"(?<![^\s(])[\w.][\w.@+-]*/[\w./@+-]*[\w/](?![^\s.,;:)])")
_KNOWN_TO_BE_GONE = re.compile(r"(?i)\b(?:no longer|removed|deleted|formerly|used to|renamed|moved|(?:re-?)?create)\b")
_DRAWINGS = ("", "text", "txt", "plaintext", "tree", "bash", "sh", "shell", "console")


@dataclass
class Stale:
    """`what` is gone from the project. `line` is the first of its paragraph or list item, or its own in a block."""

    line: int
    text: str
    what: str
    renamed: str = ""

    @property
    def words(self) -> str:
        return f"{self.what} is now `{self.renamed}`" if self.renamed else f"{self.what} is gone"


def stale_in(markdown: str, folder: str, leftovers: Leftovers) -> list[Stale]:
    """Finds the paths and scripts that a text names and that are gone.

    `folder` is the file's own, from which its paths may start too.
    """
    paths, found = [], []
    for line, text, words, is_path in _mentions(without_own_block(markdown)):
        if _KNOWN_TO_BE_GONE.search(text):
            continue
        if not is_path and (what := leftovers.gone_task(words)):
            found.append(Stale(line, text, what))
        elif is_path and (path := named_path(f"/{words[0].removeprefix('./')}")) and not leftovers.has_below(path):
            paths.append((line, text, path, list(dict.fromkeys([posixpath.join(folder, path), path]))))
    # A path that git never had is mostly an example, unless its top folder is gone.
    gone = leftovers.gone(name for *_, path, places in paths for name in (*places, path.partition("/")[0]))
    for line, text, path, places in paths:
        top = path.partition("/")[0]
        if known := [one for one in places if one in gone]:
            found.append(Stale(line, text, f"`{path}`", gone[known[0]]))
        elif top in gone and not folder:
            found.append(Stale(line, text, f"`{path}`"))
    return sorted({(one.line, one.what): one for one in found}.values(), key=lambda one: one.line)


def _mentions(markdown: str) -> Iterator[tuple[int, str, list[str], bool]]:
    """Yields each one's line, that line's text, its words, and whether it is a path or else a command."""
    start = 0
    for token in MarkdownIt("commonmark").enable("table").parse(markdown):
        start = token.map[0] + 1 if token.map else start
        if token.type == "fence" and token.info.strip().lower() in _DRAWINGS:
            yield from _in_block(token.content, start + 1)
        for child in token.children or ():
            text = " ".join(token.content.split())
            if child.type == "code_inline":
                yield from ((start, text, words, is_path) for words, is_path in _in_code(child.content))
            target = str(child.attrs.get("href", "")).partition("#")[0]
            for name in _BARE.findall(child.content) if child.type == "text" else [target] * _is_path(target):
                yield start, text, [name], True


def _in_block(block: str, first: int) -> Iterator[tuple[int, str, list[str], bool]]:
    parents: list[tuple[int, str]] = []  # the folders of a drawn tree, with their indentation
    for number, line in enumerate(block.split("\n"), first):
        depth = len(_BRANCH.match(line)[0])  # type: ignore[index]
        code = line[depth:].partition(" #")[0].strip()
        name = code.partition(" ")[0]
        if (name.endswith("/") and _PATH.fullmatch(name)) or (depth and parents and _FILE.fullmatch(name)):
            parents = [one for one in parents if one[0] < depth]
            path = posixpath.join(parents[-1][1], name) if parents else name
            parents += [(depth, path)] if name.endswith("/") else []
            yield number, " ".join(line[depth:].split()), [path], True
        else:
            yield from ((number, code, words, is_path) for words, is_path in _in_code(code.removeprefix("$ ")))


def _in_code(code: str) -> Iterator[tuple[list[str], bool]]:
    for words in filter(None, map(str.split, re.split(r"&&|[;|]", code))):
        if task_of(words)[0]:
            yield words, False
        yield from (([word], True) for word in words if _is_path(word) and (len(words) == 1 or "/" in word))


def _is_path(word: str) -> bool:
    return bool(_PATH.fullmatch(word) and ".." not in word and ("/" in word or _FILE.fullmatch(word)))
