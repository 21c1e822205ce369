"""Parses command patterns, such as `git push --force|-f`, and matches them against a simple command."""

from __future__ import annotations

from hardwon.base.record import Record
from hardwon.guard.prefilter import DROPPED
from hardwon.guard.shell.arguments import SINGLE_DASH, options_with_values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.guard.shell import Command


_USE_LINE = "a command pattern describes one simple command; use `line` to match the command line as text"
_FORCE, _ALL, _QUIET, _GLOBAL = "-f|--force", "-a|--all", "-q|--quiet", "-g|--global"
_SPELLINGS = {
    "git add": f"-A|--all -u|--update -p|--patch -n|--dry-run -N|--intent-to-add {_FORCE}",
    "git branch": f"-d|--delete -m|--move -r|--remotes -l|--list {_FORCE} {_ALL}",
    "git checkout": f"-p|--patch -t|--track -m|--merge {_FORCE}",
    "git cherry-pick": "-n|--no-commit -e|--edit",
    "git clean": f"-n|--dry-run -i|--interactive {_FORCE}",
    "git commit": f"-n|--no-verify -m|--message -s|--signoff -S|--gpg-sign -F|--file -p|--patch {_ALL}",
    "git diff": "--cached|--staged",
    "git fetch": f"-p|--prune -t|--tags {_FORCE}",
    "git pull": f"-r|--rebase {_FORCE}",
    "git push": f"-d|--delete -u|--set-upstream -n|--dry-run {_FORCE}",
    "git rebase": "-i|--interactive -x|--exec",
    "git reset": "-p|--patch",
    "git restore": "-S|--staged -W|--worktree -s|--source -p|--patch",
    "git revert": "-n|--no-commit",
    "git rm": f"-n|--dry-run {_FORCE}",
    "git stash": f"-u|--include-untracked -k|--keep-index -p|--patch -m|--message {_ALL}",
    "git switch": f"-c|--create -C|--force-create -d|--detach {_FORCE}|--discard-changes",
    "git tag": f"-d|--delete -a|--annotate -s|--sign -l|--list {_FORCE}",
    "git worktree": _FORCE,
    "gh": "-R|--repo",
    "gh pr": "-B|--base -t|--title -b|--body -F|--body-file",
    "gh api": "-X|--method",
    "npm": f"-D|--save-dev -E|--save-exact -w|--workspace -y|--yes {_FORCE} {_GLOBAL}",
    "pnpm": f"-D|--save-dev -E|--save-exact -r|--recursive -F|--filter -w|--workspace-root {_GLOBAL}",
    "yarn": "-D|--dev -E|--exact",
    "bun": _GLOBAL,
    "pip": "-U|--upgrade -e|--editable -r|--requirement -i|--index-url",
    "uv": "-U|--upgrade -p|--python",
    "cargo": "-r|--release -p|--package -F|--features",
    "pytest": f"-x|--exitfirst -v|--verbose --lf|--last-failed {_QUIET}",
    "jest": "-u|--updateSnapshot",
    "vitest": "-u|--update",
    "prettier": "-w|--write -c|--check",
    "docker": f"-d|--detach {_ALL}",
    "docker rm": f"-v|--volumes {_FORCE}",
    "docker system": _FORCE,
    "docker compose": "-v|--volumes",
    "docker-compose": "-v|--volumes -d|--detach",
    "kubectl": "-n|--namespace -A|--all-namespaces -l|--selector",
    "helm": "-n|--namespace -f|--values",
    "curl": "-k|--insecure -X|--request -o|--output -d|--data -L|--location",
    "make": "-n|--dry-run -B|--always-make -j|--jobs",
    "rm": f"-r|-R|--recursive {_FORCE}",
    "cp": f"-r|-R|--recursive {_FORCE}",
    "mv": _FORCE,
    "chmod": "-R|--recursive",
    "chown": "-R|--recursive",
    "grep": "-r|--recursive -l|--files-with-matches",
    "rsync": "-n|--dry-run",
    "sed": "-i|--in-place",
}
_EVERY = frozenset(" ".join(_SPELLINGS.values()).replace("|", " ").split())
# Options that take no value in nearly any program.
_SWITCHES = ("-v", "-q", "-y", "--verbose", "--quiet", "--silent", "--debug", "--yes", "--force", "--dry-run", "--json")
_TASK_RUNNERS = ("make", "gmake", "just", "rake", "task")


