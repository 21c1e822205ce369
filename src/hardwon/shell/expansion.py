"""Turns words as written into the words that a program gets, as far as the line shows them."""

from __future__ import annotations

from hardwon.shell.reading import Wild, escaped, wild
from hardwon.shell.syntax import Budget, Part, Script, Word, assigned

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from hardwon.shell.scope import Scope


class Expansion:
    """`run` reads a substitution's script and returns what it prints, if that is known."""

    def __init__(self, scope: Scope, budget: Budget, run: Callable[[Script], str | None]) -> None:
        self.scope = scope
        self.budget = budget
        self.run = run
        self.piped: dict[str, str] = {}  # the text behind each `<(...)` that is known
        self.unresolved: set[str] = set()

    def words(self, word: Word) -> list[str]:
        values = {part: self._values(part, alone=len(word) == 1) for part in word}
        spellings = [word]
        if any(part.kind == "text" and not part.quoted and "{" in part.text for part in word):
            from hardwon.shell.braces import expanded

            spellings = expanded(word)
        found = [field for spelling in spellings for field in _fields(spelling, values)]
        self.budget.spend(steps=len(found) + len(word) * len(spellings), characters=sum(map(len, found)))
        return found

    def text(self, word: Word, alone: bool = True) -> str:
        """The word with no splitting, as in an assignment or a here-document."""
        values = [self._values(part, alone and len(word) == 1) for part in word]
        return "".join(part.text if got is None else " ".join(got) for part, got in zip(word, values, strict=True))

    def assign(self, word: Word, variables: dict[str, list[str]]) -> str:
        """Sets the variable, and returns the word as `NAME=value`."""
        name = assigned(word)
        first = word[0].text.partition("=")[2]
        rest = [Part("text", first, True), *word[1:]] if first else word[1:]
        before = self.scope.variables.get(name[:-1], ["$" + name[:-1]]) if name.endswith("+") else []
        if rest and rest[0].kind == "array":
            value = before + [field for element in rest[0].inner for field in self.words(element)]
        else:
            value = ["".join(before) + self.text(rest)]
        variables[name.removesuffix("+")] = value
        return f"{name}={' '.join(value)}"

    def _values(self, part: Part, alone: bool) -> list[str] | None:
        if part.kind == "text":
            return None
        inside = [self.text(word, alone=False) for word in part.inner]
        values = None
        if part.kind == "variable":
            values = self._variable(inside[0] if inside else part.text[1:], alone)
        elif part.text in ("$(pwd)", "`pwd`"):
            self.run(part.script)
            values = self._variable("PWD", alone)
        elif part.script and (printed := self.run(part.script)) is not None:
            if part.kind == "pipe":
                self.piped[part.text] = printed
            elif alone:  # glued to other text it could spell a word that the cues cannot see
                values = [printed.rstrip("\n")]
        if values is None and part.text:
            self.unresolved.add(part.text)
        self.budget.spend(steps=1, characters=sum(map(len, values or ())))
        return values

    def _variable(self, name: str, alone: bool) -> list[str] | None:
        variables, cwd = self.scope.variables, self.scope.cwd
        if name in ("PWD", "OLDPWD"):
            folder = cwd if name == "PWD" else self.scope.previous_cwd
            return [folder if folder.startswith(("/", "~")) else f"$PWD/{folder}".removesuffix("/")]
        if name in ("@", "*"):
            return variables.get("@")
        if name.endswith(("[@]", "[*]")):
            return variables.get(name[:-3])
        if name in tuple("123456789"):
            return variables["@"][int(name) - 1 : int(name)] or [""] if "@" in variables else None
        if name in variables:
            return variables[name][:1]
        for operator in (":-", ":=", "-"):
            variable, found, default = name.partition(operator)
            if found and variable.replace("_", "").isalnum():
                value = self._variable(variable, alone)
                return value if value and value[0] else [default] if alone else None
        return None


def _fields(word: Word, values: dict[Part, list[str] | None]) -> list[str]:
    fields: list[list[tuple[str, str]]] = [[]]  # each a list of pieces: the text, and the same as a glob
    for part in word:
        known = values.get(part)
        if known is None:
            live = part.kind == "text" and not part.quoted
            fields[-1].append((part.text, part.text if live else escaped(part.text)))
            continue
        for n, value in enumerate(known):
            if n:
                fields.append([])
            if isinstance(value, Wild):
                fields[-1].append((value, value.globs[0]))
            elif part.quoted or value.startswith(("$(", "`")):
                fields[-1].append((value, escaped(value)))
            else:
                for m, piece in enumerate(value.replace("\n", " ").replace("\t", " ").split(" ")):
                    if m:
                        fields.append([])
                    if piece:
                        fields[-1].append((piece, piece))
    return [_field(pieces) for pieces in fields if pieces]


def _field(pieces: list[tuple[str, str]]) -> str:
    text, glob = "".join(piece[0] for piece in pieces), "".join(piece[1] for piece in pieces)
    return text if glob == escaped(text) or text == "[" else wild(text, [glob])
