"""Whether a command pattern matches one simple command."""

from __future__ import annotations

from hardwon.model import flag_spellings
from hardwon.shell.options import SINGLE_DASH, valued_options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.model.pattern import Choice, Pattern, Term
    from hardwon.shell import Command

# Options that take no value in nearly any program.
_SWITCHES = ("-v", "-q", "-y", "--verbose", "--quiet", "--silent", "--debug", "--yes", "--force", "--dry-run", "--json")
_TASK_RUNNERS = ("make", "gmake", "just", "rake", "task")


def matches(pattern: Pattern, command: Command, through_runners: bool = False) -> bool:
    """Whether a pattern matches a command.

    A bare program does not match what a project runner starts, unless `through_runners`.
    """
    if not command.words or (command.by_runner and not pattern.terms and not through_runners):
        return False
    names = (command.program, command.words[0].rpartition("/")[2])
    if not any(choice.fits(name) for choice in pattern.programs for name in names):
        return False
    if pattern.is_exact:
        pairs = zip(pattern.terms, command.words[1:], strict=False)
        return len(pattern.terms) == len(command.words) - 1 and all(_fits(term.choices, word) for term, word in pairs)
    call = _Call(command.program, command.words[1:])
    plain = []
    terms = pattern.terms[::-1]
    while terms:
        term = terms.pop()
        if term.is_flag:
            value = terms[-1] if terms and not terms[-1].anywhere else None
            if value and call.takes(term, value):
                terms.pop()
            else:
                value = None
            if not call.has_flag(term, value):
                return False
        elif term.choices[0].text == "--":
            if "--" not in command.words:
                return False
        else:
            plain.append(term)
    return call.has_words(plain)


class _Call:
    """A command's arguments, sorted into flags and plain words."""

    def __init__(self, program: str, arguments: list[str]) -> None:
        self.bundles = program not in SINGLE_DASH
        options = valued_options(program)
        self.known = options is not None
        self.valued = set((options or "").split())
        self.ever_valued = set(self.valued)
        self.flags: list[tuple[str, str | None]] = []  # each with what is, or may be, its value
        self.plain: list[str] = []
        self.first = 0  # the plain words up to this one may each be the first; the rest of them may be values
        at = 1 if program in ("cargo", "rustup") and arguments and arguments[0].startswith("+") else 0
        doubtful = False
        while at < len(arguments):
            word = arguments[at]
            at += 1
            if word == "--":
                self.plain += arguments[at:]
                break
            if len(word) > 1 and word[0] == "-":
                at += self._add_flag(word, arguments[at] if at < len(arguments) else None)
                doubtful = not (self.known or "=" in word or word in _SWITCHES or word.startswith("--no-"))
                continue
            # `make -j 4 deploy` and `make ENV=x deploy` both make deploy.
            doubtful |= program in _TASK_RUNNERS and (word.isdigit() or "=" in word)
            if not self.plain and self.known:
                self.valued = set((valued_options(program, word) or "").split())
                self.ever_valued |= self.valued
            if doubtful and self.first == len(self.plain):
                self.first += 1
            self.plain.append(word)
            doubtful = False
        subcommand = "".join(self.plain[:1])
        self.flags += [
            (one, value) for flag, value in self.flags for one in flag_spellings.of(program, subcommand, flag)
        ]

    def _add_flag(self, word: str, following: str | None) -> bool:
        """Records a flag. Returns True if the following word is its value."""
        name, equals, value = word.partition("=")
        if name.startswith("--") or not self.bundles or name in self.valued:
            self.flags.append((name, value if equals else following))
            return not equals and name in self.valued
        if len(name) > 2:
            self.flags.append((name, value if equals else following))
        for at, letter in enumerate(word[1:100], 2):
            flag, rest = "-" + letter, word[at:]
            self.flags.append((flag, rest.removeprefix("=") if rest else following))
            if flag in self.valued:
                return not rest
            if flag + "?" in self.valued or (not rest.isalnum() and not self.known) or rest[:1] == "=":
                break
        return False

    def takes(self, flag: Term, value: Term) -> bool:
        """Whether the pattern's word after a flag is that flag's value, as in `kubectl -n prod`."""
        if value.is_flag:
            return False
        names = [choice.text for choice in flag.choices]
        if any(name in self.ever_valued or (self._is_bundle(name) and "-" + name[-1] in self.valued) for name in names):
            return True
        return (not self.known or any(name.startswith("--") for name in names)) and self.has_flag(flag, value)

    def has_flag(self, term: Term, value: Term | None) -> bool:
        return any(self._has_choice(choice, value.choices if value else None) for choice in term.choices)

    def _has_choice(self, choice: Choice, values: list[Choice] | None) -> bool:
        if not choice.is_flag:
            return any(_fits([choice], word) for word in self.plain)
        name, attached = choice.split("=")
        values = [attached] if attached else values
        given = [flag for flag, value in self.flags if not values or (value is not None and _fits(values, value))]
        if any(map(name.fits, given)):
            return True
        if not self._is_bundle(name.text):
            return False
        letters = name.text[1:]
        if "-" + letters[0] in self.valued:  # `-j4`, `-XPOST`
            return any(flag == name.text[:2] and name.fits(flag + (value or "")) for flag, value in self.flags)
        present = [flag for flag, _ in self.flags]
        return name.text[0] + letters[-1] in given and all(present.count("-" + c) >= letters.count(c) for c in letters)

    def _is_bundle(self, flag: str) -> bool:
        return self.bundles and len(flag) > 2 and flag[0] == "-" and flag[1] != "-"

    def has_words(self, terms: list[Term]) -> bool:
        at = 0
        for n, term in enumerate(terms):
            end = len(self.plain) if n or term.anywhere else min(self.first + 1, len(self.plain))
            at = next((place + 1 for place in range(at, end) if _fits(term.choices, self.plain[place])), 0)
            if not at:
                return False
        return True


def _fits(choices: list[Choice], word: str) -> bool:
    """Whether a word fits one of the choices. `data`, `./data` and `data/` are the same word."""
    path = word.removeprefix("./").rstrip("/") or word.rstrip("/") or word
    return any(
        choice.fits(word) or choice.fits(path) or (choice.fits(path + "/") and choice.text[-1] == "/")
        for choice in choices
    )