class WordAlternative(Record):
    """One alternative in a command pattern's word, such as `-f` in `--force|-f`. It may contain `*` wildcards."""

    def __init__(self, pieces: list[str]) -> None:
        self.pieces = pieces
        self.text = "*".join(pieces)
        self.is_flag = self.text.startswith("-") and self.text not in ("-", "--")

    def matches_word(self, word: str) -> bool:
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

    def split_at_first(self, separator: str) -> tuple[WordAlternative, WordAlternative | None]:
        """Splits this alternative at the first `separator`, such as `=`. Without one, the second part is None."""
        for n, piece in enumerate(self.pieces):
            before, found, after = piece.partition(separator)
            if found:
                return WordAlternative([*self.pieces[:n], before]), WordAlternative([after, *self.pieces[n + 1 :]])
        return self, None

    def prefilter_word(self) -> str:
        """Returns the longest literal text that every matching word contains, or "" if there is none."""
        if self.is_flag and (not self.text.startswith("--") or has_other_spelling(self.text.partition("=")[0])):
            return ""  # short flags can be bundled in any order
        if self.text == "--":
            return ""  # git lets `--` be left out
        text = self.text.translate({ord(mark): "*" for mark in DROPPED + "=/ \t\n"})
        return max(text.split("*"), key=len)


class PatternWord(Record):
    """One argument of a command pattern, with its alternatives. `anywhere` is set if `...` comes before it."""

    def __init__(self, choices: list[WordAlternative], anywhere: bool) -> None:
        self.choices = choices
        self.anywhere = anywhere
        self.is_flag = any(choice.is_flag for choice in choices)


class Pattern(Record):
    """A parsed command pattern. One that ends in `$` is exact: it matches only these words, in this order.

    Raises ValueError for a pattern that is malformed or could never match.
    """

    def __init__(self, text: str) -> None:
        self.must_match_exactly = text.endswith(" $")
        words = _split_words(text.removesuffix(" $"))
        if not words:
            raise ValueError("the pattern is empty; write it like the command, such as `npm install`")
        if any(word.endswith(",") and word[0].isalnum() for word in text.split()[:-1]):
            raise ValueError("a comma stands between two commands; write them as a list, such as [npm, yarn]")
        if text[0] in "“”‘’„«":
            raise ValueError("its quotes are typographic ones; use plain quotes, or none")
        self.text = text
        self.programs = [_validate_program_alternative(choice) for choice in words[0]]
        self.terms: list[PatternWord] = []
        anywhere = False
        for choices in words[1:]:
            if [choice.text for choice in choices] == ["..."]:
                anywhere = True
            else:
                self.terms.append(PatternWord(choices, anywhere))
                anywhere = anywhere and self.terms[-1].is_flag

    def prefilter_words(self) -> list[list[str]]:
        """Returns the pattern's prefilter words, as lists. An unquoted line that matches has a word of each list."""
        words = [self.programs, *(term.choices for term in self.terms)]
        needed = [[choice.prefilter_word() for choice in choices] for choices in words]
        return [either for either in needed if all(either)]


def _validate_program_alternative(choice: WordAlternative) -> WordAlternative:
    if choice.is_flag or choice.text == "...":
        raise ValueError(f"the pattern starts with `{choice.text}`; start with the program, or `*` for any program")
    name, equals, _ = choice.text.partition("=")
    if equals and name.isidentifier():
        raise ValueError(f"`{choice.text}` sets a variable: {_USE_LINE}")
    while (rest := choice.split_at_first("/")[1]) is not None:
        choice = rest
    if not choice.text or any(map(str.isspace, choice.text)):
        raise ValueError("the first word must name a program; leave out any quotes around the whole pattern")
    return choice


def _split_words(text: str) -> list[list[WordAlternative]]:
    words: list[list[WordAlternative]] = []
    choices: list[WordAlternative] = []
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
                choices.append(WordAlternative(pieces))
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


def flag_spellings(program: str, subcommand: str, flag: str) -> list[str]:
    """Returns a program's other spellings of a flag, such as `-f` for `git push --force`."""
    listed = f"{_SPELLINGS.get(program.removesuffix('3'), '')} {_SPELLINGS.get(f'{program} {subcommand}', '')}"
    group = next((group.split("|") for group in listed.split() if flag in group.split("|")), [])
    return [other for other in group if other != flag]


