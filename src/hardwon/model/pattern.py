"""The syntax of command patterns, such as `git push --force|-f`."""

from __future__ import annotations

from hardwon.model import flag_spellings
from hardwon.model.prefilter import DROPPED
from hardwon.model.record import Record

_USE_LINE = "a command pattern describes one simple command; use `line` to match the command line as text"


class Choice(Record):
    """One alternative of a pattern's word: literal pieces with a `*` between each two."""

    def __init__(self, pieces: list[str]) -> None:
        self.pieces = pieces
        self.text = "*".join(pieces)
        self.is_flag = self.text.startswith("-") and self.text not in ("-", "--")

    def fits(self, word: str) -> bool:
        if len(self.pieces) == 1:
            return word == self.text
        first, *middle, last = self.pieces
        at, end = len(first), len(word) - len(last)
        if at > end or not word.startswith(first) or not word.endswith(last):
            return False
        # The leftmost place for each piece is always the best one, so nothing is tried twice.
        for piece in middle:
            at = word.find(piece, at, end)
            if at < 0:
                return False
            at += len(piece)
        return True

    def split(self, mark: str) -> tuple[Choice, Choice | None]:
        """Returns what stands before and after the first `mark`."""
        for n, piece in enumerate(self.pieces):
            before, found, after = piece.partition(mark)
            if found:
                return Choice([*self.pieces[:n], before]), Choice([after, *self.pieces[n + 1 :]])
        return self, None

    def prefilter_word(self) -> str:
        """The longest text that is in every word that fits, or "" when there is none."""
        if self.is_flag and (not self.text.startswith("--") or flag_spellings.has_other(self.text.partition("=")[0])):
            return ""  # short flags can be bundled in any order
        if self.text == "--":
            return ""  # see `effects.spellings`
        text = self.text.translate({ord(mark): "*" for mark in DROPPED + "=/ \t\n"})
        return max(text.split("*"), key=len)


class Term(Record):
    """A word of a pattern after the program. `anywhere` when `...` comes before it."""

    def __init__(self, choices: list[Choice], anywhere: bool) -> None:
        self.choices = choices
        self.anywhere = anywhere
        self.is_flag = any(choice.is_flag for choice in choices)


class Pattern(Record):
    """One that ends in `$` `is_exact`: it matches only these words, in this order.

    Raises ValueError for a pattern that is malformed or could never match.
    """

    def __init__(self, text: str) -> None:
        self.is_exact = text.endswith(" $")
        words = _split(text.removesuffix(" $"))
        if not words:
            raise ValueError("the pattern is empty; write it like the command, such as `npm install`")
        if any(word.endswith(",") and word[0].isalnum() for word in text.split()[:-1]):
            raise ValueError("a comma stands between two commands; write them as a list, such as [npm, yarn]")
        if text[0] in "“”‘’„«":
            raise ValueError("its quotes are typographic ones; use plain quotes, or none")
        self.text = text
        self.programs = [_program(choice) for choice in words[0]]
        self.terms: list[Term] = []
        anywhere = False
        for choices in words[1:]:
            if [choice.text for choice in choices] == ["..."]:
                anywhere = True
            else:
                self.terms.append(Term(choices, anywhere))
                anywhere = anywhere and self.terms[-1].is_flag

    def prefilter_words(self) -> list[list[str]]:
        """Returns the words for the prefilter.

        For the pattern to match, the line without its quotes must contain one text of each list.
        """
        words = [self.programs, *(term.choices for term in self.terms)]
        needed = [[choice.prefilter_word() for choice in choices] for choices in words]
        return [either for either in needed if all(either)]


def _program(choice: Choice) -> Choice:
    if choice.is_flag or choice.text == "...":
        raise ValueError(f"the pattern starts with `{choice.text}`; start with the program, or `*` for any program")
    name, equals, _ = choice.text.partition("=")
    if equals and name.isidentifier():
        raise ValueError(f"`{choice.text}` sets a variable: {_USE_LINE}")
    while (rest := choice.split("/")[1]) is not None:
        choice = rest
    if not choice.text or any(map(str.isspace, choice.text)):
        raise ValueError("the first word must name a program; leave out any quotes around the whole pattern")
    return choice


def _split(text: str) -> list[list[Choice]]:
    words: list[list[Choice]] = []
    choices: list[Choice] = []
    pieces = [""]
    quote, begun = "", False
    characters = iter(text + " ")
    for character in characters:
        if character == "\\" and quote != "'":
            pieces[-1] += next(characters, "")
        elif character == "*":
            pieces.append("")
        elif character == quote:
            quote = ""
        elif quote:
            pieces[-1] += character
        elif character in "'\"":
            quote = character
        elif character in "&;<>()`":
            raise ValueError(f"`{character}` is shell syntax: {_USE_LINE}, or quote it if it is part of a word")
        elif character == "|" or character.isspace():
            if begun:
                choices.append(Choice(pieces))
            elif choices or character == "|":
                raise ValueError(f"`|` goes between alternatives with no spaces, as in `a|b`. For a pipe: {_USE_LINE}")
            if choices and character != "|":
                words.append(choices)
                choices = []
            pieces, begun = [""], False
            continue
        else:
            pieces[-1] += character
        begun = True
    if begun:
        raise ValueError(f"the quote {quote} is never closed" if quote else "the pattern ends with a backslash")
    return words
