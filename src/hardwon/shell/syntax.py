"""The shapes of a parsed command line, and the limits on its size."""

from __future__ import annotations

from hardwon.model.prefilter import MAX_DEPTH, MAX_LINE, MAX_STEPS, MAX_WORDS


class PastLimit(Exception):
    def __init__(self, problem: str) -> None:
        self.problem = problem


class Budget:
    """Shared by all the scripts inside a line, so that no nesting or expansion multiplies the work."""

    def __init__(self) -> None:
        self.words = MAX_WORDS
        self.steps = MAX_STEPS
        self.characters = 16 * MAX_LINE
        self.depth = 0
        self.unparsed = False

    def spend(self, words: int = 0, steps: int = 0, characters: int = 0) -> None:
        self.words -= words
        self.steps -= steps
        self.characters -= characters
        if self.words < 0 or self.steps < 0 or self.characters < 0:
            raise PastLimit("too_long")

    def __enter__(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise PastLimit("too_deep")

    def __exit__(self, *_: object) -> None:
        self.depth -= 1


class Part:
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


class Simple:
    """Words and redirects: a simple command, the head of a `for` or `case`, or a case's patterns."""

    def __init__(self) -> None:
        self.words: list[Word] = []
        self.redirects: list[Redirect] = []


class Compound:
    """Each clause is the keyword that opens it and what follows, up to the next keyword."""

    def __init__(self, clauses: list[tuple[str, Script]]) -> None:
        self.clauses = clauses
        self.redirects: list[Redirect] = []


Word = list[Part]
Script = list[Simple | Compound | str]  # commands, with `!`, `|`, `&&`, `||`, `;` and `&` between them


def bare(word: Word) -> str:
    """The word's text if it has no quoting or expansion, as a keyword must be written."""
    return word[0].text if len(word) == 1 and word[0].kind == "text" and not word[0].quoted else ""


def assigned(word: Word) -> str:
    """The `NAME` or `NAME+` of a word that sets a variable."""
    if not word or word[0].kind != "text" or word[0].quoted:
        return ""
    name, equals, _ = word[0].text.partition("=")
    if "[" in name and name.partition("[")[0].isidentifier() and any("]=" in part.text for part in word):
        return name
    return name if equals and name.removesuffix("+").isidentifier() else ""
