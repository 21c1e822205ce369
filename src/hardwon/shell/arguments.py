"""Sorts a program's arguments into options and operands."""

from __future__ import annotations


class Arguments:
    """`valued` lists the options that take a value, as one string. With `leading`, the first operand ends them."""

    def __init__(self, words: list[str], valued: str = "", leading: bool = False) -> None:
        self.options: list[tuple[str, str]] = []
        self.operands: list[str] = []
        takes = valued.split()
        rest = iter(words)
        for word in rest:
            if word == "--":
                self.operands += rest
            elif len(word) < 2 or word[0] != "-":
                self.operands += [word, *rest] if leading else [word]
            elif word[1] == "-" or word in takes:
                name, equals, value = word.partition("=")
                self.options.append((name, next(rest, "") if name in takes and not equals else value))
            else:
                for at, letter in enumerate(word[1:100], 2):
                    if "-" + letter in takes:
                        self.options.append(("-" + letter, word[at:] or next(rest, "")))
                        break
                    if f"-{letter}?" in takes:  # a value only if it is attached
                        self.options.append(("-" + letter, word[at:]))
                        break
                    self.options.append(("-" + letter, ""))

    def values(self, *names: str) -> list[str]:
        return [value for name, value in self.options if name in names]

    def value(self, *names: str) -> str:
        return ["", *self.values(*names)][-1]

    def has(self, *names: str) -> bool:
        return bool(self.values(*names))