def has_other_spelling(flag: str) -> bool:
    """Returns whether some program has another spelling of this flag."""
    return flag in _EVERY


def matches(pattern: Pattern, command: Command, through_runners: bool = False) -> bool:
    """Returns whether a pattern matches a command.

    A pattern that is only a program's name skips commands started by a runner such as `uv run`, unless
    `through_runners` is set.
    """
    if not command.words or (command.by_runner and not pattern.terms and not through_runners):
        return False
    names = (command.program, command.words[0].rpartition("/")[2])
    if not any(choice.matches_word(name) for choice in pattern.programs for name in names):
        return False
    if pattern.must_match_exactly:
        pairs = zip(pattern.terms, command.words[1:], strict=False)
        return len(pattern.terms) == len(command.words) - 1 and all(
            _matches_any_alternative(term.choices, word) for term, word in pairs
        )
    call = _ClassifiedArguments(command.program, command.words[1:])
    plain = []
    terms = pattern.terms[::-1]
    while terms:
        term = terms.pop()
        if term.is_flag:
            value = terms[-1] if terms and not terms[-1].anywhere else None
            if value and call.is_flag_value(term, value):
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
    return call.has_operands_in_order(plain)


class _ClassifiedArguments:
    """A command's arguments, sorted into flags and plain words."""

    def __init__(self, program: str, arguments: list[str]) -> None:
        self.bundles = program not in SINGLE_DASH
        options = options_with_values(program)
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
                self.valued = set((options_with_values(program, word) or "").split())
                self.ever_valued |= self.valued
            if doubtful and self.first == len(self.plain):
                self.first += 1
            self.plain.append(word)
            doubtful = False
        subcommand = "".join(self.plain[:1])
        self.flags += [(one, value) for flag, value in self.flags for one in flag_spellings(program, subcommand, flag)]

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

    def is_flag_value(self, flag: PatternWord, value: PatternWord) -> bool:
        """Returns whether the pattern's word after a flag is that flag's value, as in `kubectl -n prod`."""
        if value.is_flag:
            return False
        names = [choice.text for choice in flag.choices]
        if any(
            name in self.ever_valued or (self._is_bundled_flags(name) and "-" + name[-1] in self.valued)
            for name in names
        ):
            return True
        return (not self.known or any(name.startswith("--") for name in names)) and self.has_flag(flag, value)

    def has_flag(self, term: PatternWord, value: PatternWord | None) -> bool:
        return any(self._has_flag_alternative(choice, value.choices if value else None) for choice in term.choices)

    def _has_flag_alternative(self, choice: WordAlternative, values: list[WordAlternative] | None) -> bool:
        if not choice.is_flag:
            return any(_matches_any_alternative([choice], word) for word in self.plain)
        name, attached = choice.split_at_first("=")
        values = [attached] if attached else values
        given = [
            flag
            for flag, value in self.flags
            if not values or (value is not None and _matches_any_alternative(values, value))
        ]
        if any(map(name.matches_word, given)):
            return True
        if not self._is_bundled_flags(name.text):
            return False
        letters = name.text[1:]
        if "-" + letters[0] in self.valued:  # `-j4`, `-XPOST`
            return any(flag == name.text[:2] and name.matches_word(flag + (value or "")) for flag, value in self.flags)
        present = [flag for flag, _ in self.flags]
        return name.text[0] + letters[-1] in given and all(present.count("-" + c) >= letters.count(c) for c in letters)

    def _is_bundled_flags(self, flag: str) -> bool:
        return self.bundles and len(flag) > 2 and flag[0] == "-" and flag[1] != "-"

    def has_operands_in_order(self, terms: list[PatternWord]) -> bool:
        at = 0
        for n, term in enumerate(terms):
            end = len(self.plain) if n or term.anywhere else min(self.first + 1, len(self.plain))
            at = next(
                (place + 1 for place in range(at, end) if _matches_any_alternative(term.choices, self.plain[place])), 0
            )
            if not at:
                return False
        return True


def _matches_any_alternative(choices: list[WordAlternative], word: str) -> bool:
    """Returns whether a word fits one of the choices. `data`, `./data` and `data/` are the same word."""
    path = word.removeprefix("./").rstrip("/") or word.rstrip("/") or word
    return any(
        choice.matches_word(word)
        or choice.matches_word(path)
        or (choice.matches_word(path + "/") and choice.text[-1] == "/")
        for choice in choices
    )
