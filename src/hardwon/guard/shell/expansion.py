"""Expands variables and braces into the words that a program gets, as far as the line shows them."""

from __future__ import annotations

from hardwon.guard.shell.reading import (
    GlobWord,
    LimitExceeded,
    Script,
    Word,
    WordPart,
    WorkBudget,
    assigned_name,
    escape_glob,
    folder_after_cd,
    make_glob_word,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from hardwon.guard.shell.reading import CompoundCommand

    # The commands known to have succeeded, as bits: if the last status was 0, and if it was not.
    Status = tuple[int, int]

MAX_SPELLINGS = 1_000
_MAX_BRACES = 200
_MAX_RANGE = 100  # of a longer range that is a word by itself, as in a loop, only the ends are kept
_Atoms = list[WordPart | str]  # unquoted braces and commas as text, and the parts between them
# An outcome that cannot happen. All its bits are set, so it drops out when paths are joined with `&`.
NEVER = -1


class WordExpander:
    """Expands the words of a command.

    `run` reads a substitution's script and returns what it prints, if that is known.
    """

    def __init__(self, scope: ShellState, budget: WorkBudget, run: Callable[[Script], str | None]) -> None:
        self.scope = scope
        self.budget = budget
        self.run = run
        self.piped: dict[str, str] = {}  # the text behind each `<(...)` that is known
        self.unresolved: set[str] = set()

    def expand_to_words(self, word: Word) -> list[str]:
        values = {part: self._expand_word_part(part, alone=len(word) == 1) for part in word}
        spellings = [word]
        if any(part.kind == "text" and not part.quoted and "{" in part.text for part in word):
            spellings = expand_braces(word)
        found = [field for spelling in spellings for field in _split_fields(spelling, values)]
        self.budget.use_up(steps=len(found) + len(word) * len(spellings), characters=sum(map(len, found)))
        return found

    def expand_without_splitting(self, word: Word, alone: bool = True) -> str:
        """Expands a word without splitting it on spaces, as the shell does in an assignment or a here-document."""
        values = [self._expand_word_part(part, alone and len(word) == 1) for part in word]
        return "".join(part.text if got is None else " ".join(got) for part, got in zip(word, values, strict=True))

    def assign(self, word: Word, variables: dict[str, list[str]]) -> str:
        """Sets the variable, and returns the word as `NAME=value`."""
        name = assigned_name(word)
        first = word[0].text.partition("=")[2]
        rest = [WordPart("text", first, True), *word[1:]] if first else word[1:]
        before = self.scope.variables.get(name[:-1], ["$" + name[:-1]]) if name.endswith("+") else []
        if rest and rest[0].kind == "array":
            value = before + [field for element in rest[0].inner for field in self.expand_to_words(element)]
        else:
            value = ["".join(before) + self.expand_without_splitting(rest)]
        variables[name.removesuffix("+")] = value
        return f"{name}={' '.join(value)}"

    def _expand_word_part(self, part: WordPart, alone: bool) -> list[str] | None:
        if part.kind == "text":
            return None
        inside = [self.expand_without_splitting(word, alone=False) for word in part.inner]
        values = None
        if part.kind == "variable":
            values = self._variable_values(inside[0] if inside else part.text[1:], alone)
        elif part.text in ("$(pwd)", "`pwd`"):
            self.run(part.script)
            values = self._variable_values("PWD", alone)
        elif part.script and (printed := self.run(part.script)) is not None:
            if part.kind == "pipe":
                self.piped[part.text] = printed
            elif alone:  # glued to other text it could spell a word that the cues cannot see
                values = [printed.rstrip("\n")]
        if values is None and part.text:
            self.unresolved.add(part.text)
        self.budget.use_up(steps=1, characters=sum(map(len, values or ())))
        return values

    def _variable_values(self, name: str, alone: bool) -> list[str] | None:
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
                value = self._variable_values(variable, alone)
                return value if value and value[0] else [default] if alone else None
        return None


def _split_fields(word: Word, values: dict[WordPart, list[str] | None]) -> list[str]:
    fields: list[list[tuple[str, str]]] = [[]]  # each a list of pieces: the text, and the same as a glob
    for part in word:
        known = values.get(part)
        if known is None:
            live = part.kind == "text" and not part.quoted
            fields[-1].append((part.text, part.text if live else escape_glob(part.text)))
            continue
        for n, value in enumerate(known):
            if n:
                fields.append([])
            if isinstance(value, GlobWord):
                fields[-1].append((value, value.globs[0]))
            elif part.quoted or value.startswith(("$(", "`")):
                fields[-1].append((value, escape_glob(value)))
            else:
                for m, piece in enumerate(value.replace("\n", " ").replace("\t", " ").split(" ")):
                    if m:
                        fields.append([])
                    if piece:
                        fields[-1].append((piece, piece))
    return [_join_word_pieces(pieces) for pieces in fields if pieces]


def _join_word_pieces(pieces: list[tuple[str, str]]) -> str:
    text, glob = "".join(piece[0] for piece in pieces), "".join(piece[1] for piece in pieces)
    return text if glob == escape_glob(text) or text == "[" else make_glob_word(text, [glob])


def expand_braces(word: Word) -> list[Word]:
    atoms: _Atoms = []
    for part in word:
        if part.kind != "text" or part.quoted:
            atoms.append(part)
            continue
        if part.text.count("{") + part.text.count(",") > _MAX_BRACES:
            raise LimitExceeded("too_long")
        marked = part.text.replace("{", "\0{\0").replace("}", "\0}\0").replace(",", "\0,\0")
        atoms += [text if text in "{,}" else WordPart("text", text, False) for text in marked.split("\0") if text]
    if len(atoms) > 4 * _MAX_BRACES:
        raise LimitExceeded("too_long")
    waiting, done = [atoms], []
    while waiting:
        atoms = waiting.pop()
        if choices := _expand_first_brace_group(atoms):
            waiting += reversed(choices)
        else:
            done.append([WordPart("text", atom, False) if isinstance(atom, str) else atom for atom in atoms])
        if len(waiting) + len(done) > MAX_SPELLINGS:
            raise LimitExceeded("too_long")
    return done


def _expand_first_brace_group(atoms: _Atoms) -> list[_Atoms]:
    """Expands a word's leftmost brace group, such as `{a,b}`, giving one word for each alternative."""
    opened: list[list[int]] = []
    groups = []
    for at, atom in enumerate(atoms):
        if atom == "{":
            opened.append([at])
        elif atom in (",", "}") and opened:
            opened[-1].append(at)
            if atom == "}":
                groups.append(opened.pop())
    for marks in sorted(groups):
        choices = [atoms[marks[n] + 1 : marks[n + 1]] for n in range(len(marks) - 1)]
        if len(choices) == 1:
            choices = [
                [WordPart("text", text, False)] for text in _expand_brace_range(choices[0], is_alone=len(atoms) == 3)
            ]
        if choices:
            return [atoms[: marks[0]] + choice + atoms[marks[-1] + 1 :] for choice in choices]
    return []


def _expand_brace_range(atoms: _Atoms, is_alone: bool) -> list[str]:
    if len(atoms) != 1 or isinstance(atoms[0], str) or atoms[0].quoted:
        return []
    ends = atoms[0].text.split("..")
    step = (abs(int(ends.pop())) or 1) if len(ends) == 3 and _is_number(ends[2]) else 1
    letters = all(len(end) == 1 and end.isascii() and end.isalpha() for end in ends)
    if len(ends) != 2 or not (letters or all(map(_is_number, ends))):
        return []
    first, last = (ord(end) if letters else int(end) for end in ends)
    values = range(first, last + 1, step) if first <= last else range(first, last - 1, -step)
    width = max(map(len, ends)) if any(len(end) > 1 and end[0] == "0" for end in ends) else 0
    if len(values) > MAX_SPELLINGS and not is_alone:
        raise LimitExceeded("too_long")
    kept = (values[0], values[-1]) if is_alone and len(values) > _MAX_RANGE else values
    return [chr(value) if letters else str(value).zfill(width) for value in kept]


def _is_number(text: str) -> bool:
    return len(text) < 10 and text.isascii() and text.removeprefix("-").isdigit()


def merge_branch_statuses(*outcomes: Status) -> Status:
    ok = failed = NEVER
    for outcome in outcomes:
        ok, failed = ok & outcome[0], failed & outcome[1]
    return ok, failed


def status_with_unknown_result(status: Status) -> Status:
    """Returns the status after a command whose exit code tells nothing about which commands have succeeded."""
    known = status[0] & status[1]
    return known, known


class ShellState:
    def __init__(self) -> None:
        self.cwd = ""
        self.previous_cwd = ""
        self.pushed: list[str] = []
        self.variables: dict[str, list[str]] = {}  # each an array; "@" has the arguments
        self.functions: dict[str, CompoundCommand] = {}
        self.options: set[str] = set()  # those of `set -o`
        self.by_runner = False
        self.where = ""  # these two as in `Command`
        self.route: tuple[int, ...] = ()
        self.tested = False  # in a condition, where `set -e` does not apply
        self.stdin: str | None = None
        self.stdout: list[str | None] | None = None  # what is printed, if anything takes it; None for unknown text
        self.exits: Status = (NEVER, NEVER)  # how this shell may have ended early
        self.returns: Status = (NEVER, NEVER)  # and the function that it is in
        self.breaks = NEVER  # what is known at any `break` or `continue`

    def subshell(self) -> ShellState:
        inner = ShellState()
        vars(inner).update(vars(self), exits=inner.exits, returns=inner.returns)
        inner.pushed = list(self.pushed)
        inner.variables = dict(self.variables)
        inner.functions = dict(self.functions)
        inner.options = set(self.options)
        return inner

    def enter_folder(self, folder: str) -> None:
        target = self.previous_cwd if folder == "-" else folder_after_cd(self.cwd, folder)
        self.previous_cwd, self.cwd = self.cwd, target

    def set_options(self, arguments: list[str]) -> list[str]:
        """Applies the options of `set` or of a shell, and returns the words after them."""
        at = 0
        while at < len(arguments) and arguments[at][:1] in ("-", "+"):
            word = arguments[at]
            at += 1
            if word in ("-", "--"):
                break
            if word.startswith("--"):
                at += word in ("--rcfile", "--init-file")
                continue
            for letter in word[1:]:
                name = {"e": "errexit", "n": "noexec"}.get(letter, letter)
                if letter in "oO" and at < len(arguments):
                    name = arguments[at]
                    at += 1
                (self.options.add if word[0] == "-" else self.options.discard)(name)
        return arguments[at:]
